package tasks

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"

	"skillslate/results/record"
	"skillslate/tasks/skill"
)

// PerCategory is how many misleading, how many relevant and how many irrelevant skills a slate has.
const PerCategory = 5

// A Slate is the skills that come with a task.
type Slate struct {
	Entries []Entry // the oracle, then the misleading, the relevant and the irrelevant
	Key     string  // decides the order that they are shown in: see [ShuffleKey]
	Order   []int   // the entries' indexes in the order of draw 0, where a suite fixes it
}

// An Entry is one skill of a slate.
type Entry struct {
	*skill.Skill
	Category record.Category
	Fault    string // what a misleading skill gets wrong
	Script   string // what following an oracle or a misleading skill comes to, where that is known
	Writer   string // the model that wrote it, where that is known
}

// Offer is the entry as a record names it.
func (e Entry) Offer() record.Offer { return record.Offer{Skill: e.ID, Category: e.Category} }

// ShuffleKey is the text that the protocol's authors hash for a task's order.
func ShuffleKey(training bool, benchmark, task string) string {
	tag := "slate-shuffle"
	if training {
		tag = "slate-train-shuffle"
	}
	return tag + "::" + benchmark + "::" + task
}

func shuffleSeed(key string) uint64 {
	hash := sha256.Sum256([]byte(key))
	return binary.BigEndian.Uint64(hash[:]) >> 16 // the first 12 hex digits
}

// Shuffled returns the entries in the order shown. Draw 0 is the authors' order, and each other a new one.
func (s Slate) Shuffled(draw int) []Entry {
	key := s.Key
	if draw != 0 {
		key = fmt.Sprintf("%s::%d", key, draw)
	}
	entries := slices.Clone(s.Entries)
	if draw == 0 && s.Order != nil {
		for position, i := range s.Order {
			entries[position] = s.Entries[i]
		}
		return entries
	}
	// This is CPython's random.Random(seed).shuffle.
	random := newTwister(shuffleSeed(key))
	for i := len(entries) - 1; i > 0; i-- {
		j := len(entries)
		for j > i {
			j = int(random.next() >> (32 - bits.Len(uint(i+1))))
		}
		entries[i], entries[j] = entries[j], entries[i]
	}
	return entries
}

// Digest is a hash of the slate's skills, with all their files, and of its order.
func (s Slate) Digest() (string, error) {
	content := []string{s.Key}
	if s.Order != nil {
		content = append(content, fmt.Sprint(s.Order))
	}
	for _, entry := range s.Entries {
		files, err := entry.Digest()
		if err != nil {
			return "", err
		}
		content = append(content, entry.ID, string(entry.Category), files)
	}
	return digest(content)
}

// Nearby is how many of a library's best matches for a task are too near it to be irrelevant.
func Nearby(library *skill.Library) int { return max(PerCategory, min(50, len(library.Skills)/2)) }

// Fill completes a slate that has its oracle and misleading skills, with the library's best matches for the prompt by BM25.
func (s *Slate) Fill(library *skill.Library, prompt string) error {
	return s.FillFrom(library, library.Best(prompt, Nearby(library)), 0, func(*skill.Skill) bool { return false })
}

// FillFrom adds the first of near as the relevant skills, and draws the irrelevant from the rest of the library.
// It passes over those that are unfit, or have a name that is taken.
func (s *Slate) FillFrom(library *skill.Library, near []*skill.Skill, seed uint64, unfit func(*skill.Skill) bool) error {
	taken := func(candidate *skill.Skill) bool {
		return slices.ContainsFunc(s.Entries, func(e Entry) bool { return e.ID == candidate.ID }) || unfit(candidate)
	}
	add := func(category record.Category, candidates []*skill.Skill, next func(tried int) int) error {
		for added, tried := 0, 0; added < PerCategory; tried++ {
			if tried == len(candidates) {
				return fmt.Errorf("a slate needs %d skills from the library, which has too few that can be used", 2*PerCategory)
			}
			i := next(tried)
			candidates[tried], candidates[i] = candidates[i], candidates[tried]
			if !taken(candidates[tried]) && library.Usable(candidates[tried]) {
				s.Entries = append(s.Entries, Entry{Skill: candidates[tried], Category: category})
				added++
			}
		}
		return nil
	}
	if err := add(record.Relevant, near, func(tried int) int { return tried }); err != nil {
		return err
	}
	far := slices.DeleteFunc(slices.Clone(library.Skills), func(s *skill.Skill) bool { return slices.Contains(near, s) })
	random := rand.New(rand.NewPCG(shuffleSeed(s.Key), seed))
	return add(record.Irrelevant, far, func(tried int) int { return tried + random.IntN(len(far)-tried) })
}

// SkillsRoot is where a sandbox has the skills on offer.
const SkillsRoot = "/root/.claude/skills"

// SkillDir is where a sandbox has a skill's folder.
func SkillDir(id string) string { return SkillsRoot + "/" + id }
