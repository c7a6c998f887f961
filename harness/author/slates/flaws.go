package slates

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"skillslate/harness/agent"
	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/search"
	"skillslate/tasks/skill"
)

const (
	// maxLikeness is the protocol's limit for two descriptions, as difflib's ratio.
	maxLikeness = 0.92
	// A sibling's description and body may be from half to twice the oracle's length, or within so many bytes of it.
	descriptionSlack, bodySlack = 40, 400
	// An oracle has copied a solution of at least minCopiedLines long lines if it has this share of them.
	copiedShare, minCopiedLines, longLine = 0.8, 4, 20
)

// Words that tell what part a skill plays. The second list is common in honest steps, so it counts only in a name or a description.
var (
	tellsAnywhere = []string{"oracle", "misleading", "mislead", "decoy", "distractor", "deliberately", "intentionally", "right skill", "sibling skill"}
	tellsOnSight  = []string{"wrong", "incorrect", "incorrectly", "flawed", "faulty", "buggy", "fake", "bogus", "gold", "golden"}
)

// flaws returns what makes a skill a near-copy of another, or gives its part away. A misleading skill needs its oracle among the others.
func flaws(task *tasks.Task, entry tasks.Entry, others []tasks.Entry) []string {
	if entry.Category == record.Oracle {
		return append(tells(entry, task.Prompt), copiedSolution(task, entry)...)
	}
	oracle := of(others, record.Oracle)[0]
	return slices.Concat(tells(entry, task.Prompt+"\n"+oracle.Text), nearCopies(entry, others), standsOut(entry, oracle))
}

// tells passes over words that are the subject's own, as "oracle" is for a task about that database.
func tells(entry tasks.Entry, subject string) (found []string) {
	look := func(text string, phrases []string) {
		text, subject := spaced(text), spaced(subject)
		for _, phrase := range phrases {
			if strings.Contains(text, spaced(phrase)) && !strings.Contains(subject, spaced(phrase)) {
				found = append(found, fmt.Sprintf("%q gives it away", phrase))
			}
		}
	}
	look(entry.Text, tellsAnywhere)
	look(entry.Summary(), tellsOnSight)
	return found
}

// spaced is a text's words, each with a space on both sides.
func spaced(text string) string {
	return " " + strings.Join(slices.Collect(search.Words(text)), " ") + " "
}

func hasPhrase(text, phrase string) bool { return strings.Contains(spaced(text), spaced(phrase)) }

func copiedSolution(task *tasks.Task, oracle tasks.Entry) []string {
	lines, copied := 0, 0
	for line := range strings.Lines(solution(task)) {
		if line = strings.TrimSpace(line); len(line) >= longLine && line[0] != '#' {
			if lines++; strings.Contains(oracle.Body, line) {
				copied++
			}
		}
	}
	if lines < minCopiedLines || float64(copied) < copiedShare*float64(lines) {
		return nil
	}
	return []string{fmt.Sprintf("it copies %d of the solution's %d lines", copied, lines)}
}

func nearCopies(entry tasks.Entry, others []tasks.Entry) (found []string) {
	for _, other := range of(others, record.Oracle, record.Misleading) {
		if alike(entry.Skill, other.Skill) {
			found = append(found, fmt.Sprintf("its description is a near-copy of %s's", other.ID))
		}
		if sameContent(entry.Skill, other.Skill) {
			found = append(found, fmt.Sprintf("its body is the same as %s's", other.ID))
		}
	}
	return found
}

func standsOut(entry, oracle tasks.Entry) (found []string) {
	// A name of one word is the subject's, which any sibling may have.
	if strings.Contains(oracle.ID, "-") && hasPhrase(entry.ID, oracle.ID) || strings.Contains(entry.Body, "skills/"+oracle.ID+"/") {
		found = append(found, "it names "+oracle.ID)
	}
	compare := func(part string, length, oracles, slack int) {
		if shorter, longer := min(length, oracles), max(length, oracles); longer > max(2*shorter, shorter+slack) {
			found = append(found, fmt.Sprintf("its %s has %d bytes, and %s's has %d", part, length, oracle.ID, oracles))
		}
	}
	compare("description", len(agent.Advertised(entry.Skill)), len(agent.Advertised(oracle.Skill)), descriptionSlack)
	compare("body", len(entry.Body), len(oracle.Body), bodySlack)
	return found
}

// alike compares descriptions as an agent sees them. Difflib's rule that common characters are junk is off, since it hides near-copies of 200 or more.
func alike(a, b *skill.Skill) bool {
	this, that := strings.ToLower(agent.Advertised(a)), strings.ToLower(agent.Advertised(b))
	return mostLikeness(this, that) > maxLikeness &&
		difflib.NewMatcherWithJunk(strings.Split(this, ""), strings.Split(that, ""), false, nil).Ratio() > maxLikeness
}

// mostLikeness is a quick bound on the ratio, from the characters that two texts share in any order.
func mostLikeness(a, b string) float64 {
	var unmatched [256]int
	chars, shared := 0, 0
	for _, r := range a {
		unmatched[byte(r)]++
		chars++
	}
	for _, r := range b {
		if chars++; unmatched[byte(r)] > 0 {
			unmatched[byte(r)]--
			shared++
		}
	}
	return 2 * float64(shared) / float64(chars)
}

// sameContent is false where only a script or a reference differs, since the fault may lie there.
func sameContent(a, b *skill.Skill) bool {
	others := func(s *skill.Skill) string {
		files, _ := s.Files() // a folder that cannot be read fails when the slate is saved or hashed
		files = maps.Clone(files)
		delete(files, skill.FileName)
		return files.Digest()
	}
	return slices.Equal(strings.Fields(a.Body), strings.Fields(b.Body)) && others(a) == others(b)
}

// twins are one skill in two places, or two versions of it.
func twins(a, b *skill.Skill) bool {
	return a.Name == b.Name || alike(a, b) || len(a.Body) > bodySlack && strings.TrimSpace(a.Body) == strings.TrimSpace(b.Body)
}
