// Package find has find and xargs.
package find

import (
	"cmp"
	"math"
	"strings"
	"time"

	"skillslate/sandbox/wasm/guest/calendar"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/regex"
	"skillslate/sandbox/wasm/guest/walk"
)

// Programs are this package's commands.
var Programs = map[string]proc.Program{"find": find, "xargs": xargs}

// A test is any part of an expression, with or without effects.
type test func(*walk.Entry) bool

// A search is a run of find: what its expression has set, and how far it has come.
type search struct {
	*proc.Proc
	args    []string // those not yet parsed
	nesting int

	links              walk.Links
	minDepth, maxDepth int
	contentsFirst      bool
	syntax             regex.Flags
	emacsSyntax        bool
	now                time.Time // in the zone of TZ
	zoneErr            error     // for what depends on that
	hasAction          bool
	prunes, deletes    bool
	batches            []*batch

	pruned, quit, failed bool
}

func find(p *proc.Proc) error {
	s := &search{Proc: p, args: p.Args[1:], maxDepth: math.MaxInt, emacsSyntax: true}
	zone, zoneErr := calendar.Zone(p.Getenv("TZ"))
	s.now, s.zoneErr = time.Now().In(cmp.Or(zone, time.UTC)), zoneErr
	roots := s.parseRoots()
	expression, err := s.parseExpression()
	if err != nil {
		return err
	}
	walker := s.walker(expression)
	for _, root := range roots {
		if s.quit {
			break
		}
		if err := walker.Walk(p, root); err != nil {
			p.Warnf("‘%s’: %w", root, err)
		}
	}
	for _, b := range s.batches {
		b.flush()
	}
	if s.failed {
		return proc.Exit(1)
	}
	return nil
}

func (s *search) parseRoots() (roots []string) {
	for s.peek() == "-P" || s.peek() == "-H" || s.peek() == "-L" {
		s.links = walk.Links(strings.Index("PHL", s.next()[1:]))
	}
	s.accept("--")
	for len(s.args) > 0 && !strings.HasPrefix(s.peek(), "-") && s.peek() != "(" && s.peek() != "!" {
		roots = append(roots, s.next())
	}
	if roots == nil {
		return []string{"."}
	}
	return roots
}

func (s *search) walker(expression test) walk.Walker {
	evaluate := func(e *walk.Entry) {
		if !s.quit && e.Depth >= s.minDepth {
			expression(e)
		}
	}
	walker := walk.Walker{Links: s.links, Enter: func(e *walk.Entry) bool {
		s.pruned = false
		if !s.contentsFirst || e.Depth == s.maxDepth {
			evaluate(e)
		}
		return !s.quit && !s.pruned && e.Depth < s.maxDepth
	}}
	if s.contentsFirst {
		walker.Leave = evaluate
	}
	return walker
}
