package household

import (
	"slices"
	"strings"
)

// A plan is a kind of room: all that it has, and how many of each.
type plan struct {
	name      string
	furniture []furniture
	wares     []ware
	lamp      *ware
}

type furniture struct {
	kind        string
	least, most int
	door        bool
}

// A ware is a kind of object. No two rooms have the same.
type ware struct {
	kind  string
	verbs []string // that work on it, beside examine
	fits  []string // the kinds of furniture that can hold it
}

// wares returns kinds that differ only in name. Each argument is a list of words.
func wares(kinds, verbs, fits string) (all []ware) {
	for kind := range strings.FieldsSeq(kinds) {
		all = append(all, ware{kind, strings.Fields("take " + verbs), strings.Fields(fits)})
	}
	return all
}

func lamp(kind, fits string) *ware { return &ware{kind, []string{"use"}, strings.Fields(fits)} }

var plans = []plan{
	{
		name: "kitchen",
		furniture: []furniture{
			{"cabinet", 5, 9, true}, {"coffeemachine", 1, 1, false}, {"countertop", 2, 3, false}, {"diningtable", 1, 1, false},
			{"drawer", 4, 8, true}, {"fridge", 1, 1, true}, {"garbagecan", 1, 1, false}, {"microwave", 1, 1, true},
			{"shelf", 2, 4, false}, {"sinkbasin", 1, 1, false}, {"stoveburner", 2, 4, false},
		},
		wares: slices.Concat(
			wares("apple potato tomato", "clean heat cool slice", "countertop diningtable fridge garbagecan microwave sinkbasin"),
			wares("egg", "clean heat cool", "countertop diningtable fridge garbagecan microwave sinkbasin"),
			wares("bread", "heat cool slice", "cabinet countertop diningtable fridge microwave"),
			wares("lettuce", "clean cool slice", "countertop diningtable fridge garbagecan sinkbasin"),
			wares("mug", "clean heat cool", "cabinet coffeemachine countertop diningtable microwave shelf sinkbasin"),
			wares("bowl cup plate", "clean heat cool", "cabinet countertop diningtable microwave shelf sinkbasin"),
			wares("pan pot", "clean cool", "cabinet countertop diningtable sinkbasin stoveburner"),
			wares("fork knife spatula spoon", "clean", "countertop diningtable drawer sinkbasin"),
			wares("saltshaker", "", "cabinet countertop diningtable drawer shelf"),
		),
	},
	{
		name: "bathroom",
		furniture: []furniture{
			{"bathtubbasin", 1, 1, false}, {"cabinet", 4, 8, true}, {"countertop", 1, 2, false}, {"drawer", 4, 8, true},
			{"garbagecan", 1, 1, false}, {"shelf", 2, 4, false}, {"sinkbasin", 1, 2, false}, {"toilet", 1, 1, false},
		},
		wares: slices.Concat(
			wares("cloth soapbar sponge", "clean", "bathtubbasin cabinet countertop drawer shelf sinkbasin"),
			wares("candle spraybottle toiletpaper", "", "cabinet countertop drawer garbagecan shelf toilet"),
		),
	},
	{
		name: "bedroom",
		furniture: []furniture{
			{"bed", 1, 1, false}, {"cabinet", 2, 5, true}, {"desk", 1, 2, false}, {"drawer", 5, 9, true}, {"dresser", 1, 1, false},
			{"garbagecan", 1, 1, false}, {"safe", 1, 1, true}, {"shelf", 4, 8, false}, {"sidetable", 1, 2, false},
		},
		wares: slices.Concat(
			wares("alarmclock", "", "desk dresser shelf sidetable"),
			wares("book laptop", "", "bed cabinet desk dresser shelf sidetable"),
			wares("cd cellphone creditcard", "", "cabinet desk drawer dresser safe shelf sidetable"),
			wares("pen pencil", "", "desk drawer dresser garbagecan shelf sidetable"),
		),
		lamp: lamp("desklamp", "desk dresser shelf sidetable"),
	},
	{
		name: "living room",
		furniture: []furniture{
			{"armchair", 1, 3, false}, {"cabinet", 3, 7, true}, {"coffeetable", 1, 2, false}, {"drawer", 4, 8, true},
			{"garbagecan", 1, 1, false}, {"shelf", 4, 8, false}, {"sidetable", 1, 3, false}, {"sofa", 1, 1, false},
		},
		wares: slices.Concat(
			wares("keychain remotecontrol watch", "", "armchair coffeetable drawer shelf sidetable sofa"),
			wares("newspaper tissuebox", "", "cabinet coffeetable drawer garbagecan sidetable sofa"),
			wares("statue vase", "", "cabinet coffeetable shelf sidetable"),
		),
		lamp: lamp("tablelamp", "coffeetable shelf sidetable"),
	},
}

// A treatment changes the object in hand, at an appliance.
type treatment struct{ Appliance, State, Undoes string }

// treatments are known by their verbs, which also name their task types.
var treatments = map[string]treatment{
	"clean": {"sinkbasin", "clean", ""},
	"heat":  {"microwave", "hot", "cold"},
	"cool":  {"fridge", "cold", "hot"},
}

// blade is the kind of object that slices.
const blade = "knife"
