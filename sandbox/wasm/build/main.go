// Build compiles the guest and writes what package wasm embeds. Run it through `make guest`.
package main

import (
	"errors"
	"log"

	"skillslate/sandbox/internal/embedded"
)

const imageDir = "sandbox/wasm/image"

func main() {
	if err := build(); err != nil {
		log.Fatal(err)
	}
}

func build() error {
	binary, err := embedded.Compile("./sandbox/wasm/guest", []string{"GOOS=wasip1", "GOARCH=wasm"}, "-buildmode=c-shared", "-ldflags=-buildid=")
	if err != nil {
		return err
	}
	code, memory, err := rewrite(binary)
	if err != nil {
		return err
	}
	return errors.Join(embedded.Write(imageDir+"/code.wasm.zst", code), embedded.Write(imageDir+"/data.zst", memory))
}
