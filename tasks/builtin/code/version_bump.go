package code

import (
	"fmt"

	"skillslate/tasks/builtin/family"
)

var versionProject = project{
	language: shell, tool: "nextver",
	about:     "Works out the version of a client's next build. A line has the present version and the kind of change (fix, feature or breaking), as in `1.4.2 fix`.",
	files:     []string{"semver", "release", "numbering", "tags", "builds"},
	functions: []string{"next_version", "bump", "raise_version", "successor", "step_release", "roll_forward"},
	sample:    "2.7.3 breaking",
	smoke:     [2]testCase{{"1.4.2 fix", "1.4.3"}, {"3.1.0 feature", "3.2.0"}},
	drafts: [3]draft{
		{gives: "3.7.3", body: `
  local major minor patch kind
  IFS='. ' read -r major minor patch kind <<< "$1"
  case $kind in
    breaking) major=$((major + 1)) ;;
    feature) minor=$((minor + 1)) ;;
    *) patch=$((patch + 1)) ;;
  esac
  echo "$major.$minor.$patch"`},
		{gives: "2.8.0", body: `
  awk -F'[. ]' '$4 == "fix" { print $1 "." $2 "." ($3 + 1); next } { print $1 "." ($2 + 1) ".0" }' <<< "$1"`},
		{gives: "2.7.4", body: `
  local version=${1% *}
  if [ "${1#* }" = feature ]; then
    local series=${version%.*}
    echo "${series%.*}.$((${series#*.} + 1)).0"
  else
    echo "${version%.*}.$((${version##*.} + 1))"
  fi`},
	},
}

var patchCeilings = []int{9, 12, 15, 19, 24, 29, 39, 49, 99}

var versionBump = &family.Family{
	Name: "version-bump",
	Command: family.Knob{
		{Key: "promote", Alias: "finalise", Says: "promotes a pre-release to its final version", Asks: []string{
			"A pre-release is to be promoted to final",
			"Anything ending in the likes of -rc.2 should simply lose that ending",
			"A pre-release is promoted to final rather than having its counter advanced",
		}},
		{Key: "advance", Alias: "iterate", Says: "advances a pre-release's counter", Asks: []string{
			"A pre-release is to have its counter advanced",
			"Anything ending in the likes of -rc.2 should go on to -rc.3",
			"A pre-release is not promoted to final but has its counter advanced",
		}},
	},
	Output: family.Knob{
		{Key: "tag", Alias: "lettered", Says: "prints v-prefixed tags", Vars: family.Vars{"prefix": "v"}, Asks: []string{
			"they want v-prefixed tags",
			"their deploy hook ignores whatever starts with a digit",
			"bare numbers will not do for them, as they expect v-prefixed tags",
		}},
		{Key: "bare", Alias: "digits", Says: "prints bare numbers", Vars: family.Vars{"prefix": ""}, Asks: []string{
			"they want bare numbers",
			"their package index refuses whatever does not start with a digit",
			"they want bare numbers, and have no use for v-prefixed tags",
		}},
	},
	Order: family.Hidden("keep", "drop"),
	Rule:  hiddenNumbers(patchCeilings),
	Scope: family.Knob{
		{Key: "graduate", Alias: "stable", Says: "raises the major number", Asks: []string{
			"a breaking change in 0.x raises the major number",
			"an incompatible change takes 0.6.2 to 1.0.0",
			"a breaking change in 0.x raises the major number, not the minor",
		}},
		{Key: "incubate", Alias: "young", Says: "raises the minor number", Asks: []string{
			"a breaking change in 0.x raises the minor number",
			"an incompatible change takes 0.6.2 to 0.7.0",
			"a breaking change in 0.x leaves the major number alone and raises the minor",
		}},
	},

	Describe: "Repair a client's version bumping function in nextver, so that it {{.command}}, {{.scope}} for a breaking change in 0.x, and {{.output}}.",
	Ask: []string{
		"nextver gives a client the wrong next version. Repair their function to our release conventions. {{.command}}, and {{.scope}}. Note that {{.output}}.",
		"Version bumping is broken for one client of this repository; please fix it the house way. As agreed with them, {{.scope}}. {{.command}}. Also, {{.output}}.",
	},
	Title:  "Repair version bumping",
	Inputs: repairInputs,
	Steps: versionProject.steps(
		family.Step{
			Text: "A line is a version, a space, and `fix`, `feature` or `breaking`. The version is MAJOR.MINOR.PATCH, perhaps with a leading `v`, " +
				"perhaps followed by a pre-release `-LABEL.N`, and last perhaps by build metadata `+TEXT`.",
			Script: `
  local version=${1% *} kind=${1#* } build='' pre='' major minor patch
  if [[ $version == *+* ]]; then build=+${version#*+}; version=${version%%+*}; fi
  if [[ $version == *-* ]]; then pre=-${version#*-}; version=${version%%-*}; fi
  IFS=. read -r major minor patch <<< "${version#v}"`,
		},
		family.Step{
			Text: `A pre-release keeps its three numbers, whatever the kind of change, and {{if eq .command "promote"}}loses its -LABEL.N{{else}}its N rises by one{{end}}. ` +
				`Otherwise breaking raises MAJOR, feature MINOR and fix PATCH, by one, and the numbers after that one become 0. ` +
				`{{if eq .scope "incubate"}}But while MAJOR is 0, a breaking change counts as a feature.{{else}}That holds when MAJOR is 0, too.{{end}} ` +
				`A fix that would take PATCH above {{.rule}} counts as a feature.`,
			Script: `
  if [ -n "$pre" ]; then
    pre={{if eq .command "promote"}}''{{else}}${pre%.*}.$((${pre##*.} + 1)){{end}}
  elif [ "$kind" = breaking ]{{if eq .scope "incubate"}} && [ "$major" -gt 0 ]{{end}}; then
    major=$((major + 1)) minor=0 patch=0
  elif [ "$kind" = fix ] && [ "$patch" -lt {{.rule}} ]; then
    patch=$((patch + 1))
  else
    minor=$((minor + 1)) patch=0
  fi`,
		},
		family.Step{
			Text: "Print the new version {{if .prefix}}with{{else}}without{{end}} a leading `v`, whether or not the input had one, and {{.order}} any build metadata.",
			Script: `
  echo "{{.prefix}}$major.$minor.$patch$pre{{if eq .order "keep"}}$build{{end}}"`,
		},
	),
	Generate: generateVersions,
}

