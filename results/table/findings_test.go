package table

import (
	"strings"
	"testing"

	"skillslate/results/score"
)

func TestTheGateNamesWhatToEvolve(t *testing.T) {
	thief := []score.Confusion{{Chosen: "thief"}}
	for want, test := range map[string]score.SkillTest{
		"body --skill tax":              {Skill: "tax", Suspects: []score.SkillChange{{Skill: "tax", Edit: score.BodyEdited}}},
		"description --skill 'new one'": {Skill: "tax", Instead: thief, Suspects: []score.SkillChange{{Skill: "new one", Edit: score.SkillAdded}}},
		"description --skill a":         {Skill: "a or b", Instead: thief},
		"description --skill thief":     {Skill: score.NoSkill, Instead: thief},
		"":                              {Skill: "tax"},
	} {
		if got := strings.TrimPrefix(repairCommand(test), "harness evolve "); got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}
