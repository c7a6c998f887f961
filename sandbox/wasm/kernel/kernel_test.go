package kernel

import (
	"net/http"
	"testing"
	"time"

	"skillslate/sandbox"
	"skillslate/sandbox/wasm/abi"
)

// Whatever a guest sends, the host neither panics nor lets a mount change.
func FuzzSyscall(f *testing.F) {
	for op := range abi.Memory + 2 {
		f.Add(uint32(op), int64(3), int64(1<<62), "/skills/a", "/work/../skills/b", []byte("GET / HTTP/1.1\r\n\r\n"))
		f.Add(uint32(op), int64(-1), int64(-1), "localhost", "80", []byte("GET /%zz HTTP/1.1\r\n\r\n"))
		f.Add(uint32(op), int64(63), int64(0), "/", "/skills/..", []byte{})
	}
	f.Fuzz(func(t *testing.T, op uint32, x, y int64, s, u string, buf []byte) {
		k, err := New(sandbox.Spec{
			Workdir: "/work", ReadOnly: map[string]sandbox.Tree{"/skills": {"a": {Data: "kept"}}},
			Services: map[string]http.Handler{"80": http.NotFoundHandler()},
			Limits:   sandbox.Limits{Disk: 1 << 16, Files: 100, Output: 10},
		}, nil, func() time.Time { return sandbox.Epoch })
		if err != nil {
			t.Fatal(err)
		}
		before := k.FS.Get("/skills").Digest()
		k.Begin(sandbox.Command{})
		fd := k.Syscall(abi.Open, 0b1011, 0o644, "/work/f", "", nil)
		k.Syscall(abi.Op(op), x, y, s, u, buf)
		k.Syscall(abi.Write, fd, 0, "", "", buf)
		k.Syscall(abi.Write, fd+1, 0, "", "", buf)
		k.Syscall(abi.Read, fd, 0, "", "", buf)
		if k.CloseAll(); k.FS.Get("/skills").Digest() != before {
			t.Fatalf("the mount became %v", k.FS.Get("/skills"))
		}
	})
}
