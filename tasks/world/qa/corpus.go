package qa

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"sync"

	"skillslate/tasks/search"
)

// shown is how many passages a search prints.
const shown = 3

// A corpus is indexed when it is first wanted, so that listing tasks does not wait for that.
type corpus struct {
	Digest   string
	passages []string // a title on the first line, if there is more than one
	index    func() *search.Index
}

func newCorpus(passages []string) *corpus {
	hash := sha256.New()
	for _, passage := range passages {
		fmt.Fprintf(hash, "%d %s", len(passage), passage)
	}
	return &corpus{hex.EncodeToString(hash.Sum(nil)), passages, sync.OnceValue(func() *search.Index { return search.NewIndex(passages) })}
}

func (c *corpus) search(query string) string {
	var lines []string
	for _, hit := range c.index().Top(query, shown) {
		if hit.Score == 0 {
			break
		}
		text := c.passages[hit.Text]
		if title, rest, titled := strings.Cut(text, "\n"); titled {
			text = strings.Trim(title, "\"\r") + ": " + rest
		}
		lines = append(lines, fmt.Sprintf("[%d] %s", len(lines)+1, oneLine(text)))
	}
	if len(lines) == 0 {
		return "No passage matches."
	}
	return strings.Join(lines, "\n")
}
