package score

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
