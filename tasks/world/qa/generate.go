package qa

import (
	"fmt"
	"slices"
	"strings"

	"skillslate/tasks"
	"skillslate/tasks/builtin/family"
	"skillslate/tasks/world"
)

// Name is the generated suite's.
const Name = "builtin:search"

// perKind is how many questions of each kind a split has, in the order of [world.Splits].
var perKind = []int{40, 32, 240}

// A form is a way to ask about an entry of a kind, or about one of two.
type form struct {
	kind, text string
	path       string // the relations that lead from the entry to the answer
	// Of two entries, it asks about the one that has the least or the most of a relation. Those facts are numbers of one length.
	least, most string
}

// forms never ask which of two names is right, since a guess would then pass half of the time.
var forms = map[string][]form{
	singleHop: {
		{kind: novel, text: "Who wrote the novel %s?", path: "author"},
		{kind: novel, text: "Who translated the novel %s?", path: "translator"},
		{kind: firm, text: "Who founded %s?", path: "founder"},
	},
	attribute: {
		{kind: person, text: "What was the occupation of %s?", path: "trade"},
		{kind: person, text: "In which year was %s born?", path: "born"},
		{kind: person, text: "In which town was %s born?", path: "birthplace"},
		{kind: town, text: "Which river runs through %s?", path: "river"},
		{kind: town, text: "In which year was %s chartered?", path: "chartered"},
	},
	multiHop: {
		{kind: novel, text: "In which town was the author of %s born?", path: "author birthplace"},
		{kind: novel, text: "What was the occupation of the translator of %s?", path: "translator trade"},
		{kind: firm, text: "Which river runs through the town where %s is based?", path: "seat river"},
		{kind: novel, text: "Which river runs through the birthplace of the author of %s?", path: "author birthplace river"},
		{kind: firm, text: "In which year was the birthplace of the founder of %s chartered?", path: "founder birthplace chartered"},
	},
	comparison: {
		{kind: novel, text: "Who wrote the earlier of the novels %s and %s?", path: "author", least: "published"},
		{kind: firm, text: "Who founded the older of the firms %s and %s?", path: "founder", least: "founded"},
		{kind: person, text: "In which town was the younger of %s and %s born?", path: "birthplace", most: "born"},
		{kind: town, text: "Which river runs through the larger of the towns %s and %s?", path: "river", most: "people"},
	},
}

// Generate makes a split, which has a corpus and names of its own.
func Generate(seed uint64, split string) (*tasks.Suite, error) {
	index, err := world.SplitIndex(split)
	if err != nil {
		return nil, err
	}
	a := newAlmanac(seed, index)
	corpus := newCorpus(a.passages)
	var all []*tasks.Task
	for _, kind := range []string{singleHop, attribute, multiHop, comparison} {
		var possible []question
		for _, f := range forms[kind] {
			possible = append(possible, a.questions(f)...)
		}
		for i, q := range family.Sample(a.random, perKind[index], possible) {
			q.benchmark, q.kind, q.id = kind, kind, fmt.Sprintf("%s-%s-%03d", split, kind, i+1)
			all = append(all, q.task(corpus))
		}
	}
	return world.Suite(Name, "Generated questions over a generated corpus; not a published benchmark.", all), nil
}

// questions has one for each entry of the form's kind, but for a comparison that decides nothing.
func (a *almanac) questions(f form) (all []question) {
	entries, by := a.byKind[f.kind], f.least+f.most
	for i, first := range entries {
		queries, answers := a.follow(first, f.path)
		if by == "" {
			all = append(all, question{text: fmt.Sprintf(f.text, first["name"]), queries: queries, answers: answers})
			continue
		}
		second := entries[(i+1)%len(entries)]
		_, others := a.follow(second, f.path)
		if first[by] == second[by] || slices.Equal(answers, others) {
			continue
		}
		if (second[by] < first[by]) == (f.least != "") {
			answers = others
		}
		all = append(all, question{text: fmt.Sprintf(f.text, first["name"], second["name"]), queries: []string{first["name"], second["name"]}, answers: answers})
	}
	return all
}

// follow returns the names along a path, and the ways to write the fact at its end.
func (a *almanac) follow(from entry, path string) (names, answers []string) {
	fact := from["name"]
	for relation := range strings.FieldsSeq(path) {
		names, fact = append(names, fact), a.byName[fact][relation]
	}
	if strings.HasSuffix(path, "river") {
		return names, []string{fact, "River " + fact, fact + " River"}
	}
	return names, []string{fact}
}
