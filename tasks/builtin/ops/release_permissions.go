package ops

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

var releasePermissions = &family.Family{
	Name: "release-permissions",
	Command: family.Knob{
		{Key: "shebang", Alias: "content", Says: "by their shebang line", Asks: []string{
			"A file is a program if it opens with a shebang",
			"Whatever starts with #! should be runnable, and nothing else",
			"Do not trust the manifest about what is a program: go by the shebang"}},
		{Key: "manifest", Alias: "declared", Says: "from the manifest", Asks: []string{
			"A file is a program if the manifest says so",
			"Only what the packager listed as a program should be runnable",
			"The manifest decides what is a program, and a shebang proves nothing"}},
	},
	Output: family.Knob{
		{Key: "csv", Alias: "sheet", Says: "a CSV audit table", Asks: []string{
			"a CSV of the modes", "a before-and-after record that opens in a spreadsheet", "a CSV of the modes, not an undo script"}},
		{Key: "undo", Alias: "revert", Says: "a shell script to undo it", Asks: []string{
			"a script to undo the change", "something that I can run to put the files back as they were", "an undo script rather than a CSV table"}},
	},
	Order: family.Hidden("changed", "all"),
	Rule:  permissionRules(),
	Scope: family.Knob{
		{Key: "everyone", Alias: "world", Says: "readable by everyone", Vars: family.Vars{"plain": "644", "runnable": "755"}, Asks: []string{
			"Everyone with a login needs to see the code",
			"Any account on the machine may look at the ordinary files",
			"The code should be open to everyone, not just to owner and group"}},
		{Key: "group", Alias: "team", Says: "readable by owner and group only", Vars: family.Vars{"plain": "640", "runnable": "750"}, Asks: []string{
			"Only the owner and the group should see the code",
			"The machine is shared, and unrelated accounts must be shut out",
			"Not everyone should see the code, just its owner and group"}},
	},

	Describe: "Fix the permissions in a deployed release: make it {{.scope}}, tell executables {{.command}}, lock down secrets, and write {{.output}}.",
	Ask: []string{
		"A bad copy has scrambled the permissions of a deployed release. Fix them to our standard. {{.scope}}. {{.command}}. I also need {{.output}}.",
		"Please fix the permissions in a release under releases/, by the house rules, and leave me {{.output}}. {{.command}}. {{.scope}}.",
	},
	Title: "Reset a release's permissions",
	Inputs: []family.Input{
		{Name: "release", About: "the name of the release's folder in releases/"},
		{Name: "secrets", About: "the names of the files in its conf/ that hold secrets, separated by spaces"},
	},
	Steps: []family.Step{
		{
			Text: "Work only on `releases/RELEASE`, and change nothing but modes. Do not follow symbolic links: what they point to stays as it is. First note each regular file's mode.",
			Script: `root="releases/$release"
find "$root" -type f -printf '%p %m\n' | sort > /tmp/before`,
		},
		{
			Text: "Give every folder, the release's own included, mode {{.runnable}}. Give the same to each file " +
				"{{if eq .command \"shebang\"}}whose first line starts with `#!`{{else}}that the release's `MANIFEST` lists as a `program`{{end}}, and {{.plain}} to the other files.",
			Script: `find "$root" -type d -exec chmod {{.runnable}} {} +
find "$root" -type f -exec chmod {{.plain}} {} +
{{if eq .command "shebang"}}find "$root" -type f -exec awk 'FNR == 1 && /^#!/ { print FILENAME }' {} +
{{- else}}awk -v root="$root" '$1 == "program" { print root "/" $2 }' "$root/MANIFEST"{{end}} | xargs -r chmod {{.runnable}}`,
		},
		{
			Text: "There are two exceptions. Files anywhere under the release's `var` get {{.state}}, and the secrets in its `conf` get {{.secret}}.",
			Script: `find "$root/var" -type f -exec chmod {{.state}} {} +
(cd "$root/conf" && chmod {{.secret}} $secrets)`,
		},
		{
			Text: `Record {{if eq .order "all"}}every regular file of the release, whether its mode changed or not{{else}}only the regular files whose mode has changed{{end}}, ` +
				"in any order, with paths that start at `releases/` and modes as three octal digits. " +
				"{{if eq .output \"csv\"}}Write `audit/RELEASE.csv`, with the header `path,before,after` and no quotes." +
				"{{else}}Write `audit/RELEASE.sh`, with a line `chmod OLD_MODE PATH` for each, without quotes, and no other line.{{end}}",
			Script: `mkdir -p audit
find "$root" -type f -printf '%p %m\n' | sort | paste -d ' ' /tmp/before - |
  awk '{{if eq .output "csv"}}BEGIN { print "path,before,after" } {{end}}{{if eq .order "changed"}}$2 != $4 {{end}}
{{- if eq .output "csv"}}{ print $1 "," $2 "," $4 }' > "audit/$release.csv"{{else}}{ print "chmod", $2, $1 }' > "audit/$release.sh"{{end}}`,
		},
	},
	Generate: generatePermissions,
}

