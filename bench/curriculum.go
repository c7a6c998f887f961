//go:build linux

package main

import (
	"fmt"
	"slices"
)

// curriculumCost times SKILL0 with its defaults, and plain GRPO from the same start. Neither plays more groups in place of silent ones,
// so they train on the same number of rollouts, and the curriculum's checks come on top. Seeds differ in how long their replies get, so it takes three.
func curriculumCost(scratch string) (rows []row) {
	const mostCost, seeds = 1.25, 3
	shared := []string{"train", "--policy", "builtin:follower", "--oversample", "1", "--beta", "0", "--steps", "60"}
	if *small {
		shared = append(shared, "--steps", "3", "--prompts", "2", "--validation-tasks", "6")
	}
	var plains, curricula float64
	for seed := range seeds {
		seconds := func(method string, more ...string) float64 {
			return harness(slices.Concat(shared, more, []string{"--method", method, "--seed", fmt.Sprint(seed), "--out", fmt.Sprint(scratch, "/", method, seed)})...).seconds
		}
		plain, curriculum := seconds("no-skill", "--validate-every", "0"), seconds("skill0")
		plains, curricula = plains+plain, curricula+curriculum
		rows = append(rows, against(fmt.Sprintf("curriculum run of seed %d, s; plain GRPO's", seed), curriculum, plain, 0))
	}
	return append(rows, against("curriculum runs, s; 1.25 times plain GRPO's", curricula, mostCost*plains, 1))
}
