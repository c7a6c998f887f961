package tasks

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"skillslate/results/record"
	"skillslate/tasks/skill"
)

// order returns the positions, before the shuffle, of the skills as they are shown.
func order(key string, draw int) string {
	slate := Slate{Key: key}
	for i := range 16 {
		slate.Entries = append(slate.Entries, Entry{Fault: strconv.Itoa(i)})
	}
	var positions []string
	for _, entry := range slate.Shuffled(draw) {
		positions = append(positions, entry.Fault)
	}
	return strings.Join(positions, ",")
}

func TestShuffleIsCPythons(t *testing.T) {
	if low, high := newTwister(0).next(), newTwister(1<<32).next(); low != 3626764237 || high != 485306839 {
		t.Errorf("first outputs %d and %d", low, high)
	}
	key := ShuffleKey(false, "claw", "T001zh_email_triage")
	if got := order(key, 0); got != "7,1,2,9,13,10,15,12,0,3,14,4,6,5,8,11" || got == order(key, 1) {
		t.Errorf("order %s", got)
	}
}

func library(size int) *skill.Library {
	var skills []*skill.Skill
	for i := range size {
		skills = append(skills, skill.New(fmt.Sprint("skill-", i), []string{"tax forms", "gardens", "music"}[min(i/6, 2)], "", nil))
	}
	return skill.NewLibrary(skills)
}

func TestFill(t *testing.T) {
	for _, size := range []int{12, 13, 60, 500} {
		own := []Entry{{Skill: skill.New("skill-0", "a name that the library has too", "", nil), Category: record.Oracle}}
		slate, again := Slate{Entries: own, Key: "k"}, Slate{Entries: own, Key: "k"}
		if err := slate.Fill(library(size), "Fill in my tax form"); err != nil {
			t.Fatal(size, err)
		}
		var ids []string
		for i, entry := range slate.Entries[1:] {
			ids = append(ids, entry.ID)
			if isNear := i < PerCategory; isNear != (entry.Description == "tax forms") || isNear != (entry.Category == record.Relevant) {
				t.Errorf("%d skills: %s is %s", size, entry.Description, entry.Category)
			}
		}
		err := again.Fill(library(size), "Fill in my tax form")
		first, _ := slate.Digest()
		second, _ := again.Digest()
		if slices.Sort(ids); err != nil || first != second || len(slices.Compact(ids)) != 2*PerCategory || slices.Contains(ids, "skill-0") {
			t.Errorf("%d skills: %v, %v", size, ids, err)
		}
	}
	if err := new(Slate).Fill(library(10), "tax"); err != nil {
		t.Errorf("ten skills: %v", err)
	}
	if err := new(Slate).Fill(library(9), "tax"); err == nil || !strings.Contains(err.Error(), "needs 10") {
		t.Errorf("nine skills: %v", err)
	}
}
