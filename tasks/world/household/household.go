// Package household generates a text world with the six task types and the commands of ALFWorld. Its rooms, goals and
// sentences are its own, so its scores are not ALFWorld's.
package household

import (
	"fmt"
	"slices"
	"strings"

	"skillslate/tasks"
	"skillslate/tasks/builtin/family"
	"skillslate/tasks/skill"
	"skillslate/tasks/world"
)

// Name is the suite's.
const Name = "builtin:household"

var game = world.Game{
	Family: "household", Commands: 50,
	Verbs: strings.Fields("go open close take move examine use clean heat cool slice look inventory"),
	Manual: `You are also in a room, where you act by running these shell commands. Names have a number, as in: take mug 2 from shelf 1.
go to PLACE | open PLACE | close PLACE | take OBJECT from PLACE | move OBJECT to PLACE | use OBJECT | examine PLACE or OBJECT
clean OBJECT with PLACE | heat OBJECT with PLACE | cool OBJECT with PLACE | slice OBJECT with OBJECT | look | inventory
You have 50 of them, and one that fails counts too.`,
}

// The task types, each of which is a benchmark.
const pick, look, pickTwo = "pick", "look", "pick-two"

var taskTypes = []string{pick, look, "clean", "heat", "cool", pickTwo}

// perType is how many tasks of each type a split has, in the order of [world.Splits].
var perType = []int{24, 24, 200}

// Generate makes a split. The seed decides the house's habits, and so the skills, which are the same in every split.
func Generate(seed uint64, split string) (*tasks.Suite, error) {
	index, err := world.SplitIndex(split)
	if err != nil {
		return nil, err
	}
	usual := drawHabits(family.NewRand(seed, "household/habits"))
	general := usual.skill()
	var all []*tasks.Task
	for _, taskType := range taskTypes {
		chores := deal(family.Shuffled(family.NewRand(seed, "household/"+taskType), usual.chores(taskType)), index)
		for i := range perType[index] {
			id := fmt.Sprintf("%s-%s-%03d", split, taskType, i+1)
			r := usual.furnish(family.NewRand(seed, "household/"+id), chores[i%len(chores)])
			all = append(all, game.Task(world.Instance{
				Benchmark: taskType, ID: id, Prompt: r.enter().look() + "\n\nYour task: " + r.Goal.String() + ".",
				World: r, Moves: solve(r, usual), Skills: []*skill.Skill{procedures[taskType], general},
			}))
		}
	}
	return world.Suite(Name, "Generated rooms with ALFWorld's task types and commands; not ALFWorld.", all), nil
}

// A chore is a goal, and the room that it is for.
type chore struct {
	goal
	plan *plan
}

// deal gives a fifth of the chores to evaluation, a fifth to validation and the rest to training, so that no two share a goal.
func deal(chores []chore, split int) (dealt []chore) {
	for i, c := range chores {
		if min(i%5, len(world.Splits)-1) == split {
			dealt = append(dealt, c)
		}
	}
	return dealt
}

// habits are the two kinds of furniture that the house keeps each kind of object in.
type habits map[string][]string

func drawHabits(random *family.Rand) habits {
	usual := habits{}
	for _, p := range plans {
		for _, w := range p.stock() {
			usual[w.kind] = family.Sample(random, 2, w.fits)
		}
	}
	return usual
}

func (p plan) stock() []ware {
	if p.lamp == nil {
		return p.wares
	}
	return append(slices.Clone(p.wares), *p.lamp)
}

// chores lists all of a type. No target is where its object is kept, so no goal holds from the start.
func (h habits) chores(taskType string) (all []chore) {
	for i := range plans {
		for _, w := range plans[i].wares {
			for _, g := range h.goals(taskType, w, plans[i].lamp) {
				all = append(all, chore{g, &plans[i]})
			}
		}
	}
	return all
}

func (h habits) goals(taskType string, w ware, lamp *ware) (all []goal) {
	g := goal{Kind: w.kind, Count: 1}
	switch {
	case taskType == look && lamp != nil:
		g.Lamp = lamp.kind
		return []goal{g}
	case taskType == pickTwo:
		g.Count = 2
	case slices.Contains(w.verbs, taskType):
		g.State = treatments[taskType].State
	case taskType != pick:
		return nil
	}
	for _, g.Target = range w.fits {
		if !slices.Contains(h[w.kind], g.Target) {
			all = append(all, g)
		}
	}
	return all
}

// furnish draws a room that has what a chore needs, among other things, each in one of its usual places.
func (h habits) furnish(random *family.Rand, c chore) *room {
	r := &room{Goal: c.goal}
	names := map[string][]string{}
	for _, f := range c.plan.furniture {
		for n := range random.Between(f.least, f.most) {
			name := fmt.Sprint(f.kind, " ", n+1)
			r.Places, names[f.kind] = append(r.Places, place{Name: name, Kind: f.kind, Door: f.door, Shut: f.door}), append(names[f.kind], name)
		}
	}
	for _, w := range c.plan.stock() {
		count := random.Between(0, 3)
		if w.kind == c.Kind {
			count = c.Count + random.IntN(2)
		} else if !slices.Contains(w.verbs, "take") {
			count = 1
		}
		for n := range count {
			at := family.Pick(random, names[family.Pick(random, h[w.kind]...)]...)
			r.Things = append(r.Things, thing{Name: fmt.Sprint(w.kind, " ", n+1), Kind: w.kind, At: at, Verbs: w.verbs, Fits: w.fits})
		}
	}
	return r
}
