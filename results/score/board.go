package score

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"skillslate/results/record"
	"skillslate/results/stats"
)

// A Board is a leaderboard. Rates run from 0 to 1. Errors are in none of them, unless it is as published,
// and one with nothing behind it is nil.
type Board struct {
	Suite       string   `json:"suite"`
	Protocol    string   `json:"protocol"`
	Fingerprint string   `json:"fingerprint,omitempty"`  // of the suite, slates and protocol
	Partial     bool     `json:"partial"`                // only some of the protocol's shards
	AsPublished bool     `json:"as_published,omitempty"` // errors count as failures
	Title       string   `json:"title"`
	Benchmarks  []string `json:"benchmarks"`
	Rows        []Row    `json:"rows"`
	Notes       []string `json:"notes"`

	MissingShards []string     `json:"missing_shards,omitempty"` // that any row lacks
	Confusions    []Confusions `json:"confusions,omitempty"`     // of a team's own cases
}

// Success is the share of graded trials that passed.
type Success struct {
	Trials   int             `json:"trials"` // with errors
	Errors   int             `json:"errors"`
	Success  *float64        `json:"success"`
	Interval *stats.Interval `json:"interval"`
}

// A Row is one policy under one condition.
type Row struct {
	Policy    string `json:"policy"`
	Condition string `json:"condition"`
	Source    string `json:"source,omitempty"` // [FromPaper], if it was not run here
	Success
	MissingShards []record.Shard `json:"-"`
	Missing       int            `json:"missing"`    // trials not yet run
	Incomplete    bool           `json:"incomplete"` // errors or missing trials are left out of its rates

	OracleExposure     *float64 `json:"oracle_exposure"`
	MisleadingExposure *float64 `json:"misleading_exposure"`
	CleanSingleOracle  *float64 `json:"clean_single_oracle"`
	ReadsPerTrial      *float64 `json:"reads_per_trial"`
	PassAt4            *float64 `json:"pass_at_4,omitempty"` // where every task has four trials
	RouterTop1         *float64 `json:"router_top1,omitempty"`
	NothingFits        int      `json:"nothing_fits,omitempty"`   // graded trials whose slate had no oracle
	NeedlessReads      *float64 `json:"needless_reads,omitempty"` // the share of those that read a skill

	Stops  map[record.Stop]int `json:"stops"`   // graded trials, by how they ended
	CutOff int                 `json:"cut_off"` // graded trials in which a reply reached its limit of tokens

	// Means per trial.
	Turns            *float64 `json:"turns"`
	PromptTokens     *float64 `json:"prompt_tokens"`
	CompletionTokens *float64 `json:"completion_tokens"`
	SkillTokens      *float64 `json:"skill_tokens"`
	PreloadTokens    *float64 `json:"preload_tokens"`
	Cost             *float64 `json:"cost,omitempty"` // in dollars, where a price was given

	PromptPerTurn *float64 `json:"prompt_tokens_per_turn,omitempty"`

	Benchmarks map[string]Success `json:"benchmarks"`
}

// Incomplete reports whether a resume has anything to run.
func (b Board) Incomplete() bool {
	return slices.ContainsFunc(b.Rows, func(r Row) bool { return r.Errors+r.Missing > 0 })
}

// Board computes the leaderboard.
func (t *Tally) Board() Board {
	board := Board{Suite: t.run.Suite, Protocol: t.run.Protocol, AsPublished: t.run.Settings.AsPublished, Notes: []string{}}
	board.Fingerprint = t.run.Fingerprint()
	board.Title = t.title() + ", fingerprint " + board.Fingerprint
	for _, task := range t.run.Tasks {
		if !slices.Contains(board.Benchmarks, task.Benchmark) {
			board.Benchmarks = append(board.Benchmarks, task.Benchmark)
		}
	}
	if t.run.Note != "" {
		board.Notes = append(board.Notes, t.run.Note)
	}
	board.Partial = t.partial()
	board.Rows = iter.Map(t.series, func(s **series) Row { return t.row(*s, board.Benchmarks) })
	board.MissingShards = missingFromAny(board.Rows)
	for _, row := range board.Rows {
		board.Notes = append(board.Notes, row.notes(board.AsPublished)...)
	}
	board.Notes = append(append(board.Notes, t.setupNotes()...), shardNotes(board.Rows)...)
	return board
}

