//go:build real

package trainer_test

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"skillslate/kernels"
	"skillslate/kernels/cpu"
	"skillslate/trainer/model"
	"skillslate/trainer/safetensors"
)

type object = map[string]any

// A peer is testdata/parity.py, which is started once since its imports are slow.
type peer struct {
	questions *json.Encoder
	answers   *json.Decoder
}

func startPeer(t *testing.T) peer {
	cmd := exec.Command(os.Getenv("PEER_PYTHON"), "-B", "testdata/parity.py")
	cmd.Stderr = t.Output()
	in, err := cmd.StdinPipe()
	succeed(t, err)
	out, err := cmd.StdoutPipe()
	succeed(t, err)
	if err := cmd.Start(); err != nil {
		t.Fatalf("PyTorch in $PEER_PYTHON: %v", err)
	}
	t.Cleanup(func() {
		in.Close()
		succeed(t, cmd.Wait())
	})
	return peer{json.NewEncoder(in), json.NewDecoder(out)}
}

// call takes a function's name and its arguments.
func (p peer) call(t *testing.T, answer any, question ...any) {
	t.Helper()
	succeed(t, p.questions.Encode(question))
	succeed(t, p.answers.Decode(&answer))
}

// write calls a function whose first argument is where to write, and returns that path.
func (p peer) write(t *testing.T, answer any, function string, arguments ...any) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), function)
	p.call(t, answer, append([]any{function, path}, arguments...)...)
	return path
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func loadOnCPU(t *testing.T, dir string, options model.Options) *model.Model {
	t.Helper()
	device, err := cpu.New(cpu.Options{})
	succeed(t, err)
	t.Cleanup(device.Close)
	folder := func(dir string) model.Folder { return model.Folder{FS: os.DirFS(dir), ID: dir} }
	source, err := model.Open(folder(dir), func(base, _ string) (model.Folder, error) { return folder(base), nil })
	succeed(t, err)
	m, err := source.Load(device, options)
	succeed(t, err)
	return m
}

// compareTensors holds each tensor to its namesake in the peer's file, which must have no others.
func compareTensors(t *testing.T, device kernels.Device, ours map[string]kernels.Tensor, path string, tolerance float64) {
	t.Helper()
	file, err := os.Open(path)
	succeed(t, err)
	defer file.Close()
	info, err := file.Stat()
	succeed(t, err)
	theirs, err := safetensors.Open(file, info.Size())
	succeed(t, err)
	if len(ours) != len(theirs.Entries) {
		t.Fatalf("%d tensors, and the peer has %d", len(ours), len(theirs.Entries))
	}
	worst := 0.0
	for name, tensor := range ours {
		got, want := make([]float32, tensor.Rows*tensor.Cols), make([]float32, tensor.Rows*tensor.Cols)
		succeed(t, device.Read(got, tensor, 0))
		_, err := theirs.Read(want, name, 0)
		succeed(t, err)
		off := relativeError(got, want)
		if worst = max(worst, off); !(off <= tolerance) {
			t.Errorf("%s is off by %.1e, over %.0e", name, off, tolerance)
		}
	}
	t.Logf("tensors off by %.1e", worst)
}

// relativeError is the length of the difference over that of what is wanted.
func relativeError(got, want []float32) float64 {
	var difference, size float64
	for i, value := range want {
		off := float64(got[i] - value)
		difference, size = difference+off*off, size+float64(value)*float64(value)
	}
	return math.Sqrt(difference / size)
}

func compareNumber(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	off := math.Abs(got-want) / max(math.Abs(want), 1)
	if t.Logf("%s off by %.1e", name, off); !(off <= tolerance) {
		t.Errorf("%s is %v, want %v", name, got, want)
	}
}
