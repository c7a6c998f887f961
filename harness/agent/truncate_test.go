package agent

import (
	"math/rand/v2"
	"strings"
	"testing"

	"skillslate/results/record"
)

func TestTruncateCountsCharacters(t *testing.T) {
	text := strings.Repeat("é", 150) + strings.Repeat("語", 150)
	want := strings.Repeat("é", 50) + "\n\n... [100 chars truncated] ...\n\n" + strings.Repeat("語", 50)
	if got, cut := truncate(text, 0, 200); got != want || !cut {
		t.Errorf("got %q", got)
	}
	if got, cut := truncate(text, 0, 300); got != text || cut {
		t.Errorf("a text at the limit became %q", got)
	}
}

func TestClipEqualsTruncatingTheWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		var whole strings.Builder
		for range random.IntN(3000) {
			whole.WriteString(strings.Repeat([]string{"a", "é", "語", "😀"}[random.IntN(4)], random.IntN(200)))
		}
		var c clip
		for rest := []byte(whole.String()); len(rest) > 0; {
			n, _ := c.Write(rest[:min(len(rest), 1+random.IntN(50_000))])
			if rest = rest[n:]; len(c.kept) > 4*clipEnd {
				t.Fatalf("keeps %d bytes", len(c.kept))
			}
		}
		got, _ := c.text()
		if want, _ := truncate(whole.String(), 0, maxOutputChars); got != want {
			t.Fatalf("%d bytes clip to another text", whole.Len())
		}
	}
}

func TestLongHistoryKeepsRecentResultsWhole(t *testing.T) {
	var messages []record.Message
	for turn := 1; turn <= 7; turn++ {
		messages = append(messages, record.Message{Role: record.Assistant, Content: strings.Repeat("a", 2000)},
			record.Message{Role: record.Tool, Content: strings.Repeat("r", 14_000)})
		for i, message := range visible(messages) {
			isOld := turn == 7 && message.Role == record.Tool && i < len(messages)-recentMessages
			if trimmed := message.Content != messages[i].Content; trimmed != isOld || trimmed && strings.Count(message.Content[:1501], "r") != 1500 {
				t.Errorf("turn %d, message %d has %d characters", turn, i, len(message.Content))
			}
		}
	}
}
