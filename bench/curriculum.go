//go:build linux

package main

// curriculumCost times SKILL0 with its defaults, and plain GRPO from the same start. Neither plays more groups in place of silent ones,
// so they train on the same number of rollouts, and the curriculum's checks come on top.
func curriculumCost(scratch string) []row {
	const mostCost = 1.25
	shared := []string{"train", "--policy", "builtin:follower", "--oversample", "1", "--beta", "0", "--steps", "60"}
	if *small {
		shared = append(shared, "--steps", "3", "--prompts", "2", "--validation-tasks", "6")
	}
	harness("sandbox", "exec", "true") // so that neither compiles the guest
	plain := harness(append(shared, "--method", "no-skill", "--validate-every", "0", "--out", scratch+"/plain")...)
	curriculum := harness(append(shared, "--method", "skill0", "--out", scratch+"/curriculum")...)
	return []row{against("curriculum run, s; 1.25 times plain GRPO's", curriculum.seconds, mostCost*plain.seconds, 1)}
}
