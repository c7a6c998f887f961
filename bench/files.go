//go:build linux

package main

import (
	"bytes"
	"fmt"
	"log"
	"math/rand/v2"
	"os/exec"
)

// largeFiles times commands on input far larger than a task's, through `sandbox exec` and so with its start-up.
func largeFiles(scratch string) (rows []row) {
	var lines []byte
	for random := rand.New(rand.NewPCG(1, 1)); len(lines) < 20e6; {
		lines = fmt.Appendf(lines, `{"id": %d, "user": "u%03d", "ms": %d, "path": "/api/v%d/items"}`+"\n",
			random.IntN(1e9), random.IntN(500), random.IntN(2000), random.IntN(9))
	}
	for _, command := range [][2]string{
		{"grep", `grep -cE 'u0[0-9]7.*v[13]'`},
		{"sed", `sed 's/items/things/' | wc -c`},
		{"sort", `sort | tail -1`},
		{"awk", `awk '{ sum[$4] += $6 } END { print length(sum), sum["\"u007\","] }'`},
		{"jq", `jq -c 'select(.ms > 1990) | .id' | wc -l`},
	} {
		inside, outside := exec.Command(harnessPath, "sandbox", "exec", command[1]), bash(scratch, command[1])
		inside.Stdin, outside.Stdin = bytes.NewReader(lines), bytes.NewReader(lines)
		ours, peer := measure(inside), measure(outside)
		if ours.stdout != peer.stdout {
			log.Fatalf("%s gives %q, and in bash %q", command[1], ours.stdout, peer.stdout)
		}
		rows = append(rows, against(command[0]+" on 20 MB, s; the native tool", ours.seconds, peer.seconds, 0))
	}
	return rows
}
