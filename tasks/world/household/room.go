package household

import (
	_ "embed"
	"fmt"
	"slices"

	"skillslate/tasks/world"
)

// A room is a task's first state, and its goal.
type room struct {
	Places []place
	Things []thing
	Goal   goal
}

// A place is a piece of furniture, which ALFWorld calls a receptacle.
type place struct {
	Name, Kind string
	Door, Shut bool
}

// A thing is an object.
type thing struct {
	Name, Kind  string
	At          string // a place's name, or inHand
	Verbs, Fits []string
	States      []string // in the order gained
}

const inHand = "hand"

// The states of things, beside those of treatments. A lamp that has been used counts as lit for good, as in ALFWorld.
const sliced, switchedOn, used = "sliced", "on", "used"

func (t *thing) allows(verb string) bool { return slices.Contains(t.Verbs, verb) }

func (t *thing) is(state string) bool { return slices.Contains(t.States, state) }

func (t *thing) lose(state string) {
	t.States = slices.DeleteFunc(t.States, func(s string) bool { return s == state })
}

func (t *thing) gain(state string) {
	if !t.is(state) {
		t.States = append(t.States, state)
	}
}

// A goal wants Count things of a kind, in a State if it names one, together in any one place of the Target's kind.
// With a Lamp, it wants one in hand, beside such a lamp that has been used.
type goal struct {
	Kind, State, Target, Lamp string
	Count                     int
}

func (g goal) String() string {
	switch {
	case g.Lamp != "":
		return fmt.Sprintf("look at %s by the light of the %s", indefinite(g.Kind), g.Lamp)
	case g.Count == 2:
		return fmt.Sprintf("put %s and a second %s together in or on %s", indefinite(g.Kind), g.Kind, indefinite(g.Target))
	case g.State != "":
		return fmt.Sprintf("put a %s %s in or on %s", g.State, g.Kind, indefinite(g.Target))
	}
	return fmt.Sprintf("put %s in or on %s", indefinite(g.Kind), indefinite(g.Target))
}

// Begin implements [world.World].
func (r *room) Begin() world.Play { return r.enter() }

func (r *room) enter() *play {
	return &play{room: room{Places: slices.Clone(r.Places), Things: slices.Clone(r.Things), Goal: r.Goal}}
}

//go:embed rules.jq
var portableRules string

// Portable implements [world.World].
func (r *room) Portable() (string, any) {
	return portableRules, map[string]any{"Places": r.Places, "Things": r.Things, "Goal": r.Goal, "Treatments": treatments, "Blade": blade}
}

// A play is a room with an agent in it.
type play struct {
	room
	here *place // nil in the middle of the room
}

// thingsAt takes a place's name, or inHand.
func (p *play) thingsAt(at string) (found []*thing) {
	for i := range p.Things {
		if p.Things[i].At == at {
			found = append(found, &p.Things[i])
		}
	}
	return found
}

// Over reports whether the goal is reached.
func (p *play) Over() bool {
	count := func(at, kind, state string) int {
		return len(slices.DeleteFunc(p.thingsAt(at), func(t *thing) bool { return t.Kind != kind || state != "" && !t.is(state) }))
	}
	g := p.Goal
	if g.Lamp != "" {
		return p.here != nil && count(inHand, g.Kind, "") > 0 && count(p.here.Name, g.Lamp, used) > 0
	}
	return slices.ContainsFunc(p.Places, func(at place) bool { return at.Kind == g.Target && count(at.Name, g.Kind, g.State) >= g.Count })
}

// Fault implements [world.Play].
func (p *play) Fault() string {
	if p.Over() {
		return ""
	}
	return "the agent did not " + p.Goal.String()
}
