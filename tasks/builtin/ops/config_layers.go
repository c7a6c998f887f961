package ops

import (
	"fmt"
	"slices"
	"strings"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

var configLayers = &family.Family{
	Name: "config-layers",
	Command: family.Knob{
		{Key: "region", Alias: "site", Says: "region overriding environment", Asks: []string{
			"The region takes precedence",
			"Where the two overlays disagree, the data centre's own value stands",
			"In a clash, the region has the last word, not the environment"}},
		{Key: "environment", Alias: "stage", Says: "environment overriding region", Asks: []string{
			"The environment takes precedence",
			"Where the two overlays disagree, the data centre's own value gives way",
			"In a clash, it is not the region that wins but the environment"}},
	},
	Output: family.Knob{
		{Key: "json", Alias: "tree", Says: "a nested JSON document", Asks: []string{
			"the application expects its settings as nested JSON", "we will query the result with jq", "the loader wants nested JSON, not flat variables"}},
		{Key: "dotenv", Alias: "variables", Says: "a flat dotenv file", Asks: []string{
			"the application expects a flat dotenv file",
			"systemd will export the result, line by line, to the process",
			"the launcher cannot parse JSON, and needs dotenv"}},
	},
	Order: family.Hidden("unset", "inherit"),
	Rule:  family.Hidden("vault", "sealed", "kms", "keyring", "locker", "safe", "strongbox", "escrow", "secretref"),
	Scope: family.Knob{
		{Key: "append", Alias: "union", Says: "appending lists", Asks: []string{
			"Arrays are combined by appending",
			"An overlay's array adds to what is beneath it",
			"Instead of replacing an array, an overlay should be appending to it"}},
		{Key: "replace", Alias: "swap", Says: "replacing lists", Asks: []string{
			"Arrays are combined by replacing",
			"An overlay's array is the whole of it, with nothing carried up from beneath",
			"Arrays are combined by replacing, never by appending"}},
	},

	Describe: "Merge layered configuration into the effective settings of one deployment, with {{.command}} and {{.scope}}, and write {{.output}}.",
	Ask: []string{
		"Merge the layers in config/ into the effective settings for the coming deployment, by the platform team's conventions; {{.output}}. {{.command}}. {{.scope}}.",
		"We need one deployment's effective configuration, merged from config/ in our usual way. {{.scope}}. {{.command}}. Bear in mind that {{.output}}.",
	},
	Title: "Effective configuration",
	Inputs: []family.Input{
		{Name: "environment", About: "the environment to deploy to"},
		{Name: "region", About: "the region to deploy in"},
	},
	Steps: []family.Step{
		{
			Text: "There are three layers, each an object of sections that hold settings. The lowest is `config/defaults.json`. " +
				"Above it lie `config/environment/ENVIRONMENT.json` and `config/region/REGION.json`, with the {{.command}}'s on top. None of them is to be changed.",
			Script: `jq -c 'to_entries[] | .key as $section | .value | to_entries[] | {at: [$section, .key], value}' config/defaults.json \
  {{if eq .command "region"}}"config/environment/$environment.json" "config/region/$region.json"
{{- else}}"config/region/$region.json" "config/environment/$environment.json"{{end}} > /tmp/settings.jsonl`,
		},
		{
			Text: `Merge them setting by setting, from the lowest up: a higher layer's value wins. ` +
				`{{if eq .scope "append"}}Lists are the exception: the higher layer's items go after those already there, in their order, leaving out any that the list has.` +
				`{{else}}That goes for lists too, which are replaced whole.{{end}} ` +
				`A null {{if eq .order "unset"}}removes the setting from the result{{else}}is passed over, so the value from below stands{{end}}.`,
			Script: `jq -n 'reduce inputs as $s ({}; getpath($s.at) as $below
  | if $s.value == null then {{if eq .order "unset"}}delpaths([$s.at]){{else}}.{{end}}
{{- if eq .scope "append"}}
    elif ($below | type) == "array" then setpath($s.at; $below + ($s.value - $below)){{end}}
    else setpath($s.at; $s.value) end)' /tmp/settings.jsonl > /tmp/merged.json`,
		},
		{
			Text: "No secret may reach the result. Give each setting named exactly `password` or `token` the value `{{.rule}}:SECTION/NAME`, with its own section and name.",
			Script: `jq 'reduce (paths | select(length == 2 and (.[1] == "password" or .[1] == "token"))) as $at
  (.; setpath($at; "{{.rule}}:" + ($at | join("/"))))' /tmp/merged.json > /tmp/effective.json`,
		},
		{
			Text: `{{if eq .output "json"}}Write build/ENVIRONMENT-REGION.json, in the shape of the layers.
{{- else}}Write build/ENVIRONMENT-REGION.env, with a line SECTION_NAME=value for each setting and nothing else, in any order. ` +
				`Section and name are in upper case, values have no quotes, and a list's items are joined by commas without spaces.{{end}}`,
			Script: `mkdir -p build
{{if eq .output "json"}}cp /tmp/effective.json "build/$environment-$region.json"
{{- else}}jq -r 'to_entries[] | .key as $section | .value | to_entries[]
  | "\($section + "_" + .key | ascii_upcase)=\([.value] | flatten | map(tostring) | join(","))"' /tmp/effective.json > "build/$environment-$region.env"{{end}}`,
		},
	},
	Generate: generateLayers,
}

// A configLayer holds settings by section and name.
type configLayer map[string]map[string]any

var layerFeatures = strings.Fields("audit-trail bulk-export dark-mode fast-checkout gift-cards live-chat passkeys saved-carts")

func generateLayers(r *family.Rand, v family.Variant) family.Case {
	environments := family.Shuffled(r, []string{"staging", "preview", "loadtest"})
	regions := family.Shuffled(r, fleetRegions)
	layers := map[string]configLayer{"defaults": {
		"http":     {"port": 8080, "workers": r.Between(2, 6), "compress": true, "origins": []string{"https://www." + family.HomeDomain}},
		"database": {"host": "localhost", "pool": r.Between(4, 9), "password": fleetToken(r), "password_max_days": 90},
		"cache":    {"ttl": 60 * r.Between(1, 9), "warm_on_start": true},
		"metrics":  {"interval": 15, "sample_percent": r.Between(5, 50), "token": fleetToken(r), "token_header": "X-Metrics-Key"},
		"features": {"enabled": family.Sample(r, 2, layerFeatures)},
	}}
	// The two kinds of overlay draw the pool from ranges that never meet, and each has a null that the other leaves alone.
	for _, name := range environments {
		layers["environment/"+name] = configLayer{
			"http":     {"workers": r.Between(7, 16), "origins": []string{"https://" + name + "." + family.HomeDomain}},
			"database": {"pool": r.Between(10, 29), "password": fleetToken(r)},
			"cache":    {family.Pick(r, "ttl", "warm_on_start"): nil},
			"features": {"enabled": family.Sample(r, 3, layerFeatures)},
		}
	}
	for _, name := range regions {
		layers["region/"+name] = configLayer{
			"http":     {"origins": []string{"https://" + name + "." + family.HomeDomain}},
			"database": {"host": "db." + name + "." + family.HomeDomain, "pool": r.Between(30, 60)},
			"metrics":  {"sample_percent": nil, "site": name},
		}
	}
	files := sandbox.Tree{"notes/deployment.txt": {Data: layerPlans(r, environments, regions)}}
	for name, layer := range layers {
		files["config/"+name+".json"] = sandbox.File{Data: family.JSONText(layer)}
	}

	overlays := []configLayer{layers["environment/"+environments[0]], layers["region/"+regions[0]]}
	if v["command"] == "environment" {
		slices.Reverse(overlays)
	}
	merged := mergeLayers(v, layers["defaults"], overlays[0], overlays[1])
	name := "build/" + environments[0] + "-" + regions[0]
	want := map[string]family.Check{name + ".json": family.JSON{Value: merged}}
	if v["output"] == "dotenv" {
		want = map[string]family.Check{name + ".env": merged.dotenv()}
	}
	return family.Case{
		Files: files, Want: family.Want{Files: want},
		Values: map[string]family.Value{
			"environment": {Is: environments[0], Clue: "the one that the team ended up with in notes/deployment.txt"},
			"region":      {Is: regions[0], Clue: "the one that the same discussion settled on"},
		},
	}
}

// layerPlans is a discussion that ends at the first environment and the first region.
func layerPlans(r *family.Rand, environments, regions []string) string {
	plans := family.Pick(r, []string{
		"I propose %[2]s in %[5]s for the deployment. If that site is short of room we take %[4]s.",
		"QA have booked %[2]s all week. We could have either %[1]s or %[3]s.",
		"Just heard that %[5]s has no spare machines until April. %[6]s has plenty, but no copy of the data.",
		"Then we stick to the fallback site. And not %[3]s, please: it is being rebuilt, so take the other one.",
	}, []string{
		"The deployment is pencilled in for %[1]s in %[4]s.",
		"Could we make it %[2]s in %[5]s? That is closer to what the customer has.",
		"Fine by me, as long as security agree. They turned down %[3]s in %[6]s last time.",
		"Security said no to both changes. Back to what was pencilled in.",
	})
	for i, plan := range plans {
		if strings.Contains(plan, "%") {
			plans[i] = fmt.Sprintf(plan, environments[0], environments[1], environments[2], regions[0], regions[1], regions[2])
		}
	}
	return fleetThread(r, plans...)
}

func mergeLayers(v family.Variant, layers ...configLayer) configLayer {
	merged := configLayer{}
	for _, layer := range layers {
		for section, settings := range layer {
			if merged[section] == nil {
				merged[section] = map[string]any{}
			}
			for name, value := range settings {
				merged.override(v, section, name, value)
			}
		}
	}
	return merged
}

func (l configLayer) override(v family.Variant, section, name string, value any) {
	below, isList := l[section][name].([]string)
	switch {
	case value == nil:
		if v["order"] == "unset" {
			delete(l[section], name)
		}
	case name == "password" || name == "token":
		l[section][name] = v["rule"] + ":" + section + "/" + name
	case isList && v["scope"] == "append":
		added := slices.DeleteFunc(slices.Clone(value.([]string)), func(item string) bool { return slices.Contains(below, item) })
		l[section][name] = slices.Concat(below, added)
	default:
		l[section][name] = value
	}
}

func (l configLayer) dotenv() family.Check {
	var lines []string
	for section, settings := range l {
		for name, value := range settings {
			if items, isList := value.([]string); isList {
				value = strings.Join(items, ",")
			}
			lines = append(lines, fmt.Sprintf("%s=%v", strings.ToUpper(section+"_"+name), value))
		}
	}
	slices.Sort(lines)
	return family.Unordered(family.LinesText(lines))
}
