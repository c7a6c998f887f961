package skill

import (
	"slices"

	"skillslate/tasks/search"
)

// leastAlike is the likeness from which two descriptions are listed.
const leastAlike = 0.5

// Twins are two skills whose descriptions an agent is likely to confuse.
type Twins struct {
	Skills   [2]string `json:"skills"`
	Likeness float64   `json:"likeness"` // 1 for the same words
}

// Alike pairs each skill that an agent may choose with its nearest, where their descriptions share most of their telling words.
func (l *Library) Alike() []Twins {
	offered := slices.DeleteFunc(slices.Clone(l.Skills), func(s *Skill) bool { return s.Manual })
	descriptions := make([]string, len(offered))
	for i, s := range offered {
		descriptions[i] = s.Description
	}
	twins := []Twins{}
	for _, pair := range search.Alike(descriptions, leastAlike) {
		twins = append(twins, Twins{[2]string{offered[pair.A].ID, offered[pair.B].ID}, pair.Cosine})
	}
	return twins
}
