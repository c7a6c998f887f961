//go:build linux

package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"skillslate/results/record"
	"skillslate/tasks/builtin"
)

var harborPython = peerFile{"HARBOR_PYTHON", "the python of an environment that has had `pip install harbor inspect-ai`; Docker and its Compose plugin must work"}

// The shard has four families of office tasks and two others, about as the suite has. It takes many repeats to time wazero.
var raceShard = record.Shard{Index: 0, Count: 41}

const containerRepeats, wasmRepeats = 2, 200

// A race is the same tasks, played by their solutions with one trial for each core.
// Each side is timed as a whole command, once the images' layers are built.
type race struct {
	dir, exported, jobs string
	images              []string // one for each task
}

func trialRates(scratch string) []row {
	r := newRace(filepath.Join(scratch, "race"))
	wasm := []string{"--suite", builtin.Name, "--shard", raceShard.String(), "--sandbox", "wasm"}
	docker := []string{"--suite", r.exported, "--sandbox", "docker"}
	r.ours("cold-wasm", 1, wasm)
	r.ours("cold-docker", 1, docker)
	inWasm, inDocker := r.ours("wasm", wasmRepeats, wasm), r.ours("docker", containerRepeats, docker)
	harbor := r.harbor()
	second, rate := r.inspect()
	measure(exec.Command("docker", append([]string{"rmi"}, r.images...)...))
	return []row{
		rateAgainst("Docker trials a minute; Harbor", inDocker, harbor, 2),
		rateAgainst("wazero trials a minute; Harbor", inWasm, harbor, 500),
		rateAgainst("Docker trials a minute; "+second, inDocker, rate, 0),
		rateAgainst("wazero trials a minute; "+second, inWasm, rate, 0),
	}
}

func newRace(dir string) race {
	r := race{dir: dir, exported: filepath.Join(dir, "tasks"), jobs: strconv.Itoa(runtime.NumCPU())}
	harness("tasks", "export", "--suite", builtin.Name, "--out", r.exported)
	suite, err := builtin.Generate(builtin.Options{Split: builtin.Eval})
	check(err)
	for position, task := range suite.Tasks() {
		folder := filepath.Join(r.exported, task.ID)
		if !raceShard.Has(position) {
			check(os.RemoveAll(folder))
			continue
		}
		// A tag keeps the layers, which the peers would otherwise remove and build again for each trial.
		image := "skillslate-bench:" + task.ID
		r.images = append(r.images, image)
		measure(exec.Command("docker", "build", "--quiet", "--tag", image, filepath.Join(folder, "environment")))
	}
	return r
}

// rate is in trials a minute, all of which must have passed.
func (r race) rate(side string, repeats, passed int, used usage) float64 {
	if passed != len(r.images)*repeats {
		log.Fatalf("%s: %d of %d trials passed\n%s", side, passed, len(r.images)*repeats, used.stderr)
	}
	return 60 * float64(passed) / used.seconds
}

func (r race) ours(name string, repeats int, where []string) float64 {
	out := filepath.Join(r.dir, name)
	used := harness(append([]string{
		"eval", "--protocol", "all", "--repeats", strconv.Itoa(repeats), "--policy", "builtin:solution", "--condition", "mixed", "--jobs", r.jobs, "--out", out,
	}, where...)...)
	trials, err := os.ReadFile(filepath.Join(out, "trials.jsonl"))
	check(err)
	return r.rate(name, repeats, strings.Count(string(trials), `"status":"passed"`), used)
}

func (r race) harbor() float64 {
	out := filepath.Join(r.dir, "harbor")
	cmd := exec.Command(filepath.Join(filepath.Dir(harborPython.path()), "harbor"), "run", "--path", r.exported, "--agent", "oracle",
		"--n-attempts", strconv.Itoa(containerRepeats), "--n-concurrent", r.jobs, "--jobs-dir", out, "--quiet", "--yes")
	cmd.Env = append(os.Environ(), "HARBOR_TELEMETRY=off", "LITELLM_LOCAL_MODEL_COST_MAP=True")
	used := measure(cmd)
	rewards, err := filepath.Glob(filepath.Join(out, "*", "*", "verifier", "reward.txt"))
	check(err)
	passed := 0
	for _, path := range rewards {
		reward, err := os.ReadFile(path)
		check(err)
		passed += strings.Count(string(reward), "1")
	}
	return r.rate("Harbor", containerRepeats, passed, used)
}

// inspectNeeds is the oldest engine that Inspect AI accepts.
var inspectNeeds = []int{24, 0, 6}

// inspect times Inspect AI, or a plain loop where the engine is too old for it.
func (r race) inspect() (peer string, rate float64) {
	version := make([]int, 3)
	_, err := fmt.Sscanf(measure(exec.Command("docker", "version", "--format", "{{.Server.Version}}")).stdout, "%d.%d.%d", &version[0], &version[1], &version[2])
	if check(err); slices.Compare(version, inspectNeeds) < 0 {
		log.Printf("Inspect AI refuses Docker %d.%d, so a loop of docker commands stands in for it", version[0], version[1])
		return "docker commands", r.loop()
	}
	used := measure(exec.Command(harborPython.path(), "bench/testdata/inspect_trials.py",
		r.exported, filepath.Join(r.dir, "inspect"), strconv.Itoa(containerRepeats), r.jobs))
	passed, err := strconv.Atoi(strings.TrimSpace(used.stdout))
	check(err)
	return "Inspect AI", r.rate("Inspect AI", containerRepeats, passed, used)
}

func (r race) loop() float64 {
	loop := exec.Command("xargs", "-P", r.jobs, "-n", "1", "bash", "-c", dockerLoop)
	loop.Dir, loop.Stdin = r.exported, strings.NewReader(strings.Join(slices.Repeat(r.images, containerRepeats), "\n"))
	used := measure(loop)
	return r.rate("the loop", containerRepeats, strings.Count(used.stdout, "1"), used)
}

// dockerLoop is one trial in the image $0, and prints its reward.
const dockerLoop = `set -e
task=${0#*:}
id=$(docker run --detach --network none "$0" sleep infinity)
trap 'docker rm --force "$id" >/dev/null' EXIT
docker cp "$task/solution" "$id:/solution"
docker exec "$id" bash -c '[ ! -d /opt/service ] || until curl -s localhost:8080; do sleep 0.2; done; /solution/solve.sh' >/dev/null
docker cp "$task/tests" "$id:/tests"
docker exec "$id" bash -c 'mkdir -p /logs/verifier; /tests/test.sh >&2; cat /logs/verifier/reward.txt'`
