package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"skillslate/harness/policy/wire"
	"skillslate/harness/train"
	"skillslate/results/record"
)

func exported(t *testing.T, format, run string, flags ...string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), format)
	harness(t, append([]string{"export", format, run, "--out", out}, flags...)...)
	return out
}

func TestChatExportIsFitToTrainOn(t *testing.T) {
	run := awkwardRun(t, true)
	lines := string(contentOf(t, exported(t, "chat", run)))
	var example wire.Example
	if err := json.NewDecoder(strings.NewReader(lines)).Decode(&example); err != nil {
		t.Fatal(err)
	}
	var roles []record.Role
	for _, m := range example.Messages {
		roles = append(roles, m.Role)
	}
	if got := record.JSON(roles); got != `["system","user","assistant","tool","assistant","tool","user","assistant"]` || len(example.Tools) != 4 {
		t.Fatalf("roles %s, and %d tools", got, len(example.Tools))
	}
	const want = `{"role":"assistant","content":"Look.","tool_calls":[{"id":"1","type":"function","function":{"name":"read","arguments":"{\"path\": \"a\"}"}}]}`
	if got := record.JSON(example.Messages[2]); got != want {
		t.Errorf("a call written as text became %s", got)
	}
	passed := 0
	for _, err := range train.FromFile(strings.NewReader(lines), "export") {
		if passed++; err != nil {
			t.Error(err)
		}
	}
	if passed != 3 {
		t.Errorf("%d lines for 3 trials that passed", passed)
	}
	if all := string(contentOf(t, exported(t, "chat", run, "--status", "passed,failed,error", "--reasoning"))); strings.Count(all, "reasoning_content") != 5 {
		t.Errorf("5 trials have reasoning: %s", all)
	}
}

func TestATIFExportKeepsEveryCall(t *testing.T) {
	dir := exported(t, "atif", awkwardRun(t, true))
	files, err := os.ReadDir(dir)
	if err != nil || len(files) != 6 {
		t.Fatal(files, err)
	}
	got := strings.Join(strings.Fields(string(contentOf(t, filepath.Join(dir, "000004-plain-mixed-a-one-0.json")))), "")
	for _, want := range []string{
		`"step_id":3,"source":"agent","message":"Look."`, `"source_call_id":"2","content":"nosuchtool"`,
		`"arguments":{},"extra":{"raw_arguments":"{\"broken"}`, `"arguments":{"n":12345678901234567890}`, `"total_steps":7`, `"reward":1`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in %s", want, got)
		}
	}
}

func TestParquetExportReadsBack(t *testing.T) {
	got, err := parquet.ReadFile[struct {
		Policy   string   `parquet:"policy"`
		Reward   *float64 `parquet:"reward,optional"`
		Messages []struct {
			Content string `parquet:"content"`
		} `parquet:"messages,list"`
	}](exported(t, "parquet", awkwardRun(t, true)))
	if err != nil || len(got) != 6 {
		t.Fatal(got, err)
	}
	if got[1].Policy != markup || *got[1].Reward != 0 || got[1].Messages[1].Content != markup || got[5].Reward != nil {
		t.Error(got)
	}
}
