// Package wasmtest gives all the tests of a package one engine.
package wasmtest

import (
	"context"
	"sync"

	"skillslate/sandbox"
	"skillslate/sandbox/wasm"
)

var engine = sync.OnceValues(func() (*wasm.Engine, error) { return wasm.NewEngine(context.Background(), wasm.CacheDir()) })

// Start is a [sandbox.Start].
func Start(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	e, err := engine()
	if err != nil {
		return nil, err
	}
	return e.Start(ctx, spec)
}
