package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// release names the tag or commit that the program was built from. `go run`, and a copy without git, give "(devel)".
func release() string {
	build, _ := debug.ReadBuildInfo() // a program built from a module has it
	return build.Main.Version
}

func version() string {
	gpu := ""
	if hasCUDA {
		gpu = ", with CUDA"
	}
	return fmt.Sprintf("%s (%s, %s/%s%s)", release(), runtime.Version(), runtime.GOOS, runtime.GOARCH, gpu)
}
