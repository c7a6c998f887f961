package feedback

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"skillslate/results/record"
)

const (
	ownLines = `{"id":"c7-1","conversation":"c7","history":[{"role":"user","content":"Hi"},{"role":"assistant","content":"Hello"}],"request":"My ads cost too much.","answer":"Wait and adjust.","next":"Adjust what?","label":"unresolved"}
{"id":2,"conversation":8,"group":"ann","context":"shop","tools":"none","request":"Q","answer":"A","label":" Resolved","confidence":0.9,"proactive":true,"own":1}
`
	conture = `[
 {"dialog_id": 3, "dialog_ratings": [{"a": "N/A"}], "turns": [
  {"user": "User: Hi ", "chatbot": "Chatbot:", "overall impression": 1},
  {"user": "User: Well?", "chatbot": "Chatbot: no", "overall impression": 0}]},
 {"dialog_id": 4, "turns": [{"user": "User: Q", "chatbot": "Chatbot: A", "overall impression": 2}]}
]
`
	uss = "\nSYSTEM\tWelcome\tgreet\t\nUSER\tA \"table\tinform\t3,3\nUSER\tfor two\t\t3\nSYSTEM\tWhen?\t\t\nSYSTEM\tAnd where?\t\t\nUSER\tAt 8\t\t2,5,3,4\n" +
		"SYSTEM\tFull\t\t\nUSER\tOh\t\t3,1,2\tfifth\nSYSTEM\tBye\t\t\nUSER\tOVERALL\t\t1,1\n\n\nUSER\tQ\t\t5\nSYSTEM\tA\t\t\nUSER\tOK\t\t2,4\n"
)

func mustRead(t *testing.T, text string) *Log {
	t.Helper()
	log, err := read(strings.NewReader(text), false)
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func TestFormats(t *testing.T) {
	for text, want := range map[string]string{
		ownLines: `
{c7-1 c7 c7 { [{user Hi} {assistant Hello}]  My ads cost too much. Wait and adjust.} Adjust what? unresolved 1 false }
{2 8 ann {shop [] none Q A}  resolved 0.9 true }`,
		conture: `ConTurE
{conture-3-0 conture-3 conture-3 { []  Hi } Well? ambiguous 1 false }
{conture-3-1 conture-3 conture-3 { [{user Hi} {assistant }]  Well? no}  unresolved 1 false }
{conture-4-0 conture-4 conture-4 { []  Q A}  resolved 1 false }`,
		uss: `USS
{uss-0-5 uss-0 uss-0 { [{assistant Welcome}]  A "table
for two When?
And where?} At 8 resolved 1 false }
{uss-0-7 uss-0 uss-0 { [{assistant Welcome} {user A "table} {user for two} {assistant When?} {assistant And where?}]  At 8 Full} Oh unresolved 1 false }
{uss-1-2 uss-1 uss-1 { []  Q A} OK ambiguous 1 false }`,
	} {
		log := mustRead(t, text)
		got := log.RatedSet
		for _, r := range log.Records {
			got += fmt.Sprint("\n", *r)
		}
		if got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, saved := range []string{"\ufeff\n" + strings.ReplaceAll(text, "\n", "\r\n"), wide, strings.TrimSpace(text)} {
			if mustRead(t, saved).Digest() != log.Digest() {
				t.Errorf("%.40q gives other records", saved)
			}
		}
	}
}

func TestABadRecordIsAnErrorWithItsLine(t *testing.T) {
	third := func(fields string) string {
		return ownLines + `{"id":"x","conversation":"c7","request":"Q",` + fields + "}"
	}
	for text, want := range map[string]string{
		"":                                   "no records",
		"id,request\n":                       "line 1: neither a JSON object",
		ownLines + "\n{\"id\":":              "line 4: bad JSON",
		ownLines + "[]":                      "line 3: a record cannot be a JSON array",
		ownLines + ownLines:                  `line 3: the id "c7-1" is on line 1 too`,
		third(`"label":"resolved"`):          "line 3: it has no answer",
		third(`"answer":"A"`):                "line 3: it has no label",
		third(`"answer":7`):                  "line 3: answer cannot be a JSON number",
		third("\"answer\":\"\xe9\""):         "line 3: not UTF-8",
		third(`"answer":"A","label":"good"`): `not "good"`,
		third(`"answer":"A","label":"resolved","confidence":90`):       "from 0 to 1",
		third(`"answer":"A","label":"resolved","group":"bob"`):         `line 3: its group is "bob"`,
		third(`"answer":"A","label":"resolved","group":[]`):            "a string or a number",
		third(`"answer":"A","history":[{"role":"bot","content":"x"}]`): "message 1 of the history",
		`[{"id":"x"}]`: "line 1: a JSON array is read as ConTurE",
		strings.Replace(conture, `: 2}`, `: 5}`, 1):  "line 5: turn 0 of dialogue 4",
		strings.Replace(conture, `: 4,`, `: 3,`, 1):  "line 5: the dialog_id 3 comes twice",
		strings.Replace(conture, `no",`, `no" ;`, 1): "line 4: bad JSON",
		conture + "[]": "line 7: bad JSON",
		strings.Replace(uss, "2,5,3,4", "2,6", 1):       "line 7: the fourth column",
		strings.Repeat("USER\tQ\t\t3\n", maxMessages+1): "line 2001: the dialogue has over",
	} {
		if _, err := read(strings.NewReader(text), false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// Whatever is read can be written as our own lines, and read back the same.
func FuzzRead(f *testing.F) {
	for _, text := range []string{ownLines, conture, uss} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		log, err := read(strings.NewReader(text), true)
		if err != nil {
			return
		}
		var written bytes.Buffer
		if err := writeRecords(&written, log.Records); err != nil {
			t.Fatal(err)
		}
		if again, err := read(&written, true); err != nil || again.Digest() != log.Digest() {
			t.Fatal(err, record.JSON(log.Records))
		}
	})
}
