// Recipe runs the project's own training, through the real command, and writes the results into the repository.
// Its runs are kept under runs/recipe, so each job resumes where it was stopped. Run it from the repository's root:
//
//	go run ./harness/recipe start    builtin:sft, from scratch
//	go run ./harness/recipe models   that, and builtin:outcome and builtin:skillgate from it
//	go run ./harness/recipe tune     the grid of rates on the validation split, for docs/shipped.md
//	go run ./harness/recipe table    every method on both protocols, for docs/shipped.md
//	go run ./harness/recipe smollm2  LoRA SFT and SkillGate on SmolLM2, for docs/training.md
//	go run ./harness/recipe follower builtin:follower, from builtin:sft
//	go run ./harness/recipe skill0   the curriculum and its two baselines, for docs/skill0.md
//	go run ./harness/recipe abstain  skillgate against skillgate-abstain, for docs/abstain.md
package main

import (
	"log"
	"os"
	"os/exec"
	"strings"
)

const workDir = "runs/recipe/"

var jobs = map[string]func(){
	"start": makeStart, "models": makeModels, "tune": tune, "table": makeTable, "smollm2": trainSmolLM2,
	"follower": makeFollower, "skill0": makeSkill0Table, "abstain": compareAbstention,
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 || jobs[os.Args[1]] == nil {
		log.Fatal("usage: recipe start|models|tune|table|smollm2|follower|skill0|abstain")
	}
	jobs[os.Args[1]]()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// harness runs a command into a folder of the work directory, which it returns. The program is built anew if a model has been installed.
func harness(out, command string) (dir string) {
	dir = workDir + out
	log.Printf("harness %s --out %s", command, dir)
	cmd := exec.Command("go", append(append([]string{"run", "./harness"}, strings.Fields(command)...), "--out", dir)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	check(cmd.Run())
	return dir
}
