package plan

import "skillslate/kernels"

// MaxTaps is the most that the convolution has.
const MaxTaps = 4

const (
	stretchRows = 16
	nowhere     = -1
)

// A history is where the latest rows of a sequence lie, oldest first.
type history [MaxTaps - 1]int32

// then returns the history after some more rows.
func (h history) then(rows kernels.Range) history {
	for i := max(rows.Count-len(h), 0); i < rows.Count; i++ {
		h = history{h[1], h[2], int32(rows.First + i)}
	}
	return h
}

// A Stretch is the rows that a thread convolves. src/convolve.cuh explains its fields.
type Stretch struct {
	Row, Count              int32
	Before, After           history
	To, Follower, Followers int32
}

// A Follower is a row that comes so far after the last of a stretch.
type Follower struct{ Row, Distance int32 }

// A Convolution is the work of that and its gradient.
type Convolution struct {
	Stretches []Stretch
	Followers []Follower
}

// Convolve is for segments that are a tree, or else go from one slot of states to another.
func Convolve(segments []kernels.Segment, tree bool) (c Convolution) {
	ends := make([]history, len(segments))
	for i, s := range segments {
		before := history{nowhere, nowhere, nowhere}
		if s.From != kernels.Fresh && tree {
			before = ends[s.From]
		} else if s.From != kernels.Fresh {
			oldest := int32(nowhere - 1 - s.From*len(before))
			before = history{oldest, oldest - 1, oldest - 2}
		}
		ends[i] = before.then(s.Rows)
		first := len(c.Stretches)
		for at := 0; at < s.Rows.Count; at += stretchRows {
			c.Stretches = append(c.Stretches, Stretch{
				Row: int32(s.Rows.First + at), Count: int32(min(stretchRows, s.Rows.Count-at)), To: nowhere,
				Before: before.then(kernels.Range{First: s.Rows.First, Count: at}),
			})
		}
		if !tree {
			c.Stretches[first].After, c.Stretches[first].To = ends[i], int32(s.To)
		}
	}
	if tree {
		c.listFollowers()
	}
	return c
}

func (c *Convolution) listFollowers() {
	seeing := map[int32][]Follower{} // by the row that they see, from another stretch
	for _, s := range c.Stretches {
		for age, row := range s.Before {
			for i := range min(s.Count, int32(age+1)) {
				seeing[row] = append(seeing[row], Follower{s.Row + i, int32(len(s.Before)-age) + i})
			}
		}
	}
	for i, s := range c.Stretches {
		followers := seeing[s.Row+s.Count-1]
		c.Stretches[i].Follower, c.Stretches[i].Followers = int32(len(c.Followers)), int32(len(followers))
		c.Followers = append(c.Followers, followers...)
	}
}
