// Build compiles the keeper and writes what package docker embeds. Run it through `make guest`.
package main

import (
	"log"

	"skillslate/sandbox/internal/embedded"
)

func main() {
	for _, arch := range []string{"amd64", "arm64"} {
		program, err := embedded.Compile("./sandbox/docker/keeper", []string{"GOOS=linux", "GOARCH=" + arch, "CGO_ENABLED=0"}, "-ldflags=-s -w -buildid=")
		if err == nil {
			err = embedded.Write("sandbox/docker/image/keeper-"+arch+".zst", program)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