type version struct {
	prefix              string
	major, minor, patch int
	label               string // of a pre-release
	counter             int
	build               string
}

func (v version) String() string {
	text := fmt.Sprintf("%s%d.%d.%d", v.prefix, v.major, v.minor, v.patch)
	if v.label != "" {
		text += fmt.Sprintf("-%s.%d", v.label, v.counter)
	}
	return text + v.build
}

type change struct {
	from version
	kind string
}

func (c change) line() string { return c.from.String() + " " + c.kind }

func generateVersions(r *family.Rand, v family.Variant) family.Case {
	draw := func(major, patch int) version {
		return version{prefix: family.Pick(r, "", "v"), major: major, minor: r.Between(1, 14), patch: patch}
	}
	var changes []change
	for _, kind := range []string{"fix", "feature", "breaking"} {
		candidate, built := draw(r.Between(0, 9), r.IntN(4)), draw(r.Between(1, 9), r.IntN(8))
		candidate.label, candidate.counter = family.Pick(r, "alpha", "beta", "rc"), r.Between(1, 12)
		built.build = fmt.Sprintf("+ci.%d", r.Between(100, 999))
		both := candidate
		both.build = built.build
		for _, from := range []version{draw(0, r.IntN(8)), draw(r.Between(1, 12), r.IntN(8)), candidate, built, both} {
			changes = append(changes, change{from, kind})
		}
	}
	for _, ceiling := range patchCeilings {
		changes = append(changes, change{draw(r.IntN(5), ceiling-1), "fix"}, change{draw(r.IntN(5), ceiling), "fix"})
	}
	return repair(r, versionProject, changes, change.line, func(c change) string { return c.next(v).String() })
}

func (c change) next(v family.Variant) version {
	next := c.from
	switch {
	case next.label != "" && v["command"] == "promote":
		next.label = ""
	case next.label != "":
		next.counter++
	case c.kind == "breaking" && (next.major > 0 || v["scope"] == "graduate"):
		next.major, next.minor, next.patch = next.major+1, 0, 0
	case c.kind == "fix" && next.patch < v.Int("rule"):
		next.patch++
	default:
		next.minor, next.patch = next.minor+1, 0
	}
	if next.prefix = v["prefix"]; v["order"] == "drop" {
		next.build = ""
	}
	return next
}
