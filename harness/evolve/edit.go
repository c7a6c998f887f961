package evolve

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"skillslate/results/record"
	"skillslate/results/store"
)

const (
	maxEditChars = 400 // of a target, and of content
	// MostEdits is how many the first step may make.
	MostEdits   = 4
	fewestEdits = 2
)

// editBudget falls along a cosine as the steps, which count from 1, go by.
func editBudget(step, steps int) int {
	return int(math.Round(fewestEdits + (MostEdits-fewestEdits)*(1+math.Cos(math.Pi*float64(step)/float64(steps)))/2))
}

// applyEdits makes the first few edits in order, and marks each that it skips with the reason.
func applyEdits(text string, edits []record.Edit, most, maxChars int) string {
	for i, edit := range edits {
		edited, err := applyEdit(text, edit)
		switch {
		case i >= most:
			edits[i].Skipped = fmt.Sprintf("only %d edits are allowed", most)
		case err != nil:
			edits[i].Skipped = err.Error()
		case utf8.RuneCountInString(edited) > maxChars:
			edits[i].Skipped = fmt.Sprintf("the text would be over %d characters", maxChars)
		default:
			text = edited
		}
	}
	return text
}

func applyEdit(text string, edit record.Edit) (string, error) {
	switch {
	case utf8.RuneCountInString(edit.Target) > maxEditChars, utf8.RuneCountInString(edit.Content) > maxEditChars:
		return "", fmt.Errorf("its target or content is over %d characters", maxEditChars)
	case strings.ContainsFunc(edit.Content, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }):
		return "", errors.New("its content has a control character")
	}
	start, end, err := locate(text, edit.Target)
	switch edit.Op {
	case "append":
		return insertLine(text, len(text), edit.Content)
	case "insert_after":
		if err != nil {
			return "", err
		}
		rest, _, _ := strings.Cut(text[end-1:], "\n")
		return insertLine(text, min(end+len(rest), len(text)), edit.Content)
	case "replace":
		return text[:start] + edit.Content + text[end:], err
	case "delete":
		return text[:start] + text[end:], err
	}
	return "", errors.New("its op is not append, insert_after, replace or delete")
}

func locate(text, target string) (start, end int, err error) {
	switch start = strings.Index(text, target); {
	case target == "":
		return 0, 0, errors.New("it has no target")
	case start < 0:
		return 0, 0, errors.New("its target is not in the text")
	case start != strings.LastIndex(text, target):
		return 0, 0, errors.New("its target is in the text more than once")
	}
	return start, start + len(target), nil
}

// insertLine adds a line at the start of another, or at the end of the text.
func insertLine(text string, at int, line string) (string, error) {
	if strings.TrimSpace(line) == "" {
		return "", errors.New("it has no content")
	}
	before := text[:at]
	if before != "" && !strings.HasSuffix(before, "\n") {
		before += "\n"
	}
	return before + strings.TrimRight(line, "\n") + "\n" + text[at:], nil
}

// Diff is the unified diff of two versions of a SKILL.md, or "" if they are the same.
func Diff(before, after string) string {
	_, unified, _ := strings.Cut(string(diff.Diff("a/"+store.EvolvedFile, []byte(before), "b/"+store.EvolvedFile, []byte(after))), "\n")
	return unified
}

// Clip shortens a text to about so many characters, by leaving out its middle.
func Clip(text string, chars int) string {
	if utf8.RuneCountInString(text) <= chars {
		return text
	}
	runes := []rune(text)
	return string(runes[:chars/2]) + "[…]" + string(runes[len(runes)-chars/2:])
}
