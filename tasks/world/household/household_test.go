package household

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"skillslate/tasks"
	"skillslate/tasks/builtin"
	"skillslate/tasks/builtin/family"
	"skillslate/tasks/world"
	"skillslate/tasks/world/worldtest"
)

func taskOf(r *room) *tasks.Task { return game.Task(world.Instance{World: r}) }

func kitchen(g goal) *room {
	food, utensil := []string{"take", "clean", "heat", "cool", "slice"}, []string{"take", "clean"}
	fits := []string{"cabinet", "fridge", "sinkbasin"}
	return &room{
		Goal: g,
		Places: []place{
			{"cabinet 1", "cabinet", true, true}, {"cabinet 2", "cabinet", true, true}, {"fridge 1", "fridge", true, true},
			{"microwave 1", "microwave", true, true}, {"shelf 1", "shelf", false, false}, {"sinkbasin 1", "sinkbasin", false, false},
		},
		Things: []thing{
			{Name: "apple 1", Kind: "apple", At: "fridge 1", Verbs: food, Fits: fits}, {Name: "apple 2", Kind: "apple", At: "sinkbasin 1", Verbs: food, Fits: fits},
			{Name: "knife 1", Kind: "knife", At: "shelf 1", Verbs: utensil, Fits: fits}, {Name: "desklamp 1", Kind: "desklamp", At: "shelf 1", Verbs: []string{"use"}},
		},
	}
}