// setupNotes tells of what sets rows apart, though it is in neither their names nor the fingerprint.
func (t *Tally) setupNotes() (notes []string) {
	first := t.series[0].source
	for _, s := range t.series {
		var other []string
		if s.source.Run.Settings.Prompt != first.Run.Settings.Prompt {
			other = append(other, "prompt")
		}
		if s.source.Run.Settings.Sandbox != first.Run.Settings.Sandbox {
			other = append(other, "sandbox")
		}
		if other != nil {
			notes = append(notes, fmt.Sprintf("%s under %s had another %s than the first row.", s.policy, s.condition, strings.Join(other, " and ")))
		}
	}
	return notes
}

// notes tells what a row's rates leave out, and what may have held them down besides the model.
func (r Row) notes(asPublished bool) (notes []string) {
	if asPublished && r.Errors > 0 {
		notes = append(notes, fmt.Sprintf("%s under %s has %d errors, which are scored 0.", r.Policy, r.Condition, r.Errors))
	}
	if asPublished && r.Incomplete {
		notes = append(notes, fmt.Sprintf("Incomplete: %s under %s has %d trials not run, which are not in its rates.", r.Policy, r.Condition, r.Missing))
	} else if r.Incomplete {
		notes = append(notes, fmt.Sprintf("Incomplete: %s under %s has %d errors and %d trials not run. Neither is in its rates.",
			r.Policy, r.Condition, r.Errors, r.Missing))
	}
	var limits []string
	for what, trials := range map[string]int{
		"overflowed the context": r.Stops[record.ContextOverflow], "ran out of time": r.Stops[record.TimeLimit], "had a reply cut off at --max-tokens": r.CutOff,
	} {
		if trials > 0 {
			limits = append(limits, fmt.Sprintf("%d %s", trials, what))
		}
	}
	if slices.Sort(limits); limits != nil {
		notes = append(notes, fmt.Sprintf("Of the trials of %s under %s, %s.", r.Policy, r.Condition, strings.Join(limits, ", and ")))
	}
	return notes
}

func (t *Tally) partial() bool { return slices.Contains(t.present, false) }

func (t *Tally) title() string {
	subject := fmt.Sprintf("protocol %s on %s", t.run.Protocol, t.run.Suite)
	if t.run.Library.HasCases() {
		subject = "the cases of " + t.run.Suite
	}
	title := strings.ToUpper(subject[:1]) + subject[1:]
	if t.partial() {
		var shards []string
		for _, shard := range t.shards {
			shards = append(shards, shard.String())
		}
		slices.Sort(shards)
		title = fmt.Sprintf("Part of %s (only shard %s)", subject, strings.Join(shards, ", "))
	}
	if t.run.Library.HasCases() {
		return title
	}
	if t.run.Settings.AsPublished {
		title += ", as published"
	}
	return fmt.Sprintf("%s, %s split, suite seed %d", title, t.run.Split, t.run.SuiteSeed)
}

func (o outcome) graded() bool { return o.status == record.Passed || o.status == record.Failed }

func count(outcomes []outcome, status record.Status) (n int) {
	for _, o := range outcomes {
		if o.status == status {
			n++
		}
	}
	return n
}

