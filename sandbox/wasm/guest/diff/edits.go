package diff

import (
	"math"
	"slices"
)

// A span is the lines from start up to end, counted from zero.
type span struct{ start, end int }

func (s span) len() int { return s.end - s.start }

// A change replaces a span of the old file with one of the new.
type change struct{ old, new span }

// maxCost bounds the search for one split. Past it the edit script is still right but may not be the shortest.
const maxCost = 2048

// findChanges compares two files whose lines are numbered by content, below classes. Of the shortest
// scripts it aims for GNU diff's, which moves no change further than horizon into the files' common ends.
func findChanges(a, b []int, classes, horizon int, checkpoint func()) []change {
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	head = max(head-horizon, 0)
	for tail < min(len(a), len(b))-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	tail = max(tail-horizon, 0)
	a, b = a[head:len(a)-tail], b[head:len(b)-tail]

	m := myers{a: newSide(a, b, classes), b: newSide(b, a, classes), checkpoint: checkpoint}
	diagonals := len(m.a.lines) + len(m.b.lines) + 3
	m.forward, m.backward = make([]int, diagonals), make([]int, diagonals)
	m.compare(span{0, len(m.a.lines)}, span{0, len(m.b.lines)})
	slide(a, m.a.changed, m.b.changed)
	slide(b, m.b.changed, m.a.changed)

	var changes []change
	for i, j := 0, 0; i < len(a) || j < len(b); i, j = i+1, j+1 {
		endA, endB := runEnd(m.a.changed, i), runEnd(m.b.changed, j)
		if endA > i || endB > j {
			changes = append(changes, change{span{head + i, head + endA}, span{head + j, head + endB}})
		}
		i, j = endA, endB
	}
	return changes
}

// A side holds the lines of a file that the other has too. The rest are changed for certain.
type side struct {
	lines   []int
	origins []int  // where each is in the file
	changed []bool // for each line of the file
}

func newSide(lines, other []int, classes int) side {
	shared := make([]bool, classes)
	for _, line := range other {
		shared[line] = true
	}
	s := side{changed: make([]bool, len(lines))}
	for i, line := range lines {
		if s.changed[i] = !shared[line]; shared[line] {
			s.lines, s.origins = append(s.lines, line), append(s.origins, i)
		}
	}
	return s
}

func (s side) mark(lines span) {
	for _, origin := range s.origins[lines.start:lines.end] {
		s.changed[origin] = true
	}
}

// myers is the linear-space algorithm of Myers's "An O(ND) Difference Algorithm and Its Variations".
type myers struct {
	a, b              side
	forward, backward []int // the furthest x reached on each diagonal
	checkpoint        func()
}

func (m *myers) compare(x, y span) {
	a, b := m.a.lines, m.b.lines
	for x.len() > 0 && y.len() > 0 && a[x.start] == b[y.start] {
		x.start, y.start = x.start+1, y.start+1
	}
	for x.len() > 0 && y.len() > 0 && a[x.end-1] == b[y.end-1] {
		x.end, y.end = x.end-1, y.end-1
	}
	if x.len() == 0 || y.len() == 0 {
		m.a.mark(x)
		m.b.mark(y)
		return
	}
	i, j := m.split(a[x.start:x.end], b[y.start:y.end])
	m.compare(span{x.start, x.start + i}, span{y.start, y.start + j})
	m.compare(span{x.start + i, x.end}, span{y.start + j, y.end})
}

// A frontier is the diagonals that a search from one corner has reached: every other one from low to high.
// The point (x, y) is on diagonal x-y+len(b)+1.
type frontier struct {
	low, high int
	x         []int
	unreached int
}

func (f *frontier) widen(last int) {
	if f.low--; f.low < 1 {
		f.low += 2
	} else {
		f.x[f.low-1] = f.unreached
	}
	if f.high++; f.high > last {
		f.high -= 2
	} else {
		f.x[f.high+1] = f.unreached
	}
}

func (f *frontier) has(k int) bool { return f.low <= k && k <= f.high && (k-f.low)%2 == 0 }

// split returns a point halfway along a shortest path, by searching from both corners until they meet.
func (m *myers) split(a, b []int) (x, y int) {
	zero, last := len(b)+1, len(a)+len(b)+1
	ahead := frontier{zero, zero, m.forward, -1}
	behind := frontier{len(a) + 1, len(a) + 1, m.backward, math.MaxInt}
	ahead.x[ahead.low], behind.x[behind.low] = 0, len(a)
	for range maxCost {
		m.checkpoint()
		ahead.widen(last)
		for k := ahead.high; k >= ahead.low; k -= 2 {
			x = max(ahead.x[k-1]+1, ahead.x[k+1])
			for y = x - k + zero; x < len(a) && y < len(b) && a[x] == b[y]; y++ {
				x++
			}
			if ahead.x[k] = x; behind.has(k) && behind.x[k] <= x {
				return x, y
			}
		}
		behind.widen(last)
		for k := behind.high; k >= behind.low; k -= 2 {
			x = min(behind.x[k-1], behind.x[k+1]-1)
			for y = x - k + zero; x > 0 && y > 0 && a[x-1] == b[y-1]; y-- {
				x--
			}
			if behind.x[k] = x; ahead.has(k) && x <= ahead.x[k] {
				return x, y
			}
		}
	}
	return ahead.furthest(len(a), len(b))
}

func (f *frontier) furthest(width, height int) (bestX, bestY int) {
	for k := f.high; k >= f.low; k -= 2 {
		x := min(f.x[k], width, k-1)
		if y := x - k + height + 1; x+y > bestX+bestY {
			bestX, bestY = x, y
		}
	}
	return bestX, bestY
}

func runEnd(changed []bool, i int) int {
	for i < len(changed) && changed[i] {
		i++
	}
	return i
}

func runStart(changed []bool, i int) int {
	for i > 0 && changed[i-1] {
		i--
	}
	return i
}

// slide moves each run of changed lines over equal ones so that it joins its neighbours, and then
// to the last place where it faces a change in the other file, or else as far down as it goes.
func slide(lines []int, changed, other []bool) {
	// faces[n] says that the other file has a change after its nth unchanged line.
	var faces []bool
	for j := 0; j <= len(other); j = runEnd(other, j) + 1 {
		faces = append(faces, j < len(other) && other[j])
	}
	r := run{changed: changed}
	for {
		skipped := slices.Index(changed[r.end:], true)
		if skipped < 0 {
			return
		}
		r.start, r.end, r.kept = r.end+skipped, runEnd(changed, r.end+skipped), r.kept+skipped
		facing := -1
		for size := 0; size != r.len(); {
			size, facing = r.len(), -1
			for r.start > 0 && lines[r.start-1] == lines[r.end-1] {
				r.up()
			}
			for ; ; r.down() {
				if faces[r.kept] {
					facing = r.end
				}
				if r.end == len(lines) || lines[r.start] != lines[r.end] {
					break
				}
			}
		}
		for facing >= 0 && r.end > facing {
			r.up()
		}
	}
}

// A run is adjacent changed lines. As it moves it absorbs the runs that it meets.
type run struct {
	span
	kept    int // how many unchanged lines precede it
	changed []bool
}

func (r *run) up() {
	r.changed[r.start-1], r.changed[r.end-1] = true, false
	r.start, r.end, r.kept = runStart(r.changed, r.start-1), r.end-1, r.kept-1
}

func (r *run) down() {
	r.changed[r.start], r.changed[r.end] = false, true
	r.start, r.end, r.kept = r.start+1, runEnd(r.changed, r.end), r.kept+1
}
