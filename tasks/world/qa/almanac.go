package qa

import (
	"strconv"
	"strings"

	"skillslate/tasks/builtin/family"
	"skillslate/tasks/world"
)

// An entry is the facts about one made-up thing, by relation. A fact may be another entry's name.
type entry map[string]string

// An almanac is all that one split's questions are about.
type almanac struct {
	random   *family.Rand
	words    []string // not yet used
	byKind   map[string][]entry
	byName   map[string]entry
	passages []string
}

// The kinds of entry.
const town, person, novel, firm = "town", "person", "novel", "firm"

// wordings have a second year, place or person beside the one that a question asks for.
var wordings = map[string][]string{
	town: {
		"{name} is a town of {people} people on the River {river}. It was granted its charter in {chartered}, and rebuilt after a fire in {later}.",
		"Rebuilt in {later} after a flood of the River {river}, on which it stands, {name} has held a charter since {chartered}. It is home to {people} people.",
	},
	person: {
		"{name} ({born} to {later}) was a native of {birthplace}, worked as a {trade}, and retired to {elsewhere}.",
		"{name} died at {elsewhere} in {later}, after a working life as a {trade} that began in the place of their birth, {birthplace}. They were born in {born}.",
	},
	novel: {
		"{name} is a novel by {author}. It first appeared in {published}, and was put into French by {translator} in {later}.",
		"A French version of {name}, made by {translator}, came out in {later}. The original, by {author}, dates from {published}.",
	},
	firm: {
		"{name} was set up by {founder} in {founded}, and has its head office in {seat}. {successor} took it over in {later}.",
		"Led by {successor} from {later}, {name} is run from {seat}. It was started in {founded} by {founder}.",
	},
}

var (
	trades = strings.Fields(`baker beekeeper bookbinder botanist brewer carpenter cartographer chemist clockmaker
		cooper draper ferryman geologist glazier jeweller locksmith midwife miller painter potter printer saddler surgeon surveyor tailor weaver`)
	motifs     = strings.Fields("Bells Bridge Exile Garden Harvest Heir Lantern Mirror Orchard Road Tide Winter")
	industries = strings.Fields("Brickworks Cable Dyeworks Foundry Glass Paper Shipping Textiles")
)

// coin returns the made-up words that are a split's own, so that no name is in two splits.
func coin(seed uint64, split int) []string {
	var words []string
	for start := range strings.FieldsSeq("Bal Bren Cor Dav Dro Fen Gal Hal Jor Kel Lum Mar Nor Pel Quil Ros Sar Tor Ul Vel Wyn Yar Zan") {
		for middle := range strings.FieldsSeq("a e i o u ae io") {
			for end := range strings.FieldsSeq("beck dor fax garth lin mund nick rith sk thorn vane wick") {
				words = append(words, start+middle+end)
			}
		}
	}
	share := len(words) / len(world.Splits)
	return family.Shuffled(family.NewRand(seed, "search/words"), words)[split*share:][:share]
}

func newAlmanac(seed uint64, split int) *almanac {
	a := &almanac{random: family.NewRand(seed, "search/"+world.Splits[split]), words: coin(seed, split), byKind: map[string][]entry{}, byName: map[string]entry{}}
	rivers, givenNames := a.take(30), a.take(30)
	for _, name := range a.take(60) {
		a.add(town, name, "chartered", 1100, entry{"river": family.Pick(a.random, rivers...), "people": strconv.Itoa(a.random.Between(10_000, 99_999))})
	}
	for _, surname := range a.take(50) {
		for _, given := range family.Sample(a.random, 3, givenNames) {
			towns := a.some(town, 2)
			a.add(person, given+" "+surname, "born", 1700, entry{"birthplace": towns[0], "elsewhere": towns[1], "trade": family.Pick(a.random, trades...)})
		}
	}
	for _, name := range a.take(100) {
		people := a.some(person, 2)
		a.add(novel, "The "+family.Pick(a.random, motifs...)+" of "+name, "published", 1750, entry{"author": people[0], "translator": people[1]})
	}
	for _, name := range a.take(60) {
		people := a.some(person, 2)
		a.add(firm, name+" "+family.Pick(a.random, industries...), "founded", 1750, entry{"founder": people[0], "successor": people[1], "seat": a.some(town, 1)[0]})
	}
	return a
}

func (a *almanac) take(n int) (words []string) {
	words, a.words = a.words[:n], a.words[n:]
	return words
}

// some returns the names of n entries of a kind.
func (a *almanac) some(kind string, n int) (names []string) {
	for _, e := range family.Sample(a.random, n, a.byKind[kind]) {
		names = append(names, e["name"])
	}
	return names
}

// add completes an entry with its name, the year in which it began and a later one, and writes its passage.
func (a *almanac) add(kind, name, began string, earliest int, e entry) {
	year := earliest + a.random.IntN(150)
	e["name"], e[began], e["later"] = name, strconv.Itoa(year), strconv.Itoa(year+a.random.Between(30, 80))
	var blanks []string
	for relation, fact := range e {
		blanks = append(blanks, "{"+relation+"}", fact)
	}
	a.byKind[kind], a.byName[name] = append(a.byKind[kind], e), e
	a.passages = append(a.passages, name+"\n"+strings.NewReplacer(blanks...).Replace(family.Pick(a.random, wordings[kind]...)))
}
