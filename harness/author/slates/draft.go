package slates

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"skillslate/results/record"
	"skillslate/results/store"
	"skillslate/sandbox"
	"skillslate/tasks"
	"skillslate/tasks/skill"
)

// repliesFile has the writer's replies. It lies in the task's folder, so deleting that asks for new ones.
const repliesFile = "replies.jsonl"

// A draft is one task's slate as it is being made.
type draft struct {
	*Build
	task    *tasks.Task
	slate   tasks.Slate
	notes   []string
	replies *store.Memo[reply]
}

// A rejection is why one task can have no slate, though others may.
type rejection struct{ error }

func of(entries []tasks.Entry, categories ...record.Category) []tasks.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e tasks.Entry) bool { return !slices.Contains(categories, e.Category) })
}

func fillers(task *tasks.Task) []tasks.Entry {
	return of(task.Slate.Entries, record.Relevant, record.Irrelevant)
}

func ownSkills(task *tasks.Task) (own []*skill.Skill) {
	for _, entry := range of(task.Slate.Entries, record.Oracle) {
		own = append(own, entry.Skill)
	}
	return own
}

// keptMisleading returns those of a task's misleading skills that stay. A new oracle needs new siblings.
func (o Options) keptMisleading(task *tasks.Task) []tasks.Entry {
	if o.RewriteOracle || o.RewriteMisleading {
		return nil
	}
	return of(task.Slate.Entries, record.Misleading)
}

func (o Options) needsWriter(task *tasks.Task) bool {
	return len(o.keptMisleading(task)) < tasks.PerCategory
}

// compose leaves the misleading skills until last: they cost the most, and their names must differ from all others.
func (d *draft) compose(ctx context.Context) (err error) {
	if d.needsWriter(d.task) {
		if d.replies, err = store.OpenMemo[reply](filepath.Join(d.folder.taskDir(d.task), repliesFile)); err != nil {
			return err
		}
	}
	d.slate.Key = d.task.OrderKey()
	if d.Library == nil {
		d.slate.Entries = fillers(d.task)
	}
	if err := d.addOracle(ctx); err != nil {
		return err
	}
	d.slate.Entries = append(d.slate.Entries, d.keptMisleading(d.task)...)
	if d.Library != nil {
		if err := d.addFillers(ctx); err != nil {
			return err
		}
	}
	if err := d.addMisleading(ctx); err != nil {
		return err
	}
	d.slate.Entries = slices.Concat(of(d.slate.Entries, record.Oracle), of(d.slate.Entries, record.Misleading),
		of(d.slate.Entries, record.Relevant, record.Irrelevant))
	return nil
}

func (d *draft) close() error {
	if d.replies == nil {
		return nil
	}
	return d.replies.Close()
}

func (d *draft) oracle() tasks.Entry { return of(d.slate.Entries, record.Oracle)[0] }

func (d *draft) addOracle(ctx context.Context) error {
	own := ownSkills(d.task)
	if len(own) == 0 || d.RewriteOracle {
		brief, err := d.Writer.oracleBrief(d.task, own)
		if err != nil {
			return err
		}
		return d.write(ctx, tasks.Entry{Category: record.Oracle}, brief, nil)
	}
	best := skill.NewLibrary(own).Best(d.task.Prompt, 1)[0]
	if _, err := best.Files(); err != nil {
		return rejection{fmt.Errorf("its skill %s: %w", best.ID, err)}
	}
	d.slate.Entries = append(d.slate.Entries, of(d.task.Slate.Entries, record.Oracle)[slices.Index(own, best)])
	for _, other := range own {
		if other != best {
			d.notes = append(d.notes, fmt.Sprintf("the task's skill %s is left out, since %s matches it better", other.ID, best.ID))
		}
	}
	if len(own) > 1 {
		d.Logf("%s/%s has %d skills, and only %s is kept; --rewrite oracle makes one of them all", d.task.Benchmark, d.task.ID, len(own), best.ID)
	}
	return nil
}

// addFillers keeps out the library's copies of the task's own skills, which would be second oracles.
func (d *draft) addFillers(ctx context.Context) error {
	own := distinct(slices.Concat(d.task.OwnSkills, ownSkills(d.task), []*skill.Skill{d.oracle().Skill}), (*skill.Skill).Summary)
	isOwn := func(candidate *skill.Skill) bool {
		return slices.ContainsFunc(own, func(s *skill.Skill) bool { return twins(s, candidate) })
	}
	near, err := d.retrieval.near(ctx, d.task, isOwn)
	if err != nil {
		return err
	}
	if err := d.slate.FillFrom(d.Library, near, d.Seed, isOwn); err != nil {
		return rejection{err}
	}
	return nil
}

// addMisleading gives each new skill the oracle's other files, so that listing the folders tells nothing.
func (d *draft) addMisleading(ctx context.Context) error {
	files, err := d.oracle().Files()
	if err != nil {
		return err
	}
	for _, f := range faults {
		siblings := of(d.slate.Entries, record.Misleading)
		if len(siblings) >= tasks.PerCategory || slices.ContainsFunc(siblings, func(e tasks.Entry) bool { return e.Fault == f.name }) {
			continue
		}
		brief := misleadingBrief(d.task, d.oracle(), siblings, f)
		if err := d.write(ctx, tasks.Entry{Category: record.Misleading, Fault: f.name}, brief, files); err != nil {
			return err
		}
	}
	return nil
}

// write adds the entry, with the first skill from the writer that passes the checks. Each new try is told what was wrong with the last.
func (d *draft) write(ctx context.Context, entry tasks.Entry, b brief, files sandbox.Tree) error {
	var last reply
	var problems []string
	for try := range d.Writer.Tries {
		var err error
		if last, err = d.Writer.ask(ctx, d.replies, b.after(last, problems), try); err != nil {
			return err
		}
		if entry.Skill, err = last.skill(maps.Clone(files)); err != nil {
			problems = []string{err.Error()}
		} else if problems = append(d.nameFlaws(entry), flaws(d.task, entry, d.slate.Entries)...); problems == nil {
			entry.Writer = d.Writer.Name
			d.slate.Entries = append(d.slate.Entries, entry)
			return nil
		}
	}
	return rejection{fmt.Errorf("no %s passed the checks in %d tries; the last: %s", role(entry), d.Writer.Tries, strings.Join(problems, "; "))}
}

// nameFlaws are those that only a name of the writer's is held to.
func (d *draft) nameFlaws(entry tasks.Entry) (found []string) {
	if slices.ContainsFunc(d.slate.Entries, func(e tasks.Entry) bool { return strings.EqualFold(e.ID, entry.ID) }) {
		found = append(found, fmt.Sprintf("the name %s is taken", entry.ID))
	}
	if hasPhrase(entry.ID, d.task.ID) {
		found = append(found, "its name holds the task's")
	}
	return found
}

func role(entry tasks.Entry) string {
	if entry.Fault == "" {
		return string(entry.Category)
	}
	return fmt.Sprintf("%s skill (fault: %s)", entry.Category, entry.Fault)
}
