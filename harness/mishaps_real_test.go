//go:build real

package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"testing"
)

func TestRealAFullDiskLosesNothing(t *testing.T) {
	withEachVictim(t, func(v *victim, t *testing.T) {
		var total int64
		for _, size := range v.files(t) {
			total += size
		}
		dir := t.TempDir()
		mount := func(options string) {
			if output, err := exec.CommandContext(t.Context(), "mount", "-t", "tmpfs", "-o", options, "tmpfs", dir).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
		}
		mount("size=1")
		defer func() {
			if err := exec.Command("umount", dir).Run(); err != nil {
				t.Error(err)
			}
		}()
		for eighths := int64(0); eighths < 8; eighths += 2 {
			mount(fmt.Sprint("remount,size=", 1+total*eighths/8))
			output, err := v.command(t.Context(), dir).CombinedOutput()
			explained := bytes.Contains(output, []byte("no space left")) && bytes.Contains(output, []byte(dir))
			if !explained && (err != nil || eighths < 4) {
				t.Errorf("with %d eighths of the room: %v\n%s", eighths, err, output)
			}
		}
		mount("remount,size=1g")
		v.finish(t, dir, "a full disk")
	})
}
