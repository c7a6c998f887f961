package trainer

import (
	"strings"
	"testing"

	"skillslate/results/record"
)

func TestTheDecisionIsWhereReadingAndNotReadingPart(t *testing.T) {
	const head = `<|"name"|"arguments"=|{"path"=|`
	for _, test := range []struct {
		replies []string
		read    int // the turn that reads pdf, if any
		want    string
	}{
		{[]string{"So|<|cat |s/|pdf|/x|>"}, 1, "<cat s/"},
		{[]string{"<|ls|>", "<|cat |s/|pdf|/x|>"}, 2, "<cat s/"},
		{[]string{"<cat s/pdf|/x|>"}, 1, ""},
		{[]string{head + `"cat| s/*|"}>`}, 1, `<"name""arguments":{"path":"cat`},
		{[]string{"Well|" + head + `"/|work|/a|"}>`, "Done"}, 0, `<"name""arguments":{"path":"/work`},
		{[]string{"Hm:|None| fits|."}, 0, "None"},
		{[]string{"Hm|:"}, 0, ":"},
	} {
		trial, tokens := record.Trial{}, []string{}
		for _, reply := range test.replies {
			message := turn(reply)
			message.Content = strings.ReplaceAll(message.Content, "=", ":") // turn takes a colon for the end of reasoning
			trial.Messages, tokens = append(trial.Messages, message), append(tokens, strings.Split(strings.ReplaceAll(reply, "=", ":"), "|")...)
		}
		if test.read > 0 {
			trial.Reads = []record.Read{read("pdf", record.Oracle, test.read)}
		}
		span := *Spans(&trial).Decision
		if got := strings.Join(tokens[span[0]:span[1]], ""); got != test.want {
			t.Errorf("%s: %q, want %q", test.replies, got, test.want)
		}
	}
	stopped := record.Trial{Messages: []record.Message{turn("On| and| on")}, Turns: 1, CutOff: 1}
	if span := *Spans(&stopped).Decision; span[1] != 0 {
		t.Errorf("a reply that was cut off decided at %v", span)
	}
}