// permissionRules pairs each mode for secrets with each for run-time state.
func permissionRules() family.Knob {
	var rules family.Knob
	for _, secret := range []string{"400", "440", "600"} {
		for _, state := range []string{"600", "640", "660"} {
			rules = append(rules, family.Option{Key: secret + "-" + state, Vars: family.Vars{"secret": secret, "state": state}})
		}
	}
	return rules
}

// Each has a %s for a random token.
var (
	permissionSecrets = []string{
		"# The service signs in with this.\nuser = app\npassword = %s\n",
		"url = https://app:%s@broker.corp.example/\nretries = 3\n",
		"# Replaces the sample value. Whoever has this can act as us.\nvalue = %s\n",
		"endpoint = https://api.corp.example\nheader = Authorization: Bearer %s\n",
		"# Signs our requests; it must never leave this machine.\nhmac = %s\n",
	}
	permissionDecoys = []string{
		"# The password is not kept here: it is fetched at start-up.\npassword_from = keyring\nbuild = %s\n",
		"# The public half, as printed on our web site.\nverify_key = %s\n",
		"token_lifetime = 3600\nmin_password_length = 12\nschema_checksum = %s\n",
		"# A made-up value to show the format. It opens nothing.\n# api_key = %s\n",
		"# Fingerprint of the server's published certificate.\npin = %s\n",
	}
)

// permissionContents draws a release's files. Scripts and declared programs overlap, but each has some that the other lacks.
func permissionContents(r *family.Rand) (contents map[string]string, programs, secrets []string) {
	programs = []string{"bin/serve", "bin/healthcheck", "tools/migrate.sh"}
	contents = map[string]string{
		"bin/serve":          "#!/bin/sh\n. lib/env.sh\nexec app --conf conf\n",
		"bin/healthcheck":    "test -s var/run/app.pid\n",
		"bin/NOTES":          "Scripts for this folder usually begin with\n#!/bin/sh\n",
		"tools/migrate.sh":   "#!/bin/sh\napp migrate \"$@\"\n",
		"tools/reindex":      "#!/bin/sh\napp reindex --all\n",
		"lib/env.sh":         "# Sourced by the launcher.\nexport LANG=C.UTF-8\n",
		"public/index.html":  "<!doctype html>\n<title>Welcome</title>\n",
		"public/css/app.css": "body { margin: 0 }\n",
		"var/run/app.pid":    fmt.Sprintln(r.Between(300, 9000)),
		"var/queue.state":    fmt.Sprintln("offset", r.Between(1000, 90000)),
		"MANIFEST":           "program " + strings.Join(programs, "\nprogram ") + "\ndata lib/env.sh\ndata tools/reindex\ndata public/index.html\n",
	}
	n := r.Between(2, 3)
	texts := slices.Concat(family.Sample(r, n, permissionSecrets), family.Sample(r, 4, permissionDecoys))
	for i, service := range family.Sample(r, len(texts), fleetServices) {
		contents["conf/"+service+".conf"] = fmt.Sprintf(texts[i], fleetToken(r))
		if i < n {
			secrets = append(secrets, service+".conf")
		}
	}
	return contents, programs, secrets
}

