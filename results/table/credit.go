package table

import (
	"fmt"
	"sort"
	"strings"

	"skillslate/results/record"
)

// A grade is the credit that some of a rollout's tokens have in common.
type grade struct {
	channel           record.Channel
	weight, advantage float64
}

func gradeOf(s record.Stretch) grade { return grade{s.Channel, s.Weight, s.Advantage} }

// A legend numbers a rollout's grades in the order that they appear.
type legend struct {
	grades  []grade
	numbers map[grade]int
	tokens  map[grade]int
	colour  bool
}

func newLegend(messages []record.Message, colour bool) legend {
	l := legend{numbers: map[grade]int{}, tokens: map[grade]int{}, colour: colour}
	for _, message := range messages {
		for _, stretch := range message.Credit {
			g := gradeOf(stretch)
			if l.tokens[g] += stretch.Tokens; l.numbers[g] == 0 {
				l.grades = append(l.grades, g)
				l.numbers[g] = len(l.grades)
			}
		}
	}
	return l
}

func (l legend) String() string {
	if l.grades == nil {
		return ""
	}
	var out strings.Builder
	out.WriteString("\n── credit: a mark holds for the tokens after it, and its sign is the advantage's\n")
	width := 0
	for _, g := range l.grades {
		width = max(width, len(l.mark(g)))
	}
	for _, g := range l.grades {
		mark := l.mark(g)
		fmt.Fprintf(&out, "  %s%*s  tokens %-5d weight %-9.4g advantage %+.4g\n", l.paint(g, mark), width-len(mark), "", l.tokens[g], g.weight, g.advantage)
	}
	if l.colour {
		out.WriteString("  A brighter colour is a greater weight, and a negative advantage is underlined.\n")
	}
	return out.String()
}

// withoutMarks keeps a model's text from passing for a mark.
var withoutMarks = strings.NewReplacer("⟦", "\uFFFD", "⟧", "\uFFFD")

func (l legend) mark(g grade) string {
	sign := ""
	switch {
	case g.advantage > 0:
		sign = " +"
	case g.advantage < 0:
		sign = " -"
	case g.channel != record.Masked:
		sign = " 0"
	}
	return fmt.Sprintf("⟦%d %s%s⟧", l.numbers[g], oneLine(string(g.channel)), sign)
}

// reply is a turn's sampled text, with a mark before each stretch.
func (l legend) reply(stretches []record.Stretch) string {
	var out strings.Builder
	for _, stretch := range stretches {
		g := gradeOf(stretch)
		out.WriteString(l.paint(g, l.mark(g)+withoutMarks.Replace(Printable(stretch.Text))))
	}
	return out.String()
}

var (
	// shadeEnds are the weights at which a shade gives way to the next. Plain GRPO's weight is 1.
	shadeEnds = []float64{1, 3, 30}
	// shades are backgrounds in a terminal's 256 colours: blues for the task, and magentas for the selector.
	shades = map[record.Channel][]int{record.TaskChannel: {17, 19, 21, 27}, record.SelectorChannel: {53, 90, 127, 164}}
)

// paint colours each line by itself, so that a colour never runs on into the margin or past a pager's page.
func (l legend) paint(g grade, text string) string {
	if !l.colour {
		return text
	}
	style := "2" // faint
	if own := shades[g.channel]; own != nil {
		style = fmt.Sprint("97;48;5;", own[sort.SearchFloat64s(shadeEnds, g.weight)])
	}
	if g.advantage < 0 {
		style += ";4"
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = "\x1b[" + style + "m" + line + "\x1b[0m"
		}
	}
	return strings.Join(lines, "\n")
}
