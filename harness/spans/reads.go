package spans

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"skillslate/results/record"
	"skillslate/trainer/credit"
)

// A slate has each skill's category.
type slate map[string]record.Category

func index(offers []record.Offer) (slate, error) {
	if offers == nil {
		return nil, errors.New("slate is missing: a list of the skills on offer, each with skill and category")
	}
	s := slate{}
	for i, offer := range offers {
		if offer.Skill == "" || s[offer.Skill] != "" {
			return nil, fmt.Errorf("skill %d of the slate has no name, or that of another", i+1)
		}
		if !wholeName.MatchString(offer.Skill) {
			return nil, fmt.Errorf("skill %d of the slate: no read of %.80q could be found; give its folder's name, of letters, digits, _, . and -", i+1, offer.Skill)
		}
		if err := credit.CheckCategory(offer.Category); err != nil {
			return nil, fmt.Errorf("skill %d of the slate: %w", i+1, err)
		}
		s[offer.Skill] = offer.Category
	}
	return s, nil
}

const folderName = `([\pL\pN_.-]+)`

var (
	wholeName = regexp.MustCompile(`^` + folderName + `$`)
	// skillPath is any file in skills/NAME/, or NAME/SKILL.md wherever that lies.
	skillPath = regexp.MustCompile(`skills/` + folderName + `/(SKILL\.md)?|` + folderName + `/(SKILL\.md)`)
	// frontMatter shows that a result has the top of a SKILL.md, and not a further page.
	frontMatter = regexp.MustCompile(`name:[ \\"']*` + folderName)
)

// noteReads adds those of the trial's last turn. As in an episode, a skill's other files and further pages are no new read.
func (s slate) noteReads(trial *record.Trial, calls []record.Call, results string) error {
	tops := map[string]bool{}
	for _, match := range frontMatter.FindAllStringSubmatch(results, -1) {
		tops[match[1]] = true
	}
	for i, call := range calls {
		earlier := len(trial.Reads)
		for _, match := range skillPath.FindAllStringSubmatch(strings.ReplaceAll(call.Arguments, `\/`, "/"), -1) {
			name, opensText := match[1]+match[3], match[2]+match[4] != ""
			isThis := func(read record.Read) bool { return read.Skill == name }
			if s[name] == "" || slices.ContainsFunc(trial.Reads[earlier:], isThis) {
				continue
			}
			if opensText && tops[name] || !slices.ContainsFunc(trial.Reads, isThis) {
				trial.Reads = append(trial.Reads, record.Read{Offer: record.Offer{Skill: name, Category: s[name]}, Turn: trial.Turns, Call: i})
			}
			if len(trial.Reads) > maxReads {
				return fmt.Errorf("the rollout has over %d reads", maxReads)
			}
		}
	}
	return nil
}
