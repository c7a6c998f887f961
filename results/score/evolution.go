package score

import (
	"skillslate/results/record"
	"skillslate/results/store"
)

// An Evolution is a run of evolve, as far as it has got.
type Evolution struct {
	Dir    string `json:"dir"`
	Policy string `json:"policy"`
	record.Evolution
	Result *record.Evolved        `json:"result"` // nil until it has finished
	Steps  []record.EvolutionStep `json:"steps"`
}

// LoadEvolution reads the folder of such a run.
func LoadEvolution(folder *store.Folder) (e Evolution, err error) {
	e = Evolution{Dir: folder.Dir, Policy: folder.Run.Policies[0].Name, Evolution: *folder.Run.Evolution}
	if e.Result, err = folder.Evolved(); err == nil {
		e.Steps, err = folder.EvolutionSteps(e.Result)
	}
	return e, err
}
