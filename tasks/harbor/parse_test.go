package harbor

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestOldSpellingsMeanTheSame(t *testing.T) {
	for old, current := range map[string]string{
		`version = "1.0"`: `schema_version = "1.0"`,
		`environment = {memory = "1.5g", storage = "2048K"}`:                `environment = {memory_mb = 1536, storage_mb = 2}`,
		`environment = {memory = "2G", memory_mb = 2048, os = "Linux"}`:     `environment.memory_mb = 2048`,
		`environment.allow_internet = false`:                                `environment.network_mode = "no-network"`,
		`environment = {allow_internet = false, network_mode = "public"}`:   ``,
		`verifier.environment.allow_internet = false`:                       `verifier.environment.network_mode = "no-network"`,
		"artifacts = ['/a']\nagent.user = 1000\nverifier.timeout_sec = '5'": "artifacts = [{source = '/a'}]\nagent.user = '1000'\nverifier.timeout_sec = 5.0",
		`steps = [{name = "a", min_reward = 1}]`:                            `steps = [{name = "a", min_reward = {reward = 1.0}}]`,
		`unknown = 1`:                                                       ``,
	} {
		got, err := ParseManifest(old)
		if want, _ := ParseManifest(current); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v; want %+v", old, got, err, want)
		}
	}
}

func TestBadManifestsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"a = 1\n[agent": "line 2",
		`environment = {memory = "1G", memory_mb = 5}`:               "memory of 1G, but a memory_mb of 5",
		`environment.memory = "lots"`:                                "512M or 2G",
		`environment.cpus = -1`:                                      "environment.cpus",
		`agent.timeout_sec = nan`:                                    "agent.timeout_sec",
		`agent.network_mode = "some"`:                                `network_mode is "some"`,
		`environment.allowed_hosts = ["a.example"]`:                  "allowed_hosts needs",
		`environment.healthcheck.retries = 1`:                        "no command",
		`verifier = {environment_mode = "shared", environment = {}}`: "cannot have an environment",
		`artifacts = ["/a/../b"]`:                                    "no parent",
		`steps = [{name = "../a"}]`:                                  "folder of its own",
		`steps = [{name = "a"}, {name = "A"}]`:                       "folder of its own",
		`agent = 3`:                                                  "agent",
	} {
		if _, err := ParseManifest(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", text, err, want)
		}
	}
}

func TestSettingsHaveALimitOfSize(t *testing.T) {
	long := strings.Repeat("#", maxManifestBytes+1)
	_, ofManifest := ParseManifest(long)
	_, ofDocument := ParseDocument("---\n" + long + "\n---\nDo it.")
	if !errors.Is(ofManifest, errLongManifest) || !errors.Is(ofDocument, errLongManifest) {
		t.Error(ofManifest, ofDocument)
	}
}

func TestDocuments(t *testing.T) {
	for text, want := range map[string]string{
		"---\n---\nDo it.\n": `"Do it." "" []`,
		"---\nimage: a:1\nname: b\n---\nTitle\n## Prompt\nDo it.":      `"Do it." "a:1" []`,
		"---\nagent: {prompt_prefix: First.}\n---\n\\## prompt\nThen.": `"First.\n\n## prompt\nThen." "" []`,
		"---\nuser: {model: x}\n---\nDo it.\n## user-persona\nSecret.": `"Do it." "" [a simulated user (user)]`,
		"---\nverifier: {type: llm-judge, service: main}\n---\nDo it.": `"Do it." "" [a verifier that is not a script (type)]`,
		"---\nverifier: verifier/\noracle: {env: {A: b}}\n---\nDo it.": `"Do it." "" []`,
		"---\nsandbox: {cpu: 1}\n---\nDo it.":                          "cpu",
		"---\nenvironment: {}\n---\nDo it.":                            "called sandbox",
		"---\n---\n## prompt\na\n## prompt\nb":                         "twice",
		"Do it.":                                                       "front matter",
	} {
		document, err := ParseDocument(text)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%q %q %v", document.Prompt, document.Manifest.Environment.Image, document.Unsupported)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestRewardFiles(t *testing.T) {
	const refused = -1
	for name, cases := range map[string]map[string]float64{
		"reward.txt": {"1": 1, "\uFEFF 0.25\r\n": 0.25, "": refused, "pass": refused, "nan": refused, "inf": refused, "1.5": refused, "-0.1": refused},
		"reward.json": {
			`{"reward": 0.5, "seconds": 40}`: 0.5, `{"a": 1, "b": 0}`: 0.5, `{"passed": true}`: 1,
			`{}`: refused, `1`: refused, `{"reward": "1"}`: refused, `{"reward": NaN}`: refused, `{"a": 1, "seconds": 40}`: refused,
		},
	} {
		for data, want := range cases {
			var got float64
			rewards, err := parseRewards(name, data, false)
			if err == nil {
				got, err = rewards.single()
			}
			if err != nil {
				got = refused
			}
			if got != want {
				t.Errorf("%s of %q gives %v, %v; want %v", name, data, got, err, want)
			}
		}
	}
}

func TestTheMeanOfStepsPassesOnlyIfAllDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.SliceOfN(rapid.SampledFrom([]float64{1, 1, 1, 0.9, 0}), 1, 50).Draw(t, "scores")
		steps, least := []Rewards{}, 1.0
		for _, score := range scores {
			steps, least = append(steps, Rewards{mainReward: score}), math.Min(least, score)
		}
		if got, err := mean(steps).single(); err != nil || (got == 1) != (least == 1) {
			t.Fatalf("%v, %v", got, err)
		}
	})
}

func TestArtifactsExcludeAsTarDoes(t *testing.T) {
	artifact := Artifact{Exclude: []string{"*.log", "cache", "./top", "a/b", ".*"}}
	for name, want := range map[string]bool{
		"x.log": true, "d/x.log": true, "d/cache/f": true, "top": true, "c/a/b/f": true, ".git/x": true,
		"d/top": false, "cached": false, "a/c/b": false,
	} {
		if artifact.excludes(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}

func FuzzParsers(f *testing.F) {
	f.Add("artifacts = ['/a']\n[environment]\nmemory = '2G'\n[[steps]]\nname = 'a'\nmin_reward = 1\n[steps.verifier.environment]")
	f.Add("---\nname: a\nsteps: [{name: a, verifier: {sandbox: {}}}]\nverifier: {strategies: {a: {type: script, command: x}}}\n---\n## prompt\nx")
	f.Add(`{"reward": 1}`)
	f.Fuzz(func(t *testing.T, text string) {
		if manifest, err := ParseManifest(text); err == nil && manifest.Verifier.Timeout <= 0 {
			t.Errorf("a verifier has no time: %+v", manifest)
		}
		if document, err := ParseDocument(text); err == nil && document.Manifest.Verifier.Timeout <= 0 {
			t.Errorf("a verifier has no time: %+v", document.Manifest)
		}
		if command, err := strategyCommand(text); err == nil && command == "" {
			t.Error("a strategy has no command")
		}
		if rewards, err := parseRewards("reward.json", text, false); err == nil && len(rewards) == 0 {
			t.Error("a reward file has no scores")
		}
	})
}
