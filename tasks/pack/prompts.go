package pack

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"skillslate/results/record"
	"skillslate/tasks"
	"skillslate/tasks/claw"
	"skillslate/tasks/dataset"
)

const (
	promptsDir   = "datasets/rl"
	paperPrompts = "parquet_4bench_final_hybridtrain_v8prodfixed4eval_20260720"
)

// The landmarks of the authors' system prompt.
const (
	skillsHeading  = "## Skills (mandatory)\n"
	listOpen       = "<available_skills>"
	listClose      = "</available_skills>"
	afterSkills    = "## Memory Recall\n"
	contextHeading = "\n# Project Context\n"
	afterContext   = "\n## Silent Replies\n"
	workdirLabel   = "Your working directory is: "
)

var workdirLine = regexp.MustCompile(`(?m)^` + workdirLabel + `(/.*)$`)

// An opening is a row's first two messages.
type opening struct{ system, user string }

// givePrompts gives each task its row's messages, and returns a note that says where they are from.
// A task with no row borrows another's system prompt. So does Claw-Eval's, whose services are at other addresses here.
func givePrompts(dir, split string, all []*tasks.Task) (note string, err error) {
	file, err := promptsFile(dir, split)
	if err != nil {
		return "", err
	}
	rows, spare, err := readPrompts(filepath.Join(dir, file))
	if err != nil {
		return "", err
	}
	borrowed := 0
	for _, task := range all {
		row, has := rows[[2]string{task.Benchmark, task.ID}]
		if !has {
			row, borrowed = opening{spare, task.Prompt}, borrowed+1
		}
		if !has || task.Benchmark == claw.Benchmark {
			row.system = refit(row.system, task)
		}
		task.Frame, task.Prompt = frameOf(row.system), row.user
	}
	note = "Prompts: " + file + "."
	if borrowed > 0 {
		note += fmt.Sprintf(" Tasks that have none there, and borrow another's: %d.", borrowed)
	}
	return note, nil
}

// promptsFile returns the paper's file for a split or, failing that, the one whose folder's name ends in the latest date.
func promptsFile(dir, split string) (string, error) {
	found, _ := fs.Glob(os.DirFS(dir), promptsDir+"/*/"+split+".parquet") // its only error is a bad pattern
	if papers := path.Join(promptsDir, paperPrompts, split+".parquet"); slices.Contains(found, papers) {
		return papers, nil
	}
	if found == nil {
		return "", fmt.Errorf("the pack has no prompts: there is no %s", filepath.Join(dir, promptsDir, "*", split+".parquet"))
	}
	date := func(name string) string { return name[strings.LastIndex(name, "_")+1:] }
	return slices.MaxFunc(found, func(a, b string) int { return cmp.Compare(date(a), date(b)) }), nil
}

// readPrompts returns the rows by benchmark and task, and one system prompt. Of a task's several rows it takes one that lists skills.
func readPrompts(file string) (rows map[[2]string]opening, spare string, err error) {
	type row struct {
		Prompt []record.Message
		Extra  struct {
			Bench string
			ID    dataset.Text `json:"task_id"`
		} `json:"extra_info"`
	}
	rows = map[[2]string]opening{}
	err = dataset.Each(file, func(r row) error {
		if len(r.Prompt) != 2 || r.Prompt[0].Role != record.System || r.Prompt[1].Role != record.User {
			return errors.New("its prompt is not a system message and a user's")
		}
		if key := [2]string{r.Extra.Bench, string(r.Extra.ID)}; !strings.Contains(rows[key].system, listClose) {
			rows[key] = opening{r.Prompt[0].Content, r.Prompt[1].Content}
		}
		if !strings.Contains(spare, listClose) {
			spare = r.Prompt[0].Content
		}
		return nil
	})
	if err == nil && len(rows) == 0 {
		err = fmt.Errorf("%s has no rows", file)
	}
	return rows, spare, err
}

// refit puts a task's directory and notes in place of what a system prompt says of another task.
func refit(system string, task *tasks.Task) string {
	workdir := cmp.Or(task.Workdir, "/root")
	system = workdirLine.ReplaceAllLiteralString(system, workdirLabel+workdir)
	before, context, _ := strings.Cut(system, contextHeading)
	if task.Notes != "" {
		before += contextHeading + "## " + path.Join(workdir, "TOOLS.md") + "\n" + task.Notes
	}
	if at := strings.LastIndex(context, afterContext); at >= 0 {
		return before + context[at:]
	}
	return before
}

// frameOf takes the list of skills out of a system prompt, so that each condition can put in its own.
func frameOf(system string) *tasks.Frame {
	frame := &tasks.Frame{}
	if match := workdirLine.FindStringSubmatch(system); match != nil {
		frame.Workdir = strings.TrimSpace(match[1])
	}
	head, tail, listed := strings.Cut(system, listClose)
	// The guidance names the opening tag too, so the list starts at the last.
	if at := strings.LastIndex(head, listOpen); listed && at >= 0 {
		frame.Before, frame.After = head[:at], tail
	} else if at := strings.Index(system, afterSkills); at >= 0 {
		frame.Before, frame.After = system[:at], "\n"+system[at:]
	} else {
		frame.Before = system + "\n"
	}
	if at := strings.LastIndex(frame.Before, skillsHeading); at >= 0 {
		frame.Before, frame.Guidance = frame.Before[:at], frame.Before[at:]
	}
	return frame
}
