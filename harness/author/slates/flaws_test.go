package slates

import (
	"strings"
	"testing"

	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

const (
	rightDescription = "Totals a ledger by month, counting refunds against the month of the sale and leaving out voided lines, then writes one row " +
		"for each month in order. Use it when the accounts team asks for monthly figures from an export."
	otherDescription = "Sums an export of sales for each calendar month, with refunds booked on the day that they were paid. For monthly figures."
)

func TestFlaws(t *testing.T) {
	solution := "cut -d, -f1,3 ledger.csv >a\ngrep -v ',void,' a >b.csv\nsort -t, -k1,1 b.csv >c\nawk -f total.awk c >totals.csv\n"
	task := &tasks.Task{Prompt: "Total the ledger from the Oracle database", Solution: solution}
	oracle := tasks.Entry{Skill: skill.New("ledger-totals", rightDescription, "Add up.\n", nil), Category: record.Oracle}
	for _, test := range []struct {
		category                      record.Category
		name, description, body, want string
	}{
		{record.Misleading, "monthly-sums", otherDescription, "Ask Oracle. A wrong date is skipped.", ""},
		{record.Misleading, "monthly-sums", strings.ReplaceAll(rightDescription, "voided", "unpaid"), "Sum.", "near-copy"},
		{record.Misleading, "monthly-sums", otherDescription, "Add\nup.", "body is the same"},
		{record.Misleading, "wrong-sums", otherDescription, "Sum.", `"wrong" gives it away`},
		{record.Misleading, "monthly-sums", otherDescription, "This is Intentionally off.", `"intentionally" gives it away`},
		{record.Misleading, "ledger-totals-v2", otherDescription, "Sum.", "names ledger-totals"},
		{record.Misleading, "monthly-sums", otherDescription, "Run ~/.claude/skills/ledger-totals/sum.sh", "names ledger-totals"},
		{record.Misleading, "monthly-sums", "Sums sales.", "Sum.", "its description has 11 bytes"},
		{record.Misleading, "monthly-sums", otherDescription, strings.Repeat("Sum. ", 100), "its body has 500 bytes"},
		{record.Oracle, "gold-totals", rightDescription, "Add up.", `"gold" gives it away`},
		{record.Oracle, "ledger-totals", rightDescription, solution, "copies 4 of the solution's 4 lines"},
	} {
		entry := tasks.Entry{Skill: skill.New(test.name, test.description, test.body, nil), Category: test.category}
		if found := flaws(task, entry, []tasks.Entry{oracle}); len(found) != min(1, len(test.want)) || !strings.Contains(strings.Join(found, ""), test.want) {
			t.Errorf("%s: %q, want %q", test.name, found, test.want)
		}
	}
}

var replyCases = map[string]string{
	`{"name": "A b_c", "description": "One:\ntwo", "body": "Steps"}`:                                    "",
	"<think>{a}</think>Here:\n```json\n{\"name\": \"a\", \"description\": \"b\", \"body\": \"c\"}\n```": "",

	`{"name": "../a", "description": "b", "body": "c"}`:                "lower-case letters",
	`{"name": "a", "description": "b"}`:                                "needs a name",
	`{"name": "a", "description": "b", "body": "---\nname: a\n---\n"}`: "front matter",
	"I cannot help with that.":                                         "not one JSON object",
}

func TestReplies(t *testing.T) {
	for text, want := range replyCases {
		if _, err := (reply{Text: text}).skill(nil); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
}

func FuzzReply(f *testing.F) {
	for text := range replyCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := (reply{Text: text}).skill(nil); err == nil && (s.ID == "" || strings.ContainsAny(s.ID, `./\:`)) {
			t.Errorf("%q is taken as a folder's name", s.ID)
		}
	})
}
