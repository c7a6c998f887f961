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
	for random := rand.New(rand.NewPCG(1, 1)); len(lines) < 50e6; {
		lines = fmt.Appendf(lines, `{"id": %d, "user": "u%03d", "ms": %d, "path": "/api/v%d/items"}`+"\n",
			random.IntN(1e9), random.IntN(500), random.IntN(2000), random.IntN(9))
	}
	array := fmt.Appendf(nil, "[%s]", bytes.ReplaceAll(bytes.TrimSpace(lines), []byte("\n"), []byte(",")))
	for _, command := range []struct {
		name, script string
		input        []byte
	}{
		{"grep -E", `grep -cE 'u0[0-9]7.*v[13]'`, lines},
		{"grep -i", `cat > file; grep -ic 'V3/Items' file`, lines},
		{"sed", `sed 's/items/things/' | wc -c`, lines},
		{"sort", `sort | tail -1`, lines},
		{"sort -k -n", `cat > file; sort -k6,6n -k2,2n file | tail -1`, lines},
		{"awk", `awk '{ sum[$4] += $6 } END { print length(sum), sum["\"u007\","] }'`, lines},
		{"jq", `jq -c 'select(.ms > 1990) | .id' | wc -l`, lines},
		{"jq, as one array,", `cat > file; jq 'group_by(.user) | map(map(.ms) | add) | max' file`, array},
	} {
		inside, outside := exec.Command(harnessPath, "sandbox", "exec", command.script), bash(scratch, command.script)
		inside.Stdin, outside.Stdin = bytes.NewReader(command.input), bytes.NewReader(command.input)
		ours, peer := measure(inside), measure(outside)
		if ours.stdout != peer.stdout {
			log.Fatalf("%s gives %q, and in bash %q", command.script, ours.stdout, peer.stdout)
		}
		rows = append(rows, against(command.name+" on 50 MB, s; the native tool", ours.seconds, peer.seconds, 0))
	}
	return rows
}