func TestCommandsHaveTheirPreconditionsAndEffects(t *testing.T) {
	const transcript = `look -> You stand in the middle of a room. Around you are: cabinet 1, cabinet 2, fridge 1, microwave 1, shelf 1, sinkbasin 1.
		take knife 1 from shelf 1
		open fridge 1
		Go  to Fridge 1 -> You walk to the fridge 1. It is shut.
		take apple 1 from fridge 1
		examine apple 1
		close fridge 1
		open fridge 1 -> You pull the fridge 1 open. Inside it you find apple 1.
		open fridge 1
		cool apple 1 with fridge 1
		take apple 1 from fridge 1 -> You take the apple 1 from the fridge 1.
		examine apple 1 -> The apple 1 looks ordinary.
		close fridge 1 -> You shut the fridge 1.
		move apple 1 to fridge 1
		heat apple 1 with fridge 1
		cool apple 1 with fridge 1 -> The apple 1 is now cold.
		heat apple 1 with microwave 1
		go to microwave 1 -> You walk to the microwave 1. It is shut.
		heat apple 1 with microwave 1 -> The apple 1 is now hot.
		go to shelf 1 -> You walk to the shelf 1. On it you find knife 1, desklamp 1.
		take knife 1 from shelf 1
		move apple 1 to shelf 1
		open shelf 1
		use desklamp 1 -> You switch the desklamp 1 on.
		examine desklamp 1 -> The desklamp 1 is on.
		use desklamp 1 -> You switch the desklamp 1 off.
		go to sinkbasin 1 -> You walk to the sinkbasin 1. On it you find apple 2.
		use desklamp 1
		slice apple 2 with apple 1
		clean apple 1 with sinkbasin 1 -> The apple 1 is now clean.
		inventory -> You hold apple 1.
		move apple 1 to sinkbasin 1 -> You leave the apple 1 at the sinkbasin 1.
		go to shelf 1 -> You walk to the shelf 1. On it you find knife 1, desklamp 1.
		take desklamp 1 from shelf 1
		take knife 1 from shelf 1 -> You take the knife 1 from the shelf 1.
		go to microwave 1 -> You walk to the microwave 1. It is shut.
		heat knife 1 with microwave 1
		go to sinkbasin 1 -> You walk to the sinkbasin 1. On it you find apple 1, apple 2.
		slice apple 1 with knife 1 -> You cut the apple 1 into slices.
		examine apple 1 -> The apple 1 is hot and clean and sliced.
		look -> You are at the sinkbasin 1.`
	playing := worldtest.Twins(t, taskOf(kitchen(goal{Kind: "knife", Target: "cabinet", Count: 1})))
	for line := range strings.SplitSeq(transcript, "\n") {
		command, want, works := strings.Cut(line, " -> ")
		if !works {
			want = noEffect
		}
		if got := playing.Say(command); got != want {
			t.Fatalf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestGoals(t *testing.T) {
	const (
		fetch    = "go to sinkbasin 1;take apple 2 from sinkbasin 1;"
		fetchOne = "go to fridge 1;open fridge 1;take apple 1 from fridge 1;"
		store    = "go to cabinet 1;open cabinet 1;move apple 2 to cabinet 1;"
		heat     = "go to microwave 1;heat apple 2 with microwave 1;"
		light    = "go to shelf 1;use desklamp 1;"
	)
	apples := func(state string, count int) goal {
		return goal{Kind: "apple", State: state, Target: "cabinet", Count: count}
	}
	lit := goal{Kind: "apple", Lamp: "desklamp", Count: 1}
	for _, c := range []struct {
		name     string
		goal     goal
		commands string
		won      bool
	}{
		{"heated", apples("hot", 1), fetch + heat + store, true},
		{"heated, and cooled again", apples("hot", 1), fetch + heat + "go to fridge 1;cool apple 2 with fridge 1;" + store, false},
		{"only kept in the sink", apples("clean", 1), fetch + store, false},
		{"only kept in the fridge", apples("cold", 1), fetchOne + "go to cabinet 1;open cabinet 1;move apple 1 to cabinet 1", false},
		{"two together", apples("", 2), fetch + store + fetchOne + "go to cabinet 1;move apple 1 to cabinet 1", true},
		{"two apart", apples("", 2), fetch + store + fetchOne + "go to cabinet 2;open cabinet 2;move apple 1 to cabinet 2", false},
		{"the same one twice", apples("", 2), fetch + store + "take apple 2 from cabinet 1;" + store, false},
		{"done, and not to be undone", apples("", 1), fetch + store + "take apple 2 from cabinet 1", true},
		{"at the last command", apples("", 1), strings.Repeat("look;", 45) + fetch + store, true},
		{"a command too late", apples("", 1), strings.Repeat("nonsense;", 46) + fetch + store, false},
		{"the lamp first", lit, light + fetch + "go to shelf 1", true},
		{"away from the lamp", lit, light + fetch, false},
		{"the wrong thing", lit, light + "take knife 1 from shelf 1", false},
	} {
		playing := worldtest.Twins(t, taskOf(kitchen(c.goal)))
		for command := range strings.SplitSeq(c.commands, ";") {
			playing.Say(command)
		}
		if playing.Won() != c.won {
			t.Errorf("%s: won is %v", c.name, !c.won)
		}
	}
}

func TestSolutionsPass(t *testing.T) {
	for seed, split := range slices.Concat(world.Splits, slices.Repeat([]string{builtin.Eval}, 10)) {
		for _, task := range worldtest.Tasks(t, Generate, uint64(seed), split) {
			playing := worldtest.Host(t, task)
			for _, move := range world.Moves(task) {
				if playing.Won() {
					t.Fatalf("seed %d, %s: it is done before %s", seed, task.ID, move)
				}
				playing.Say(move)
			}
			if !playing.Won() {
				t.Fatalf("seed %d, %s: it is not done by %q", seed, task.ID, task.Solution)
			}
		}
	}
}

func TestShortcutsFail(t *testing.T) {
	for _, task := range worldtest.Tasks(t, Generate, 0, builtin.Eval) {
		moves := world.Moves(task)
		for _, verb := range []string{"go ", "take ", "move ", "use ", "clean ", "heat ", "cool "} {
			short := slices.DeleteFunc(slices.Clone(moves), func(move string) bool { return strings.HasPrefix(move, verb) })
			if len(short) < len(moves) && worldtest.Wins(t, task, short...) {
				t.Errorf("%s passes with no %s", task.ID, verb)
			}
		}
	}
}

func TestTheSolverNamesOnlyWhatItHasSeen(t *testing.T) {
	for _, task := range worldtest.Tasks(t, Generate, 0, builtin.Eval) {
		playing, seen := worldtest.Host(t, task), ""
		for _, move := range world.Moves(task) {
			if words := strings.Fields(move); (words[0] == "take" || words[0] == "use") && !strings.Contains(seen, words[1]+" "+words[2]) {
				t.Errorf("%s: %s after only %q", task.ID, move, seen)
			}
			said := playing.Say(move)
			if seen += said; said == noEffect {
				t.Errorf("%s: %s has no effect", task.ID, move)
			}
		}
	}
}

func TestSplitsShareNoGoal(t *testing.T) {
	owners := map[string]string{}
	for _, split := range world.Splits {
		for _, task := range worldtest.Tasks(t, Generate, 0, split) {
			_, goal, _ := strings.Cut(task.Prompt, "Your task: ")
			if owner, taken := owners[goal]; taken && owner != split {
				t.Errorf("%s and %s both have %q", owner, split, goal)
			}
			owners[goal] = split
		}
	}
}

func TestAnExportAgreesOnAnyWalk(t *testing.T) {
	usual := drawHabits(family.NewRand(0, "habits"))
	rapid.Check(t, func(t *rapid.T) {
		c := rapid.SampledFrom(usual.chores(rapid.SampledFrom(taskTypes).Draw(t, "type"))).Draw(t, "chore")
		r := usual.furnish(family.NewRand(rapid.Uint64().Draw(t, "seed"), "room"), c)
		playing, guide, moves := worldtest.Twins(t, taskOf(r)), r.enter(), solve(r, usual)
		for _, command := range moves[:rapid.IntRange(0, len(moves)).Draw(t, "solved")] {
			playing.Say(command)
			guide.Act(command)
		}
		var once []string // possible at some time, and so often not any more
		for range 6 {
			now := slices.Sorted(maps.Keys(guide.actions()))
			once = append(once, now...)
			command := rapid.OneOf(rapid.SampledFrom(now), rapid.SampledFrom(once), rapid.SampledFrom(moves)).Draw(t, "command")
			playing.Say(command)
			guide.Act(command)
		}
		playing.Won()
	})
}
