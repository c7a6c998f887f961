package household

import "slices"

// A solver plays as the skills say. It knows the house's habits, and of the room only what it has observed.
type solver struct {
	*play
	usual habits
	seen  map[string]bool // places whose contents it knows
	moves []string
}

// solve returns commands that reach the room's goal.
func solve(r *room, usual habits) []string {
	s := &solver{play: r.enter(), usual: usual, seen: map[string]bool{}}
	for range r.Goal.Count {
		wanted := s.find(r.Goal.Kind)
		s.do("take " + wanted.Name + " from " + s.here.Name)
		if r.Goal.Lamp != "" {
			s.do("use " + s.find(r.Goal.Lamp).Name)
			break
		}
		for verb, how := range treatments {
			if how.State == r.Goal.State {
				s.goTo(how.Appliance + " 1")
				s.do(verb + " " + wanted.Name + " with " + s.here.Name)
			}
		}
		s.lookInto(r.Goal.Target + " 1")
		s.do("move " + wanted.Name + " to " + s.here.Name)
	}
	return s.moves
}

func (s *solver) do(command string) {
	s.Act(command)
	s.moves = append(s.moves, command)
}

func (s *solver) goTo(name string) {
	if s.here == nil || s.here.Name != name {
		s.do("go to " + name)
	}
}

func (s *solver) lookInto(name string) {
	if s.goTo(name); s.here.Shut {
		s.do("open " + name)
	}
	s.seen[name] = true
}

// find goes to a thing of a kind: one that it has seen, or else the first in the usual places that it has not looked into.
func (s *solver) find(kind string) *thing {
	var usual []string
	for _, furniture := range s.usual[kind] {
		for _, at := range s.Places {
			if at.Kind == furniture {
				usual = append(usual, at.Name)
			}
		}
	}
	for {
		known := slices.IndexFunc(s.Things, func(t thing) bool { return t.Kind == kind && s.seen[t.At] && slices.Contains(usual, t.At) })
		if known >= 0 {
			s.goTo(s.Things[known].At)
			return &s.Things[known]
		}
		s.lookInto(usual[slices.IndexFunc(usual, func(name string) bool { return !s.seen[name] })])
	}
}
