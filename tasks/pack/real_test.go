//go:build real

package pack

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"skillslate/tasks"
	"skillslate/tasks/pack/packtest"
)

// table returns the rows of one of the protocol's files.
func table(t *testing.T, name string) (rows [][]string) {
	data, err := os.ReadFile("../../../shared/data/protocol/" + name + ".tsv")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		rows = append(rows, strings.Fields(line))
	}
	return rows[1:]
}

// repeats returns a protocol's, by benchmark and task.
func repeats(t *testing.T, protocol string) map[[2]string]string {
	all := map[[2]string]string{}
	for _, row := range table(t, "protocol"+protocol) {
		all[[2]string{row[0], row[1]}] = row[2]
	}
	return all
}

func TestRealProtocolsAreThePapers(t *testing.T) {
	var all []packtest.Task
	in280 := repeats(t, "280")
	for key := range repeats(t, "385") {
		task := packtest.Task{Split: packtest.Claw147, Bench: key[0], ID: key[1]}
		if in280[key] != "" {
			task.Split = packtest.Eval70
		}
		all = append(all, task)
	}
	f := written(t, all)
	suite := f.load(Options{Split: Eval})
	for _, protocol := range []string{tasks.Protocol280, tasks.Protocol385} {
		plan, err := suite.Plan(protocol, 1)
		got := map[[2]string]string{}
		for _, planned := range plan {
			got[[2]string{planned.Benchmark, planned.ID}] = fmt.Sprint(planned.Repeats)
		}
		if err != nil || !maps.Equal(got, repeats(t, protocol)) {
			t.Errorf("protocol %s: %v\n%v", protocol, err, got)
		}
	}

	f.remove("datasets/claw-eval/tasks/T002_email_triage")
	suite = f.load(Options{Split: Eval})
	if _, err := suite.Plan(tasks.Protocol385, 1); err == nil || !strings.Contains(err.Error(), "claw can run 160 of its 161 tasks") {
		t.Error(err)
	}
	if plan, err := suite.Plan(tasks.Protocol280, 1); len(plan) != 70 {
		t.Error(len(plan), err)
	}
}