// success is over one benchmark, or over all for "".
func (t *Tally) success(s *series, benchmark string) (result Success) {
	var clusters []stats.Cluster
	for position, outcomes := range s.tasks {
		if benchmark != "" && t.run.Tasks[position].Benchmark != benchmark {
			continue
		}
		passed, failed, errors := count(outcomes, record.Passed), count(outcomes, record.Failed), count(outcomes, record.Error)
		result.Trials += passed + failed + errors
		for _, o := range outcomes {
			if o.erred {
				result.Errors++
			}
		}
		if passed+failed > 0 {
			clusters = append(clusters, stats.Cluster{Sum: float64(passed), Trials: float64(passed + failed)})
		}
	}
	if len(clusters) > 0 {
		share, interval := stats.Proportion(clusters)
		result.Success, result.Interval = &share, &interval
	}
	return result
}

func ratio(sum, n int) *float64 {
	if n == 0 {
		return nil
	}
	return new(float64(sum) / float64(n))
}

// mean is over the graded trials.
func (s *series) mean(value func(outcome) int32) *float64 {
	sum, n := 0, 0
	for _, outcomes := range s.tasks {
		for _, o := range outcomes {
			if o.graded() {
				sum, n = sum+int(value(o)), n+1
			}
		}
	}
	return ratio(sum, n)
}

func (s *series) share(holds func(outcome) bool) *float64 {
	return s.mean(func(o outcome) int32 { return int32(one(holds(o))) })
}

func (t *Tally) row(s *series, benchmarks []string) Row {
	row := Row{
		Policy: s.policy, Condition: s.condition, Success: t.success(s, ""), Benchmarks: map[string]Success{}, Stops: map[record.Stop]int{},
		OracleExposure:     s.share(outcome.readOracle),
		MisleadingExposure: s.share(outcome.misled),
		CleanSingleOracle:  s.share(outcome.clean),
		ReadsPerTrial:      s.mean(outcome.reads),
		Turns:              s.mean(func(o outcome) int32 { return o.turns }),
		PromptTokens:       s.mean(func(o outcome) int32 { return o.prompt }),
		CompletionTokens:   s.mean(func(o outcome) int32 { return o.completion }),
		SkillTokens:        s.mean(func(o outcome) int32 { return o.skillTokens }),
		PreloadTokens:      s.mean(func(o outcome) int32 { return o.preloadTokens }),
		PassAt4:            t.passAt4(s),
		MissingShards:      t.missingShards(s),
	}
	row.NothingFits, row.NeedlessReads = s.needless()
	if routed := s.share(func(o outcome) bool { return o.routed }); routed != nil && *routed > 0 {
		row.RouterTop1 = s.share(func(o outcome) bool { return o.routedToOracle })
	}
	if row.PromptTokens != nil && *row.PromptTokens == 0 { // nobody counted
		row.PromptTokens, row.CompletionTokens = nil, nil
	} else if row.PromptTokens != nil && *row.Turns > 0 {
		row.PromptPerTurn = new(*row.PromptTokens / *row.Turns)
	}
	for _, benchmark := range benchmarks {
		row.Benchmarks[benchmark] = t.success(s, benchmark)
	}
	for position, task := range t.run.Tasks {
		if t.present[position] {
			row.Missing += task.Repeats
		}
		for _, o := range s.tasks[position] {
			if o.graded() && !o.erred {
				row.Stops[o.stop]++
			}
			if o.graded() && o.cutOff {
				row.CutOff++
			}
		}
	}
	row.Missing -= row.Trials
	row.Incomplete = row.Missing > 0 || row.Errors > 0 && !t.run.Settings.AsPublished
	return row
}

// passAt4 is the share of tasks passed at least once, among those that have all four trials graded.
func (t *Tally) passAt4(s *series) *float64 {
	const k = 4
	if slices.ContainsFunc(t.run.Tasks, func(task record.TaskInfo) bool { return task.Repeats != k }) {
		return nil
	}
	solved, whole := 0, 0
	for _, outcomes := range s.tasks {
		if passed := count(outcomes, record.Passed); passed+count(outcomes, record.Failed) == k {
			solved, whole = solved+min(passed, 1), whole+1
		}
	}
	return ratio(solved, whole)
}
