package builtin

import (
	"maps"
	"strings"
	"testing"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

func TestRecurringSplitsHaveNewInstancesOfTheSameSkills(t *testing.T) {
	for _, terse := range []bool{false, true} {
		skills, worlds := map[string]string{}, map[string]bool{}
		for _, split := range splits {
			for _, task := range generate(t, Options{Recurring: true, Terse: terse, Split: split}).Tasks() {
				oracle, world := task.Slate.Entries[0], task.Files.Digest()
				if text, seen := skills[oracle.ID]; seen && text != oracle.Text || worlds[world] {
					t.Errorf("%s has another skill, or a world that is not new", task.ID)
				}
				skills[oracle.ID], worlds[world] = oracle.Text, true
			}
		}
		if len(skills) != 6 || len(worlds) != 480 {
			t.Errorf("%d skills and %d tasks", len(skills), len(worlds))
		}
	}
}

func TestAHousesToolsDoNotTellItsRules(t *testing.T) {
	for _, f := range RecurringFamilies() {
		toolsOf, rules := map[string]string{}, map[string]bool{}
		for seed := range uint64(40) {
			house, err := f.House(seed, true)
			if err != nil {
				t.Fatal(err)
			}
			task, err := house.Task(family.Order{})
			if err != nil {
				t.Fatal(err)
			}
			maps.DeleteFunc(task.Files, func(name string, _ sandbox.File) bool { return !strings.HasPrefix(name, family.ToolsDir+"/") })
			stated := house.Skill.Description
			if tools, seen := toolsOf[stated]; seen && tools != task.Files.Digest() {
				t.Errorf("two houses of %q have different tools", stated)
			}
			toolsOf[stated], rules[house.Skill.Text] = task.Files.Digest(), true
		}
		if len(rules) <= len(toolsOf) {
			t.Errorf("%s: no two houses differ in their rules alone", f.Name)
		}
	}
}
