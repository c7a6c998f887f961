package feedback

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"skillslate/results/jsonl"
)

// A ussDialogue is one that is being read.
type ussDialogue struct {
	name     string
	messages []Message
}

func readUSS(r io.Reader) (records []*Record, err error) {
	var d ussDialogue
	dialogues, last := 0, -1
	for l, err := range jsonl.Lines(r) {
		if l.Number > last+1 { // after a blank line
			d, dialogues = ussDialogue{name: fmt.Sprint("uss-", dialogues)}, dialogues+1
		}
		var rated *Record
		if last = l.Number; err == nil {
			rated, err = d.add(string(l.Text))
		}
		if err != nil {
			return nil, atLine(l.Number, err)
		} else if rated != nil {
			records = append(records, rated)
		}
	}
	return records, nil
}

var ussRoles = map[string]string{"USER": user, "SYSTEM": assistant}

// add reads a line, and returns the record that it rates, if any. A user's ratings judge what came before.
func (d *ussDialogue) add(text string) (rated *Record, err error) {
	fields := append(strings.Split(text, "\t"), "", "", "") // empty ones at the end have been trimmed
	m := Message{ussRoles[strings.ToUpper(strings.TrimSpace(fields[0]))], strings.TrimSpace(fields[1])}
	switch {
	case !utf8.ValidString(text):
		return nil, errNotUTF8
	case m.Role == "":
		return nil, errors.New("neither a JSON object nor a line of USS, which starts with USER or SYSTEM and a tab")
	case len(d.messages) == maxMessages:
		return nil, errLongDialogue
	case m.Role == user && m.Content == "OVERALL":
		return nil, nil
	}
	if end := len(d.messages); m.Role == user {
		answer := d.runStart(end, assistant)
		if request := d.runStart(answer, user); request < answer && answer < end {
			rated = &Record{
				ID: fmt.Sprintf("%s-%d", d.name, end), Conversation: d.name, Group: d.name, Next: m.Content, Confidence: 1,
				Turn: Turn{History: d.messages[:request], Request: joined(d.messages[request:answer]), Answer: joined(d.messages[answer:])},
			}
			rated.Label, err = labelOfRatings(fields[3])
		}
	}
	d.messages = append(d.messages, m)
	return rated, err
}

// runStart returns where the run of one role's messages that ends before end starts.
func (d *ussDialogue) runStart(end int, role string) int {
	for end > 0 && d.messages[end-1].Role == role {
		end--
	}
	return end
}

func joined(messages []Message) string {
	var texts []string
	for _, m := range messages {
		texts = append(texts, m.Content)
	}
	return strings.Join(texts, "\n")
}

func labelOfRatings(field string) (Label, error) {
	var ratings []int
	for word := range strings.SplitSeq(field, ",") {
		rating, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || rating < 1 || rating > 5 {
			return "", fmt.Errorf("the fourth column has ratings from 1 to 5 with commas between, not %.40q", field)
		}
		ratings = append(ratings, rating)
	}
	slices.Sort(ratings)
	twiceMedian := ratings[(len(ratings)-1)/2] + ratings[len(ratings)/2]
	return [...]Label{Unresolved, Ambiguous, Resolved}[1+cmp.Compare(twiceMedian, 2*3)], nil
}
