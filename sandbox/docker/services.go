package docker

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// services answers the connections that a keeper forwards, with the task's handlers.
type services struct {
	mu       sync.Mutex // one request at a time
	handlers map[string]http.Handler
	fault    atomic.Pointer[error]
}

type portKey struct{}

// maxRequest bounds the host memory that one request can take.
const maxRequest = 64 << 20

// serve returns when the link ends.
func (s *services) serve(keeper net.Listener) {
	server := http.Server{Handler: s, ErrorLog: log.New(io.Discard, "", 0)}
	server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		return context.WithValue(ctx, portKey{}, conn)
	}
	_ = server.Serve(forwarded{keeper})
}

// forwarded is the keeper's connections.
type forwarded struct{ net.Listener }

func (f forwarded) Accept() (net.Conn, error) {
	conn, err := f.Listener.Accept()
	return &portConn{Conn: conn, rest: bufio.NewReader(conn)}, err
}

// A portConn begins with the port that it was made to.
type portConn struct {
	net.Conn
	rest *bufio.Reader
	port string
}

func (c *portConn) Read(p []byte) (int, error) {
	if c.port == "" {
		line, err := c.rest.ReadSlice('\n')
		if err != nil {
			return 0, err
		}
		c.port = strings.TrimSpace(string(line))
	}
	return c.rest.Read(p)
}

// ServeHTTP takes its turn only with the whole request, and writes after it, so that a stalled client holds up no other.
func (s *services) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, maxRequest))
	if err != nil {
		http.Error(w, "request over 64 MiB", http.StatusRequestEntityTooLarge)
		return
	}
	request.Body = io.NopCloser(bytes.NewReader(body))
	response := httptest.NewRecorder()
	s.answer(response, request)
	maps.Copy(w.Header(), response.Header())
	w.Header().Set("Content-Length", strconv.Itoa(response.Body.Len()))
	w.WriteHeader(response.Code)
	_, _ = response.Body.WriteTo(w) // the client may have gone
}

func (s *services) answer(w http.ResponseWriter, request *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() {
		if fault := recover(); fault != nil && fault != http.ErrAbortHandler { //nolint:errorlint // a panic's value
			s.fault.Store(new(fmt.Errorf("a fault on the host: %.300v", fault)))
		}
	}()
	handler := s.handlers[request.Context().Value(portKey{}).(*portConn).port]
	if handler == nil {
		http.Error(w, "no such service", http.StatusServiceUnavailable)
		return
	}
	handler.ServeHTTP(w, request)
}

// failure reports a handler's fault.
func (s *services) failure() error {
	if fault := s.fault.Load(); fault != nil {
		return *fault
	}
	return nil
}

// settle waits for a request that is under way.
func (s *services) settle() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.failure()
}
