package plan

import "skillslate/kernels"

// mostSteps is the longest segment that is quicker token by token than as a chunk.
const mostSteps = 4

// A Course is a segment for the kernels of the delta rule. src/delta.cuh explains its fields.
type Course struct{ Row, Count, From, To, Chunk, Child, Children int32 }

// A Chunk is up to a tile of a course's rows.
type Chunk struct{ Row, Count int32 }

// A Recurrence is the work of the delta rule.
type Recurrence struct {
	Stepped []Course // those that go token by token
	Courses []Course // and those that go in chunks
	Chunks  []Chunk
	// Levels divide the courses, so that each needs only those of the level before.
	Levels []kernels.Range
}

func courseOf(s kernels.Segment) Course {
	return Course{Row: int32(s.Rows.First), Count: int32(s.Rows.Count), From: int32(s.From), To: int32(s.To)}
}

func (r *Recurrence) add(s kernels.Segment) {
	course := courseOf(s)
	course.Chunk = int32(len(r.Chunks))
	r.Courses = append(r.Courses, course)
	for at := int32(0); at < course.Count; at += tileRows {
		r.Chunks = append(r.Chunks, Chunk{course.Row + at, min(tileRows, course.Count-at)})
	}
}

// Apart is for segments that each go from one slot of states to another.
func Apart(segments []kernels.Segment) (r Recurrence) {
	for _, s := range segments {
		if s.Rows.Count <= mostSteps {
			r.Stepped = append(r.Stepped, courseOf(s))
		} else {
			r.add(s)
		}
	}
	r.Levels = []kernels.Range{{Count: len(r.Courses)}}
	return r
}

// Tree is for segments that go on from each other. It lists them breadth first, and each one's slot is its place in that list.
func Tree(segments []kernels.Segment) (r Recurrence) {
	children := map[int][]int{}
	for i, s := range segments {
		children[s.From] = append(children[s.From], i)
	}
	var order []int
	adopt := func(parent, slot int) {
		for _, i := range children[parent] {
			r.add(kernels.Segment{Rows: segments[i].Rows, From: slot, To: len(order)})
			order = append(order, i)
		}
	}
	adopt(kernels.Fresh, kernels.Fresh)
	for slot := 0; slot < len(order); {
		r.Levels = append(r.Levels, kernels.Range{First: slot, Count: len(order) - slot})
		for end := len(order); slot < end; slot++ {
			r.Courses[slot].Child, r.Courses[slot].Children = int32(len(order)), int32(len(children[order[slot]]))
			adopt(order[slot], slot)
		}
	}
	return r
}
