package text

import (
	"bytes"
	"math"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/screen"
)

// What a choice of line breaks is charged. With these weights the cheapest choice is the one that GNU fmt makes.
const (
	costPerLine      = 70 * 70
	costMissedGoal   = 10 * 10 // times the square of the distance
	costUneven       = costMissedGoal / 2
	costWidow        = 200 * 200
	costOrphan       = 150 * 150
	costAbbreviation = 600 * 600
	bonusSentence    = 50 * 50
	bonusPunctuation = 40 * 40
)

type word struct {
	text         string
	space        int // after it
	endsSentence bool

	// The best layout of the rest of the paragraph, if this word starts a line.
	cost, lineLength, nextLine int
}

func (w word) endsInPeriod() bool {
	bare := strings.TrimRight(w.text, `)]'"`)
	return bare != "" && strings.ContainsAny(bare[len(bare)-1:], ".?!")
}

// A filler gathers the words of lines that have the same indent, and lays them out as a paragraph.
type filler struct {
	out               *proc.Output
	width, goal       int
	uniform, keepEnds bool

	words  []word
	indent int
	tabs   bool // whether the input has used them, and so the output may
}

func fill(p *proc.Proc) error {
	expandNumberFlag(p, "-w")
	opts, err := p.Parse("w|width: s|split-only u|uniform-spacing")
	if err != nil {
		return err
	}
	width, err := opts.Int("w", 75, 0, 2500)
	if err != nil {
		return err
	}
	for _, file := range p.Inputs(opts.Operands) {
		f := filler{out: p.Stdout, width: width, goal: width * 187 / 200, uniform: opts.Has("u"), keepEnds: opts.Has("s")}
		for line := range file.Lines('\n') {
			f.add(line)
		}
		f.flush()
	}
	return nil
}

// passBlanks returns line after its blanks, and the column there.
func (f *filler) passBlanks(line []byte, column int) ([]byte, int) {
	for ; len(line) > 0 && isBlank(line[0]); line = line[1:] {
		if line[0] == '\t' {
			column, f.tabs = screen.NextTab(column), true
		} else {
			column++
		}
	}
	return line, column
}

func (f *filler) add(line []byte) {
	line, column := f.passBlanks(line, 0)
	if len(line) == 0 || column != f.indent || f.keepEnds {
		f.flush()
	}
	if len(line) == 0 {
		f.out.Byte('\n')
	}
	f.indent = column
	for len(line) > 0 {
		n := bytes.IndexAny(line, " \t")
		if n < 0 {
			n = len(line)
		}
		w, end := word{text: string(line[:n])}, column+n
		line, column = f.passBlanks(line[n:], end)
		w.space = column - end
		w.endsSentence = w.endsInPeriod() && (len(line) == 0 || w.space > 1)
		if len(line) == 0 || f.uniform {
			if w.space = 1; w.endsSentence {
				w.space = 2
			}
		}
		f.words = append(f.words, w)
	}
}

func (f *filler) flush() {
	if len(f.words) == 0 {
		return
	}
	f.words[len(f.words)-1].endsSentence = true
	for start := len(f.words) - 1; start >= 0; start-- {
		f.chooseLine(start)
	}
	for start := 0; start < len(f.words); start = f.words[start].nextLine {
		column, space := 0, f.indent
		for _, w := range f.words[start:f.words[start].nextLine] {
			f.writeSpace(column, column+space)
			f.out.Print(w.text)
			column, space = column+space+len(w.text), w.space
		}
		f.out.Byte('\n')
	}
	f.words = f.words[:0]
}

func (f *filler) writeSpace(from, to int) {
	if lastStop := to - to%8; f.tabs && from+1 < lastStop {
		for ; from < lastStop; from = screen.NextTab(from) {
			f.out.Byte('\t')
		}
	}
	writeRepeated(f.out, ' ', to-from)
}

// chooseLine finds the best line that starts at a word, given the best for each later word.
func (f *filler) chooseLine(start int) {
	first := &f.words[start]
	first.cost = math.MaxInt
	length := f.indent + len(first.text)
	for next := start + 1; ; next++ {
		if cost := f.restCost(length, next); cost < first.cost {
			first.cost, first.lineLength, first.nextLine = cost, length, next
		}
		if next == len(f.words) {
			break
		}
		if length += f.words[next-1].space + len(f.words[next].text); length >= f.width {
			break
		}
	}
	first.cost += f.breakCost(start)
}

// restCost is the charge for a line of that length and all that follows it, from the word next.
func (f *filler) restCost(length, next int) int {
	if next == len(f.words) {
		return 0
	}
	following := f.words[next]
	cost := following.cost + costMissedGoal*(f.goal-length)*(f.goal-length)
	if following.nextLine < len(f.words) {
		cost += costUneven * (length - following.lineLength) * (length - following.lineLength)
	}
	return cost
}

// breakCost is the charge for starting a line at a word.
func (f *filler) breakCost(at int) int {
	cost := costPerLine
	if at > 0 {
		switch before := f.words[at-1]; {
		case before.endsSentence:
			cost -= bonusSentence
		case before.endsInPeriod():
			cost += costAbbreviation
		case isPunct(before.text[len(before.text)-1]):
			cost -= bonusPunctuation
		case at > 1 && f.words[at-2].endsSentence:
			cost += costWidow / (len(before.text) + 2)
		}
	}
	if w := f.words[at]; strings.ContainsAny(w.text[:1], "(['`\"") {
		cost -= bonusPunctuation
	} else if w.endsSentence {
		cost += costOrphan / (len(w.text) + 2)
	}
	return cost
}
