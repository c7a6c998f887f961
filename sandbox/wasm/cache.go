package wasm

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/gofrs/flock"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/experimental"

	"skillslate/sandbox/internal/embedded"
)

// CacheDir is the usual place for the compiled guest, or "" for a user who has no cache folder.
func CacheDir() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "skillslate")
}

// compile makes the engine's runtime and module. The cache only saves time, so one that fails is emptied and done without.
func (e *Engine) compile(ctx context.Context, cacheDir string) error {
	// The compiler leaves much garbage, and the peak would otherwise be far above that of any run.
	// Whether it will run is not known here: the cache is also keyed by wazero's version and the processor's features.
	defer debug.FreeOSMemory()
	defer debug.SetGCPercent(debug.SetGCPercent(10))
	if cacheDir != "" {
		dir := filepath.Join(cacheDir, "guest-"+Version())
		err := e.compileCached(ctx, dir)
		if err == nil || ctx.Err() != nil {
			return err
		}
		_ = os.RemoveAll(dir) // if this fails too, the next run does the same again
	}
	return e.compileWith(ctx, wazero.NewRuntimeConfig())
}

// compileCached holds a lock, so that of many processes that start together, one compiles.
func (e *Engine) compileCached(ctx context.Context, dir string) error {
	if _, err := os.Stat(dir); err != nil {
		evictOld(filepath.Dir(dir))
	}
	cache, err := wazero.NewCompilationCacheWithDir(dir)
	if err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return err
	}
	return errors.Join(e.compileWith(ctx, wazero.NewRuntimeConfig().WithCompilationCache(cache)), lock.Unlock())
}

// evictOld removes other versions' guests, which are large, once they are old.
func evictOld(cacheDir string) {
	const keep = 30 * 24 * time.Hour
	dirs, _ := filepath.Glob(filepath.Join(cacheDir, "guest-*"))
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err == nil && time.Since(info.ModTime()) > keep {
			_ = os.RemoveAll(dir) // it costs only space
		}
	}
}

// maxCompilers bounds memory, since each keeps room for the largest function that it has met.
const maxCompilers = 2

func (e *Engine) compileWith(ctx context.Context, config wazero.RuntimeConfig) error {
	code, err := embedded.Unpack(packedCode)
	if err != nil {
		return err
	}
	e.runtime = wazero.NewRuntimeWithConfig(ctx, config.WithDebugInfoEnabled(false))
	e.module, err = e.runtime.CompileModule(experimental.WithCompilationWorkers(ctx, min(runtime.GOMAXPROCS(0), maxCompilers)), code)
	return err
}
