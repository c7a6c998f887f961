package terminal

import "skillslate/tasks/builtin/family"

var releaseCut = &family.Family{
	Name: "release-cut",
	Command: family.Knob{
		{Key: "fragments", Alias: "notes", Says: "from news fragments", Asks: []string{
			"Tell users what changed from the news fragments",
			"Each author dropped a short text file describing their change, and those are what users should read",
			"Tell users what changed in the words of the news fragments, not those of the issue tracker"}},
		{Key: "tracker", Alias: "tickets", Says: "from the issue tracker's export", Asks: []string{
			"Tell users what changed from the issue tracker's export",
			"The spreadsheet of tickets has the wording that users should read about each change",
			"Ignore the news fragments, and tell users what changed from the issue tracker"}},
	},
	Output: family.Knob{
		{Key: "source", Alias: "whole", Says: "a full source tarball", Asks: []string{
			"packagers, who want the full source",
			"distribution maintainers, who run our tests and rebuild the manual from it",
			"auditors, who need not just the runtime files but the full source"}},
		{Key: "runtime", Alias: "slim", Says: "a runtime-only tarball", Asks: []string{
			"operators, who want only the runtime files",
			"small appliances, with no room for tests or manuals",
			"production hosts, which need just the runtime files rather than the full source"}},
	},
	Order: family.Hidden("ascending", "descending"),
	Rule:  family.Hidden("cache", "cli", "config", "export", "locale", "logging", "network", "parser", "plugins"),
	Scope: family.Knob{
		{Key: "minor", Alias: "series", Says: "minor release", Asks: []string{
			"it is a minor release", "it opens a new x.y series", "it is a minor release, not a maintenance one"}},
		{Key: "maintenance", Alias: "point", Says: "maintenance release", Asks: []string{
			"it is a maintenance release", "it stays within the present x.y series", "it is not a minor release but a maintenance one"}},
	},

	Describe: "Cut a {{.scope}} of a project: apply queued patches, bump the version, write the changelog {{.command}}, and publish {{.output}} with its checksum. Use for shipping a new version.",
	Ask: []string{
		"Please cut the next release of tally, queued patches included; {{.scope}}. {{.command}}. The download is for {{.output}}. Follow the project's release procedure.",
		"It is time to ship a version of tally, the way that its maintainers always do, from the patches to the changelog and the package. This one goes to {{.output}}, and {{.scope}}. {{.command}}.",
	},
	Title: "Cutting a {{.scope}} release",
	Inputs: []family.Input{
		{Name: "patches", About: "the numbers of the patches to take, separated by spaces"},
		{Name: "day", About: "the release date, as YYYY-MM-DD"},
	},
	Steps: []family.Step{
		{
			Text: "Apply each chosen `patches/NUMBER.patch` inside `project/` (strip one path component, leave no backup files), " +
				"and move it to `patches/applied/`. The others stay queued.",
			Script: `mkdir -p patches/applied
for number in $patches; do
  (cd project && patch -s -p1) < "patches/$number.patch" && mv "patches/$number.patch" patches/applied/
done`,
		},
		{
			Text: "`project/VERSION` holds X.Y.Z. The new VERSION is {{if eq .scope `minor`}}X.(Y+1).0{{else}}X.Y.(Z+1){{end}}. " +
				"Write it there and in the `TALLY_VERSION=` line of `project/bin/tally`, which stays executable. Other mentions of the old one are history: leave them.",
			Script: `version=$(awk -F. -v OFS=. '{ print $1, {{if eq .scope "minor"}}$2 + 1, 0{{else}}$2, $3 + 1{{end}} }' project/VERSION)
echo "$version" > project/VERSION
sed -i "s/^TALLY_VERSION=.*/TALLY_VERSION=$version/" project/bin/tally`,
		},
		{
			Text: "The pending changes are {{if eq .command `fragments`}}the files `changes/ISSUE.txt`, each one line of the form `AREA: SUMMARY`" +
				"{{else}}the rows of `tracker.csv` whose `state` is `merged` and whose `released` is empty{{end}}. " +
				"Those of the area `{{.rule}}` are announced elsewhere and get no entry. Each of the rest gets the line `- AREA: SUMMARY (#ISSUE)`, in {{.order}} numeric order of issue.",
			Script: `{{if eq .command "fragments"}}awk '{ issue = FILENAME; gsub(/[^0-9]/, "", issue); print "- " $0 " (#" issue ")" }' changes/*.txt
{{- else}}awk -F, '$2 == "merged" && $3 == "" { print "- " $4 ": " $5 " (#" $1 ")" }' tracker.csv{{end}} |
  grep -v '^- {{.rule}}:' | sort -t '#' -k 2n{{if eq .order "descending"}}r{{end}} > /tmp/entries`,
		},
		{
			Text: "In `project/CHANGELOG.md`, just above the newest section, insert the heading `## VERSION (DAY)`, a blank line, the entries and another blank line.",
			Script: `{ head -n 2 project/CHANGELOG.md; printf '## %s (%s)\n\n' "$version" "$day"; cat /tmp/entries; tail -n +2 project/CHANGELOG.md; } > /tmp/changelog
cat /tmp/changelog > project/CHANGELOG.md`,
		},
		{
			Text: "Retire all the pending changes, with an entry or without: {{if eq .command `fragments`}}delete their files. Leave `changes/README` and `tracker.csv` alone" +
				"{{else}}put VERSION in their `released` column. Leave the other rows and `changes/` alone{{end}}.",
			Script: `{{if eq .command "fragments"}}rm changes/*.txt{{else}}sed -i "s/,merged,,/,merged,$version,/" tracker.csv{{end}}`,
		},
		{
			Text: "Pack `dist/tally-VERSION.tar.gz`, with everything under one folder `tally-VERSION/` and permissions kept. From the updated `project/` it holds " +
				"{{if eq .output `source`}}every file except `local.env`{{else}}only `VERSION`, `CHANGELOG.md`, `bin/` and `lib/`{{end}}.",
			Script: `stage=$(mktemp -d)
cp -Rp project "$stage/tally-$version"
(cd "$stage/tally-$version" && rm -r local.env{{if eq .output "runtime"}} docs tests{{end}})
tar -czf "dist/tally-$version.tar.gz" -C "$stage" "tally-$version"`,
		},
		{
			Text:   "Append the tarball's line to `dist/SHA256SUMS`, as `sha256sum` prints it for the bare file name. Earlier releases stay, and nothing else is added to `dist/` or `project/`.",
			Script: `(cd dist && sha256sum "tally-$version.tar.gz" >> SHA256SUMS)`,
		},
	},
	Generate: generateRelease,
}
