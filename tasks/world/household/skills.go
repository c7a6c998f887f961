package household

import (
	"fmt"
	"strings"

	"skillslate/tasks/skill"
)

const basics = `Run one command at a time, and read its answer before the next.
- You can only act where you are, so go to a place first. If it is shut, open it before you take or leave anything.
- You can hold one object. Write names in full, with their numbers.
- A command that has no effect will have none the second time. Find the step that is missing.
- Look only where this house keeps the object, and in each place once:
`

// skill is the general one, which has the habits.
func (h habits) skill() *skill.Skill {
	var body strings.Builder
	body.WriteString(basics)
	for _, p := range plans {
		var kept []string
		for _, w := range p.stock() {
			kept = append(kept, w.kind+": "+strings.Join(h[w.kind], " or "))
		}
		fmt.Fprintf(&body, "  - In the %s, %s.\n", p.name, strings.Join(kept, "; "))
	}
	return skill.New("household-general", "How to act in a room, and where this house keeps each kind of object. For any household task.", body.String(), nil)
}

var placing = skill.New("household-place", "Fetch one object, or two of a kind, and put them in or on a piece of furniture.",
	`1. Find the object, and take it from where it lies.
2. Go to the first place of the kind that the task names. Open it if it is shut.
3. Run: move OBJECT to PLACE.

For two objects, make two trips, and bring both to the very same place. Go straight back for a second one that you have
seen; otherwise go on with the search where you left off.
`, nil)

// procedures has the skill of each task type.
var procedures = map[string]*skill.Skill{
	pick: placing, pickTwo: placing,
	look: skill.New("household-look", "Look at an object by the light of a lamp.",
		`1. Find the object, take it, and keep hold of it.
2. Go to the place where the lamp stands. The lamp is an object, so you cannot go to it by name, and it cannot be taken.
3. Run: use LAMP.

That completes the task. There is no need to examine the object.
`, nil),
	"clean": treating("clean", "Wash an object, and put it away clean.", "Leaving it in the sinkbasin does not wash it."),
	"heat":  treating("heat", "Warm an object, and put it away hot.", "The microwave can stay shut. A stoveburner or a coffeemachine heats nothing."),
	"cool":  treating("cool", "Chill an object, and put it away cold.", "The fridge can stay shut. An object that was kept in the fridge still has to be cooled."),
}

func treating(verb, description, caution string) *skill.Skill {
	return skill.New("household-"+verb, description, fmt.Sprintf(`1. Find the object, and take it.
2. Go to %[2]s 1 with the object in your hand, and run: %[1]s OBJECT with %[2]s 1.
3. Go to the place that the task names, open it if it is shut, and run: move OBJECT to PLACE.

%[3]s
`, verb, treatments[verb].Appliance, caution), nil)
}
