package score

import "skillslate/results/record"

// Behaviour sums up trials as a leaderboard's row would.
func Behaviour(trials []record.Trial) record.Behaviour {
	b := record.Behaviour{Trials: len(trials)}
	var outcomes []outcome
	for _, trial := range trials {
		if trial.Reward == nil {
			b.Errors++
			continue
		}
		b.Reward, outcomes = b.Reward+*trial.Reward, append(outcomes, summarise(trial))
	}
	if len(outcomes) > 0 {
		s := series{tasks: [][]outcome{outcomes}}
		b.Reward, b.ReadsPerTrial = b.Reward/float64(len(outcomes)), *s.mean(outcome.reads)
		b.OracleExposure, b.MisleadingExposure, b.CleanSingleOracle = *s.share(outcome.readOracle), *s.share(outcome.misled), *s.share(outcome.clean)
		b.NothingFits, b.NeedlessReads = s.needless()
	}
	return b
}

func (o outcome) readOracle() bool { return o.oracle }

func (o outcome) misled() bool { return o.misleading }

func (o outcome) clean() bool { return o.oracle && o.skills == 1 }

func (o outcome) reads() int32 { return o.skills }

// needless counts the graded trials in which nothing fitted, and returns the share of them that read a skill.
func (s *series) needless() (trials int, share *float64) {
	read := 0
	for _, outcomes := range s.tasks {
		for _, o := range outcomes {
			if o.graded() && o.nothingFits {
				trials, read = trials+1, read+min(int(o.skills), 1)
			}
		}
	}
	return trials, ratio(read, trials)
}
