package kernel

import (
	"bufio"
	"bytes"
	"net/http"
	"net/http/httptest"

	"skillslate/sandbox/posix"
)

// maxRequest bounds the host memory that one request to a service can take.
const maxRequest = 1 << 20

// request hands an HTTP message to one of the task's services. No socket is involved.
func (k *Kernel) request(host, port string, message []byte) (int64, error) {
	service := k.spec.Services[port]
	switch {
	case host != "localhost" && host != "127.0.0.1":
		return 0, posix.ErrUnknownHost
	case service == nil:
		return 0, posix.ErrRefused
	case len(k.descriptors) >= maxDescriptors:
		return 0, posix.ErrTooManyFiles
	}
	recorder := httptest.NewRecorder()
	if len(message) > maxRequest {
		http.Error(recorder, "request over 1 MiB", http.StatusRequestEntityTooLarge)
	} else if req, err := http.ReadRequest(bufio.NewReader(bytes.NewReader(message))); err != nil {
		http.Error(recorder, "400 Bad Request", http.StatusBadRequest)
	} else {
		service.ServeHTTP(recorder, req)
	}
	response := recorder.Result()
	response.ContentLength = int64(recorder.Body.Len())
	var wire bytes.Buffer
	if err := response.Write(&wire); err != nil {
		return 0, err
	}
	return k.install(bytes.NewReader(wire.Bytes())), response.Body.Close()
}