// permissionLog deploys three releases, and returns the one that is left running.
func permissionLog(r *family.Rand, releases []string) (log, live string) {
	endings := []string{
		"health checks failed, and the release before has the same fault; went back two releases",
		"health checks failed; went back to the release before",
		"health checks failed once, then passed; rollback cancelled",
	}
	var lines []string
	for i, release := range releases {
		lines = append(lines, family.DaysAgo(9-4*i).Format("2006-01-02")+" deployed "+release)
	}
	ending := r.IntN(len(endings))
	return family.LinesText(append(lines, family.DaysAgo(1).Format("2006-01-02")+" "+endings[ending])), releases[ending]
}

func generatePermissions(r *family.Rand, v family.Variant) family.Case {
	minor := r.Between(2, 30)
	releases := []string{fmt.Sprintf("3.%d.0", minor), fmt.Sprintf("3.%d.1", minor), fmt.Sprintf("3.%d.0", minor+1)}
	log, live := permissionLog(r, releases)
	contents, programs, secrets := permissionContents(r)
	files := sandbox.Tree{"deploy.log": {Data: log}, "shared/motd": {Data: "Maintenance is on Sundays.\n", Mode: 0o664}}
	// The two public files are right already, one for each audience, so that a record of changes alone is shorter.
	settled := map[string]fs.FileMode{"public/index.html": 0o644, "public/css/app.css": 0o640}
	names := slices.Sorted(maps.Keys(contents))
	for _, release := range releases {
		files["releases/"+release+"/public/motd"] = sandbox.File{Data: "../../../shared/motd", Mode: fs.ModeSymlink}
		for _, name := range names {
			mode, ok := settled[name]
			if !ok {
				mode = family.Pick[fs.FileMode](r, 0o777, 0o666, 0o664, 0o700, 0o644, 0o755)
			}
			files["releases/"+release+"/"+name] = sandbox.File{Data: contents[name], Mode: mode}
		}
	}
	root := "releases/" + live
	files[root+"/var"] = sandbox.File{Mode: fs.ModeDir | 0o777}
	files[root+"/public"] = sandbox.File{Mode: fs.ModeDir | 0o700}

	modes := map[string]string{}
	for name, text := range contents {
		class := "plain"
		switch {
		case slices.Contains(secrets, path.Base(name)):
			class = "secret"
		case strings.HasPrefix(name, "var/"):
			class = "state"
		case v["command"] == "shebang" && strings.HasPrefix(text, "#!"), v["command"] == "manifest" && slices.Contains(programs, name):
			class = "runnable"
		}
		modes[root+"/"+name] = v[class]
	}
	return family.Case{
		Files: files, Want: family.Want{Files: permissionChecks(files, modes, live, v), Exact: []string{"releases"}},
		Values: map[string]family.Value{
			"release": {Is: live, Clue: "the one that is running now, going by deploy.log"},
			"secrets": {Is: family.List(secrets), Clue: "the files in its conf/ that contain a real credential, and not just talk of one"},
		},
	}
}

// permissionChecks wants each file in its new mode, the folders above it in theirs, and the record.
func permissionChecks(files sandbox.Tree, modes map[string]string, release string, v family.Variant) map[string]family.Check {
	checks := map[string]family.Check{}
	table, undo := []string{"path,before,after"}, []string{}
	for _, name := range slices.Sorted(maps.Keys(modes)) {
		checks[name] = family.Same{Data: files[name].Data, Mode: permissionBits(modes[name])}
		for dir := path.Dir(name); dir != "releases"; dir = path.Dir(dir) {
			checks[dir] = family.WithMode{Mode: permissionBits(v["runnable"]), Check: family.Anything}
		}
		if before := fmt.Sprintf("%o", files[name].Perm()); before != modes[name] || v["order"] == "all" {
			table = append(table, name+","+before+","+modes[name])
			undo = append(undo, "chmod "+before+" "+name)
		}
	}
	if v["output"] == "csv" {
		checks["audit/"+release+".csv"] = family.Unordered(family.LinesText(table))
	} else {
		checks["audit/"+release+".sh"] = family.Unordered(family.LinesText(undo))
	}
	return checks
}

func permissionBits(octal string) fs.FileMode {
	bits, err := strconv.ParseUint(octal, 8, 9)
	if err != nil {
		panic(err) // a fault in the family, which its test finds
	}
	return fs.FileMode(bits)
}
