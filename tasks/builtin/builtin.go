// Package builtin is the suite that ships with the harness: generated from a seed, in the shape of the paper's protocol.
package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sourcegraph/conc/iter"

	"skillslate/tasks"
	"skillslate/tasks/builtin/code"
	"skillslate/tasks/builtin/data"
	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/library"
	"skillslate/tasks/builtin/office"
	"skillslate/tasks/builtin/ops"
	"skillslate/tasks/builtin/terminal"
	"skillslate/tasks/skill"
)

// The names of the suites. A mini one has the same worlds and procedures in the fewest words.
const (
	Name     = "builtin"
	MiniName = "builtin:mini"
	// Every split has new instances under the same house rules.
	RecurringName     = "builtin:recurring"
	MiniRecurringName = "builtin:mini-recurring"
	// There are further tasks, which no skill of their slates fits.
	AbstainName     = "builtin:abstain"
	MiniAbstainName = "builtin:mini-abstain"
)

// Named returns the options that a suite's name stands for, if it is one of this package's.
func Named(name string) (_ Options, known bool) {
	options, known := map[string]Options{
		Name: {}, MiniName: {Terse: true}, RecurringName: {Recurring: true}, MiniRecurringName: {Recurring: true, Terse: true},
		AbstainName: {Abstain: true}, MiniAbstainName: {Abstain: true, Terse: true},
	}[name]
	return options, known
}

// The splits, which share no oracle.
const (
	Eval       = "eval"
	Train      = "train"
	Validation = "validation"
)

var splits = [family.Splits]string{Eval, Train, Validation}

// CheckSplit fails for a name that is not a split's.
func CheckSplit(name string) error {
	if !slices.Contains(splits[:], name) {
		return fmt.Errorf("no split %q: use %s, %s or %s", name, Eval, Train, Validation)
	}
	return nil
}

type domain struct {
	name         string
	families     []*family.Family
	sizes        [family.Splits]int
	in385, in280 tasks.Share
	limits       tasks.Limits
}

// The limits are those of the benchmark that each domain stands in for.
var (
	codeLimits   = tasks.Limits{Turns: 30, Time: 850 * time.Second, MaxTokens: 4096, CallsPerTurn: 3, ResultChars: 8000}
	officeLimits = tasks.Limits{Turns: 30, Time: 600 * time.Second, MaxTokens: 8192, CallsPerTurn: 5, ResultChars: 16000}
)

// A terse task takes four turns of one line each, and a small model that has lost its way should not ramble for long.
const terseTurns, terseTokens = 12, 256

func fourTimes(n int) tasks.Share { return tasks.Share{Tasks: n, Repeats: 4} }

var domains = []domain{
	{"office", office.Families, [...]int{161, 0, 0}, tasks.Share{Tasks: 161, Repeats: 1}, fourTimes(14), officeLimits},
	{"data", data.Families, [...]int{8, 116, 48}, fourTimes(8), fourTimes(8), tasks.ShellLimits},
	{"ops", ops.Families, [...]int{30, 200, 80}, fourTimes(30), fourTimes(30), tasks.ShellLimits},
	{"code", code.Families, [...]int{10, 95, 40}, fourTimes(10), fourTimes(10), codeLimits},
	{"terminal", terminal.Families, [...]int{8, 80, 32}, fourTimes(8), fourTimes(8), tasks.ShellLimits},
}

// Options choose among the suites that can be generated.
type Options struct {
	Seed    uint64
	Split   string
	Terse   bool
	Library *skill.Library // for the relevant and irrelevant skills; generated if nil

	Recurring bool // every split has new instances for the same few skills, and no others unless there is a Library
	Abstain   bool // there are also tasks that no skill of their slates fits
}

// Generate makes a split of the suite.
func Generate(options Options) (*tasks.Suite, error) {
	if err := CheckSplit(options.Split); err != nil {
		return nil, err
	}
	split := slices.Index(splits[:], options.Split)
	if options.Recurring {
		return generateRecurring(options, split)
	}
	if options.Library == nil {
		options.Library = library.Generate(options.Seed, options.Terse)
	}
	suite := &tasks.Suite{Name: Name, Terse: options.Terse, Splits: true, Note: "Generated tasks in the shape of the paper's protocol; not the paper's benchmark."}
	if options.Terse {
		suite.Name = MiniName
	}
	for _, d := range domains {
		if d.sizes[split] == 0 {
			continue
		}
		benchmark, err := d.generate(options, split)
		if err != nil {
			return nil, err
		}
		suite.Benchmarks = append(suite.Benchmarks, benchmark)
	}
	if options.Abstain {
		return suite, addUnfit(suite, options, split)
	}
	return suite, nil
}

func (d domain) generate(options Options, split int) (tasks.Benchmark, error) {
	benchmark, err := d.benchmark(options, d.sizes[split], func(position int) (*tasks.Task, error) {
		// Families take turns, and each goes through the levels from its own start, so any prefix is a fair mix.
		turn, round := position%len(d.families), position/len(d.families)
		order := family.Order{
			ID:   fmt.Sprintf("%s-%02d", d.families[turn].Name, round+1),
			Seed: options.Seed, Split: split, Terse: options.Terse, Level: family.Levels[(turn+round)%len(family.Levels)],
		}
		if options.Split != Eval {
			order.ID = options.Split + "-" + order.ID
		}
		return d.families[turn].Task(order)
	})
	if options.Split == Eval {
		benchmark.In385, benchmark.In280 = d.in385, d.in280
	}
	return benchmark, err
}

// benchmark makes the domain's tasks side by side. Of their errors, which are mostly alike, it returns the first.
func (d domain) benchmark(options Options, size int, task func(position int) (*tasks.Task, error)) (tasks.Benchmark, error) {
	all, errs := make([]*tasks.Task, size), make([]error, size)
	iter.ForEachIdx(errs, func(i int, err *error) {
		if all[i], *err = task(i); *err == nil {
			*err = d.adopt(all[i], options)
		}
	})
	return tasks.Benchmark{Name: d.name, Tasks: all}, cmp.Or(errs...)
}

// adopt gives a family's task what its domain decides, and fills its slate from the library if there is one.
func (d domain) adopt(task *tasks.Task, options Options) error {
	if task.Benchmark, task.Limits = d.name, d.limits; options.Terse {
		task.Limits.Turns, task.Limits.MaxTokens = terseTurns, terseTokens
	}
	task.Slate.Key = tasks.ShuffleKey(options.Split == Train, d.name, task.ID)
	if options.Library == nil {
		return nil
	}
	return task.Slate.Fill(options.Library, task.Prompt)
}
