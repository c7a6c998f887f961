package household

import (
	"slices"
	"strings"
)

// noEffect answers a command that is unknown, or whose preconditions do not hold. It does not say which.
const noEffect = "That has no effect."

const goalReached = "The task is done."

// actions are the commands whose preconditions hold. Each makes its change, and returns the observation.
type actions map[string]func() string

// Act implements [world.Play].
func (p *play) Act(command string) string {
	action := p.action(strings.ToLower(command))
	if action == nil {
		return noEffect
	}
	observation := action()
	if p.Over() {
		observation += " " + goalReached
	}
	return observation
}

// action is nil for a command that cannot be done.
func (p *play) action(command string) func() string {
	name, walks := strings.CutPrefix(command, "go to ")
	if to := slices.IndexFunc(p.Places, func(at place) bool { return at.Name == name }); walks && to >= 0 {
		return func() string {
			p.here = &p.Places[to]
			return "You walk to the " + name + ". " + p.contents()
		}
	}
	return p.actions()[command]
}

// actions has all but the walks.
func (p *play) actions() actions {
	can := actions{"look": p.look, "inventory": p.inventory}
	if p.here == nil {
		return can
	}
	p.addFurniture(can)
	held := p.thingsAt(inHand)
	for _, t := range p.thingsAt(p.here.Name) {
		p.addNearby(can, t, held)
	}
	for _, t := range held {
		p.addHeld(can, t)
	}
	return can
}

func (p *play) addFurniture(can actions) {
	here := p.here
	can["examine "+here.Name] = p.contents
	if here.Shut {
		can["open "+here.Name] = func() string {
			here.Shut = false
			return "You pull the " + here.Name + " open. " + p.contents()
		}
	} else if here.Door {
		can["close "+here.Name] = func() string {
			here.Shut = true
			return "You shut the " + here.Name + "."
		}
	}
}

func (p *play) addNearby(can actions, t *thing, held []*thing) {
	if !p.here.Shut {
		can["examine "+t.Name] = t.describe
	}
	if !p.here.Shut && t.allows("take") && len(held) == 0 {
		can["take "+t.Name+" from "+p.here.Name] = func() string {
			t.At = inHand
			return "You take the " + t.Name + " from the " + p.here.Name + "."
		}
	}
	if t.allows("use") {
		can["use "+t.Name] = t.toggle
	}
	if t.allows("slice") && len(held) > 0 && held[0].Kind == blade {
		can["slice "+t.Name+" with "+held[0].Name] = func() string {
			t.gain(sliced)
			return "You cut the " + t.Name + " into slices."
		}
	}
}

func (p *play) addHeld(can actions, t *thing) {
	can["examine "+t.Name] = t.describe
	if !p.here.Shut && slices.Contains(t.Fits, p.here.Kind) {
		can["move "+t.Name+" to "+p.here.Name] = func() string {
			t.At = p.here.Name
			return "You leave the " + t.Name + " at the " + p.here.Name + "."
		}
	}
	for verb, how := range treatments {
		if how.Appliance == p.here.Kind && t.allows(verb) {
			can[verb+" "+t.Name+" with "+p.here.Name] = func() string {
				t.lose(how.Undoes)
				t.gain(how.State)
				return "The " + t.Name + " is now " + how.State + "."
			}
		}
	}
}

func (t *thing) toggle() string {
	if t.gain(used); t.is(switchedOn) {
		t.lose(switchedOn)
		return "You switch the " + t.Name + " off."
	}
	t.gain(switchedOn)
	return "You switch the " + t.Name + " on."
}

func (t *thing) describe() string {
	visible := slices.DeleteFunc(slices.Clone(t.States), func(state string) bool { return state == used })
	if len(visible) == 0 {
		return "The " + t.Name + " looks ordinary."
	}
	return "The " + t.Name + " is " + strings.Join(visible, " and ") + "."
}

func (p *play) look() string {
	if p.here != nil {
		return "You are at the " + p.here.Name + "."
	}
	names := make([]string, len(p.Places))
	for i, at := range p.Places {
		names[i] = at.Name
	}
	return "You stand in the middle of a room. Around you are: " + strings.Join(names, ", ") + "."
}

func (p *play) inventory() string { return "You hold " + p.list(inHand) + "." }

// contents describes the place where the agent is.
func (p *play) contents() string {
	switch {
	case p.here.Shut:
		return "It is shut."
	case p.here.Door:
		return "Inside it you find " + p.list(p.here.Name) + "."
	}
	return "On it you find " + p.list(p.here.Name) + "."
}

func (p *play) list(at string) string {
	var names []string
	for _, t := range p.thingsAt(at) {
		names = append(names, t.Name)
	}
	if len(names) == 0 {
		return "nothing"
	}
	return strings.Join(names, ", ")
}

func indefinite(noun string) string {
	if strings.ContainsAny(noun[:1], "aeiou") {
		return "an " + noun
	}
	return "a " + noun
}
