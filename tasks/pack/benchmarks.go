package pack

import (
	"fmt"
	"path/filepath"
	"sync"

	"skillslate/tasks"
	"skillslate/tasks/claw"
	"skillslate/tasks/harbor"
	"skillslate/tasks/skill"
	"skillslate/tasks/swe"
)

// A benchmark is one of the five, under the authors' key for it.
type benchmark struct {
	name         string
	dirs         []string // of the pack, in the order tried
	load         func(s *sources, b benchmark, id string) (*tasks.Task, error)
	in280, in385 share
}

const (
	clawDir = "datasets/claw-eval"
	sweDir  = "datasets/swe-gym/lite"
)

var benchmarks = []benchmark{
	{claw.Benchmark, []string{clawDir}, (*sources).clawTask, share{14, 4, "26354f530a5506d1"}, share{161, 1, "d9c8c677c2773fb5"}},
	inBoth("sb_ns", (*sources).harborTask, share{8, 4, "95f57a068280478f"}, "datasets/skillsbench/tasks-no-skills"),
	inBoth("seta_synth", (*sources).harborTask, share{30, 4, "c9d18bf9eb8dd391"},
		"datasets/seta/dataset/synth_data_harbor", "datasets/seta/dataset/seta_synth_top300"),
	inBoth("swe_lite", (*sources).sweTask, share{10, 4, "de9135e393c37b80"}, sweDir),
	inBoth("tb2", (*sources).harborTask, share{8, 4, "a604ec3460eae290"}, "datasets/terminal-bench-v2"),
}

func inBoth(name string, load func(*sources, benchmark, string) (*tasks.Task, error), s share, dirs ...string) benchmark {
	return benchmark{name, dirs, load, s, s}
}

// sources opens each part of a pack once, when it is first wanted.
type sources struct {
	dir     string
	options Options
	claw    func() (*claw.Repository, error)
	swe     func() (map[string]*swe.Record, error)
	skills  map[[2]string]*skill.Skill // by folder and name
}

func newSources(dir string, options Options) *sources {
	return &sources{
		dir: dir, options: options, skills: map[[2]string]*skill.Skill{},
		claw: sync.OnceValues(func() (*claw.Repository, error) { return claw.Open(filepath.Join(dir, clawDir), options.Claw) }),
		swe: sync.OnceValues(func() (map[string]*swe.Record, error) {
			records, err := swe.Read(filepath.Join(dir, sweDir))
			byID := map[string]*swe.Record{}
			for _, record := range records {
				byID[record.ID] = record
			}
			return byID, err
		}),
	}
}

func (s *sources) clawTask(_ benchmark, id string) (*tasks.Task, error) {
	repository, err := s.claw()
	if err != nil {
		return nil, err
	}
	return repository.Task(id)
}

func (s *sources) sweTask(_ benchmark, id string) (*tasks.Task, error) {
	records, err := s.swe()
	if err != nil {
		return nil, err
	}
	if records[id] == nil {
		return nil, fmt.Errorf("%s has no such record", filepath.Join(s.dir, sweDir))
	}
	return records[id].Task(swe.Options{AsPublished: s.options.AsPublished, GymImages: true}), nil
}

func (s *sources) harborTask(b benchmark, id string) (*tasks.Task, error) {
	for _, dir := range b.dirs {
		if dir = filepath.Join(s.dir, dir, id); isDir(dir) {
			task, err := harbor.LoadTask(dir)
			if err == nil {
				task.Limits = tasks.ShellLimits
			}
			return task, err
		}
	}
	return nil, fmt.Errorf("there is no folder %s", filepath.Join(s.dir, b.dirs[0], id))
}
