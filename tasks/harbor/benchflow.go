package harbor

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A Document is a BenchFlow task.md, in Harbor's terms.
type Document struct {
	Manifest    *Manifest
	Prompt      string
	Unsupported []string // the features that it uses and that we do not run
}

// ParseDocument reads the text of a task.md. As in BenchFlow, unknown keys are errors.
func ParseDocument(text string) (*Document, error) {
	var front table
	body, err := parseFrontMatter(text, &front)
	if err != nil {
		return nil, err
	}
	if front == nil {
		front = table{}
	}
	d := &Document{}
	if d.Prompt, err = promptOf(body); err != nil {
		return nil, err
	}
	if front["environment"] != nil {
		return nil, errors.New("the key environment is called sandbox here")
	}
	d.translate(front)
	d.Manifest, err = decodeManifest(front, true)
	return d, err
}

var frontMatter = regexp.MustCompile(`(?sm)\A(\s*---[ \t]*\n.*?)^---[ \t]*$`)

func parseFrontMatter(text string, into any) (body string, err error) {
	match := frontMatter.FindStringSubmatch(text)
	if match == nil {
		return "", errors.New("it must start with front matter between two lines of ---")
	} else if len(match[1]) > maxManifestBytes {
		return "", errLongManifest
	}
	return text[len(match[0]):], yaml.Unmarshal([]byte(match[1]), into)
}

const reservedHeading = `##\s+(prompt|role:[\w.-]+|scene:[\w.-]+|user-persona)[ \t]*$`

var (
	heading        = regexp.MustCompile(`(?im)^` + reservedHeading)
	escapedHeading = regexp.MustCompile(`(?im)^\\(` + reservedHeading + `)`)
)

// promptOf returns the prompt section, or else the text before any other reserved heading.
func promptOf(body string) (string, error) {
	texts, seen := heading.Split(body, -1), map[string]bool{}
	prompt := texts[0]
	for i, match := range heading.FindAllStringSubmatch(body, -1) {
		name := strings.ToLower(match[1])
		if seen[name] {
			return "", fmt.Errorf("the section ## %s is there twice", name)
		}
		if seen[name] = true; name == "prompt" {
			prompt = texts[i+1]
		}
	}
	return escapedHeading.ReplaceAllString(strings.TrimSpace(prompt), "$1"), nil
}

// inner returns the table under a key, which it makes if there is none. Any other value is left for the decoder to refuse.
func inner(t table, key string) table {
	if t[key] == nil {
		t[key] = table{}
	}
	if found, ok := t[key].(table); ok {
		return found
	}
	return table{}
}

// refuse removes a key, and notes its feature as unsupported unless it is empty or has the usual value.
func (d *Document) refuse(t table, key, usual, feature string) {
	if value := fmt.Sprint(take(t, key)); value != usual && value != "<nil>" && value != "[]" && value != "map[]" {
		d.Unsupported = append(d.Unsupported, fmt.Sprintf("%s (%s)", feature, key))
	}
}

func (d *Document) translate(front table) {
	d.refuse(front, "agents", "", "several roles")
	d.refuse(front, "scenes", "", "scenes")
	d.refuse(front, "user", "", "a simulated user")
	d.refuse(front, "profile", "harbor-compatible", "a profile of defaults")
	d.refuse(front, "profiles", "[harbor-compatible]", "profiles of defaults")
	for _, folder := range []string{"verifier", "oracle"} {
		if _, isPath := front[folder].(string); isPath {
			d.refuse(front, folder, folder+"/", "a folder of another name")
		}
	}
	delete(front, "benchflow")
	delete(front, "reward")
	if name, named := take(front, "name").(string); named && inner(front, "task")["name"] == nil {
		if !strings.Contains(name, "/") {
			name = "benchflow/" + name
		}
		inner(front, "task")["name"] = name
	}
	rename(front, "oracle", "solution")
	d.refuse(inner(front, "solution"), "timeout_sec", "", "a time limit of the oracle's own")
	rename(front, "sandbox", "environment")
	if image := take(front, "image"); image != nil {
		inner(front, "environment")["image"] = image
	}
	d.translateSandbox(inner(front, "environment"))
	if prefix, has := take(inner(front, "agent"), "prompt_prefix").(string); has {
		d.Prompt = strings.TrimSpace(prefix) + "\n\n" + d.Prompt
	}
	d.translateVerifier(inner(front, "verifier"))
	steps, _ := front["steps"].([]any)
	for _, step := range steps {
		if step, ok := step.(table); ok {
			d.translateVerifier(inner(step, "verifier"))
		}
	}
}

func (d *Document) translateSandbox(box table) {
	d.refuse(box, "setup_commands", "", "set-up commands")
	delete(box, "bugswarm_image_tag")
	rename(box, "image", "docker_image")
	if box["allow_internet"] == false && box["network_mode"] == public {
		box["network_mode"] = noNetwork
	}
	if box["cpus"] == nil {
		box["cpus"] = 1
	}
	if box["memory"] == nil && box["memory_mb"] == nil {
		box["memory_mb"] = 2048
	}
}

func (d *Document) translateVerifier(verifier table) {
	d.refuse(verifier, "type", "test-script", "a verifier that is not a script")
	d.refuse(verifier, "service", mainService, "a verifier in a sidecar")
	d.refuse(verifier, "reward_range", "[0 1]", "rewards outside 0 to 1")
	for _, key := range []string{"judge", "memory", "hardening", "pytest_plugins"} {
		delete(verifier, key)
	}
	rename(verifier, "sandbox_mode", "environment_mode")
	if rename(verifier, "sandbox", "environment"); verifier["environment"] != nil {
		d.translateSandbox(inner(verifier, "environment"))
	}
}

// strategyCommand returns the command that a verifier.md grades by. Any other way of grading is unsupported.
func strategyCommand(text string) (string, error) {
	var front struct {
		Verifier struct {
			Default    string    `yaml:"default_strategy"`
			Strategies yaml.Node // a mapping whose order counts
			Outputs    struct {
				Aggregate table `yaml:"aggregate_policy"`
			}
		}
	}
	if _, err := parseFrontMatter(text, &front); err != nil {
		return "", err
	}
	declared := front.Verifier.Strategies.Content
	for i := 0; i+1 < len(declared); i += 2 {
		if name := declared[i].Value; name != cmp.Or(front.Verifier.Default, name) {
			continue
		}
		var strategy struct{ Type, Command string }
		switch err := declared[i+1].Decode(&strategy); {
		case err != nil:
			return "", err
		case strategy.Type != "script" || strategy.Command == "":
			return "", fmt.Errorf("unsupported: a strategy of type %q, or with no command", strategy.Type)
		case len(front.Verifier.Outputs.Aggregate) > 0:
			return "", errors.New("unsupported: an aggregate_policy")
		}
		return strategy.Command, nil
	}
	return "", errors.New("it has no strategy, or none by the name of its default_strategy")
}
