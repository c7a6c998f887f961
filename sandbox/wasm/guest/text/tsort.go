package text

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

// A vertex is one name in tsort's graph.
type vertex struct {
	name    string
	after   []*vertex
	waiting int // edges into it from vertices that are not yet printed
	printed bool
	link    *vertex // the next one along a path that may close into a loop
}

func tsort(p *proc.Proc) error {
	opts, err := p.Parse("")
	if err = cmp.Or(err, opts.CheckOperands(0, 1)); err != nil {
		return err
	}
	name := opts.Files()[0]
	data, err := p.ReadInput(name)
	if err != nil {
		return err
	}
	words := strings.FieldsFunc(string(data), func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' })
	if len(words)%2 == 1 {
		return fmt.Errorf("%s: input contains an odd number of tokens", name)
	}
	for rest := printReady(p, newGraph(words)); len(rest) > 0; rest = printReady(p, rest) {
		p.Warnf("%s: input contains a loop:", name)
		breakLoop(p, rest)
	}
	return nil
}

// newGraph returns the vertices of a list of pairs, by name.
func newGraph(words []string) []*vertex {
	byName := map[string]*vertex{}
	for _, word := range words {
		if byName[word] == nil {
			byName[word] = &vertex{name: word}
		}
	}
	for pair := range slices.Chunk(words, 2) {
		if from, to := byName[pair[0]], byName[pair[1]]; from != to {
			from.after = append(from.after, to)
			to.waiting++
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *vertex) int { return strings.Compare(a.name, b.name) })
}

// printReady prints the vertices that no loop holds back, and returns the others.
func printReady(p *proc.Proc, graph []*vertex) []*vertex {
	queue := slices.DeleteFunc(slices.Clone(graph), func(v *vertex) bool { return v.waiting > 0 })
	for ; len(queue) > 0; queue = queue[1:] {
		p.Stdout.Print(queue[0].name, "\n")
		queue[0].printed = true
		for _, next := range slices.Backward(queue[0].after) {
			if next.waiting--; next.waiting == 0 {
				queue = append(queue, next)
			}
		}
	}
	return slices.DeleteFunc(graph, func(v *vertex) bool { return v.printed })
}

// breakLoop walks edges backwards until it meets its own path, names that loop and drops one of its edges.
// Every vertex of graph has an edge into it, so the walk cannot end otherwise.
func breakLoop(p *proc.Proc, graph []*vertex) {
	for _, v := range graph {
		v.link = nil
	}
	for i, head := 1, graph[0]; ; i++ {
		p.Checkpoint()
		v := graph[i%len(graph)]
		edge := slices.Index(v.after, head)
		switch {
		case edge < 0:
		case v.link == nil:
			v.link, head = head, v
		default:
			v.after = slices.Delete(v.after, edge, edge+1)
			for head.waiting--; head != v; head = head.link {
				p.Warnf("%s", head.name)
			}
			p.Warnf("%s", v.name)
			return
		}
	}
}
