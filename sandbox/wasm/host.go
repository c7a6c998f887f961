package wasm

import (
	"context"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"skillslate/sandbox"
	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/abi"
)

type boxKey struct{}

// instantiateHost defines the two functions that the guest imports beside WASI's.
func instantiateHost(ctx context.Context, runtime wazero.Runtime) error {
	const i32, i64 = api.ValueTypeI32, api.ValueTypeI64
	_, err := runtime.NewHostModuleBuilder("host").
		NewFunctionBuilder().
		WithGoModuleFunction(api.GoModuleFunc(hostSyscall),
			[]api.ValueType{i32, i64, i64, i32, i32, i32, i32, i32, i32}, []api.ValueType{i64}).
		Export("syscall").
		NewFunctionBuilder().WithGoFunction(api.GoFunc(hostTick), nil, nil).Export("tick").
		Instantiate(ctx)
	return err
}

func hostSyscall(ctx context.Context, guest api.Module, stack []uint64) {
	box := ctx.Value(boxKey{}).(*box)
	var views [3][]byte
	for i := range views {
		var ok bool
		if views[i], ok = guest.Memory().Read(uint32(stack[3+2*i]), uint32(stack[4+2*i])); !ok {
			stack[0] = api.EncodeI64(-int64(posix.ErrInvalid))
			return
		}
	}
	box.inKernel = true
	result := box.kernel.Syscall(abi.Op(stack[0]), int64(stack[1]), int64(stack[2]), string(views[0]), string(views[1]), views[2])
	box.inKernel = false
	stack[0] = api.EncodeI64(result)
	if box.kernel.OutputSpent() {
		box.abort(sandbox.OutputLimit)
	}
	box.work(ctx, syscallCost+time.Duration(len(views[2])/4))
}

func hostTick(ctx context.Context, _ []uint64) {
	ctx.Value(boxKey{}).(*box).work(ctx, abi.TickInterval*turnCost)
}

// work keeps both deadlines: the guest's and the host's.
func (b *box) work(ctx context.Context, cost time.Duration) {
	if b.spend(cost); ctx.Err() != nil {
		b.abort(sandbox.TimeLimit)
	}
}

func (b *box) spend(d time.Duration) {
	if !b.clock.advance(d) {
		b.abort(sandbox.TimeLimit)
	}
}

// abort unwinds the guest from inside a host function. wazero recovers, and fails the call.
func (b *box) abort(limit sandbox.Limit) {
	b.aborted = limit
	panic(limit)
}
