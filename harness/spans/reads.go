package spans

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"skillslate/results/record"
	"skillslate/trainer/credit"
)

// An offer is a skill of a line's slate. Its folder has the skill's name, unless it is given.
type offer struct {
	record.Offer
	Folder string `json:"folder"`
}

// A slate has the skills by their folders, and the folders by the skills' names.
type slate struct {
	offers  map[string]record.Offer
	folders map[string]string
}

func index(offers []offer) (slate, error) {
	s := slate{map[string]record.Offer{}, map[string]string{}}
	if offers == nil {
		return s, errors.New("slate is missing: a list of the skills on offer, each with skill and category")
	}
	for i, o := range offers {
		folder := cmp.Or(o.Folder, o.Skill)
		if o.Skill == "" || s.has(folder) {
			return s, fmt.Errorf("skill %d of the slate has no name, or that of another", i+1)
		}
		if !wholeName().MatchString(folder) {
			return s, fmt.Errorf("skill %d of the slate: no read of %.80q could be found; give its folder's name as folder, in letters, digits, _, . and -", i+1, folder)
		}
		if err := credit.CheckCategory(o.Category); err != nil {
			return s, fmt.Errorf("skill %d of the slate: %w", i+1, err)
		}
		s.offers[folder], s.folders[o.Skill] = o.Offer, folder
	}
	return s, nil
}

func (s slate) has(folder string) bool { return s.offers[folder].Skill != "" }

const folderName = `([\pL\pN_.-]+)`

// lazily spares every other command the time that Unicode's classes take to compile.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	wholeName = lazily(`^` + folderName + `$`)
	// skillPath is any file in skills/NAME/, or NAME/SKILL.md wherever that lies.
	skillPath = lazily(`skills/` + folderName + `/(SKILL\.md)?|` + folderName + `/(SKILL\.md)`)
	// frontMatter shows that a result has the top of a SKILL.md, and not a further page.
	frontMatter = lazily(`name:[ \\"']*` + folderName)
)

// A mention is a path in a call.
type mention struct {
	call      int
	folder    string
	opensText bool
}

func mentions(calls []record.Call) (all []mention) {
	for i, call := range calls {
		for _, match := range skillPath().FindAllStringSubmatch(strings.ReplaceAll(call.Arguments, `\/`, "/"), -1) {
			all = append(all, mention{i, match[1] + match[3], match[2]+match[4] != ""})
		}
	}
	return all
}

// learnFolder finds a skill that lies in a folder of another name: a turn opens one unknown SKILL.md, and is shown one skill that it did not ask for.
func (s slate) learnFolder(mentioned []mention, shown map[string]bool) {
	unknown, unasked := map[string]bool{}, maps.Clone(shown)
	maps.DeleteFunc(unasked, func(name string, _ bool) bool { return s.folders[name] == "" })
	for _, m := range mentioned {
		if delete(unasked, s.offers[m.folder].Skill); m.opensText && !s.has(m.folder) {
			unknown[m.folder] = true
		}
	}
	if len(unknown) == 1 && len(unasked) == 1 {
		folder, name := slices.Collect(maps.Keys(unknown))[0], slices.Collect(maps.Keys(unasked))[0]
		s.offers[folder] = s.offers[s.folders[name]]
	}
}

// noteReads adds those of the trial's last turn, under the folders that they spell. As in an episode, a skill's other files and further pages are no new read.
func (s slate) noteReads(trial *record.Trial, calls []record.Call, results string) error {
	mentioned, shown := mentions(calls), map[string]bool{}
	for _, match := range frontMatter().FindAllStringSubmatch(results, -1) {
		shown[match[1]] = true
	}
	s.learnFolder(mentioned, shown)
	seen := map[mention]bool{}
	for _, m := range mentioned {
		if !s.has(m.folder) || seen[m] {
			continue
		}
		seen[m] = true
		read := record.Read{Offer: record.Offer{Skill: m.folder, Category: s.offers[m.folder].Category}, Turn: trial.Turns, Call: m.call}
		showsTop := m.opensText && (shown[m.folder] || shown[s.offers[m.folder].Skill])
		isSame := func(r record.Read) bool { return r.Skill == m.folder }
		if !slices.Contains(trial.Reads, read) && (showsTop || !slices.ContainsFunc(trial.Reads, isSame)) {
			trial.Reads = append(trial.Reads, read)
		}
		if len(trial.Reads) > credit.MaxReads {
			return fmt.Errorf("the rollout has over %d reads", credit.MaxReads)
		}
	}
	return nil
}
