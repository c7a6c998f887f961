// Package qa is question answering with a search tool over a corpus: a generated suite, and a user's own files.
package qa

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"skillslate/sandbox"
	"skillslate/tasks"
	"skillslate/tasks/skill"
	"skillslate/tasks/world"
)

var game = world.Game{
	Family: "search", Commands: 4, Verbs: []string{"search", "answer"},
	Manual: `Answer the user's question with these shell commands. You have 4 of them in all, so keep one for the answer.
search "QUERY" prints the 3 passages of a corpus that match best.
answer "TEXT" gives your answer, and is final. Nothing else counts as one.`,
}

// A question is one task's, with all that makes it.
type question struct {
	benchmark, id, text string
	kind                string   // names its skill
	queries             []string // that lead to the answer
	answers             []string // alternatives
}

func (q question) task(corpus *corpus) *tasks.Task {
	var moves []string
	for _, query := range q.queries {
		moves = append(moves, move("search", query))
	}
	return game.Task(world.Instance{
		Benchmark: q.benchmark, ID: q.id, Prompt: q.text, World: &quiz{corpus, q.answers},
		Moves: append(moves, move("answer", q.answers[0])), Skills: []*skill.Skill{strategies[q.kind], general},
	})
}

// move writes a command on one line, and as the manual does where the shell allows.
func move(verb, text string) string {
	if text = oneLine(text); strings.ContainsAny(text, "\"$`\\") {
		return verb + " " + sandbox.Quote(text)
	}
	return verb + ` "` + text + `"`
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// A quiz is the [world.World] of a question.
type quiz struct {
	Corpus  *corpus
	Answers []string
}

func (q *quiz) Begin() world.Play {
	q.Corpus.index() // here, since a large one would outlast a command's time limit
	return &sitting{quiz: q}
}

//go:embed rules.jq
var portableRules string

func (q *quiz) Portable() (string, any) {
	return portableRules, map[string]any{"Passages": q.Corpus.passages, "Answers": q.Answers}
}

type sitting struct {
	*quiz
	given string
}

func (s *sitting) Act(command string) string {
	switch verb, text, _ := strings.Cut(command, " "); {
	case verb == "search" && text != "":
		return s.Corpus.search(text)
	case verb == "answer" && text != "":
		s.given = text
		return "Your answer is recorded."
	}
	return `Use search "QUERY" or answer "TEXT".`
}

func (s *sitting) Over() bool { return s.given != "" }

func (s *sitting) Fault() string {
	switch given := normalise(s.given); {
	case s.given == "":
		return "no answer was given"
	case slices.ContainsFunc(s.Answers, func(answer string) bool { return normalise(answer) == given }):
		return ""
	}
	return fmt.Sprintf("the answer %.200q is not %q", s.given, s.Answers[0])
}

var (
	punctuation = regexp.MustCompile(`[[:punct:]]`)
	word        = regexp.MustCompile(`[\pL\pN]+`) // since \b knows only ASCII in Go, and all of Unicode in Python
)

// normalise is what exact match compares, as in Search-R1 and FlashRAG: lower case, with no ASCII punctuation and no articles.
func normalise(text string) string {
	text = punctuation.ReplaceAllString(cases.Lower(language.Und).String(text), "")
	return oneLine(word.ReplaceAllStringFunc(text, func(w string) string {
		if w == "a" || w == "an" || w == "the" {
			return " "
		}
		return w
	}))
}
