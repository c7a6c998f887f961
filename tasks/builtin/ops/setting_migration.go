package ops

import (
	"fmt"
	"strings"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

var settingMigration = &family.Family{
	Name: "setting-migration",
	Command: family.Knob{
		{Key: "database", Alias: "sql", Says: "database", Asks: []string{
			"the one that cuts off slow database calls", "how long they wait for Postgres", "the limit on database queries, not the one on cache look-ups"}},
		{Key: "cache", Alias: "redis", Says: "cache", Asks: []string{
			"the one that cuts off slow cache calls", "how long they wait for Redis", "the limit on cache look-ups rather than that on database queries"}},
	},
	Output: family.Knob{
		{Key: "beside", Alias: "adjacent", Says: "beside each edited file", Asks: []string{
			"Put a copy of the original beside whatever you touch",
			"Whoever opens a service's directory should find the previous version right there",
			"Leave the originals beside the new versions, rather than in a central place"}},
		{Key: "central", Alias: "gathered", Says: "in one central folder", Asks: []string{
			"All the originals should end up in a central folder",
			"Save the previous versions, but do not clutter the services' own directories",
			"Do not leave the originals beside the new versions: gather them in a central place"}},
	},
	Order: family.Hidden("keep", "overwrite"),
	Rule:  family.Hidden("12000", "15000", "18000", "20000", "25000", "30000", "35000", "40000", "45000"),
	Scope: family.Knob{
		{Key: "production", Alias: "live", Says: "production", Asks: []string{
			"what runs in production", "the instances that real customers use", "the production instances; staging is for another day"}},
		{Key: "staging", Alias: "rehearsal", Says: "staging", Asks: []string{
			"what runs in staging", "the instances where we rehearse releases", "the staging instances, not the production ones"}},
	},

	Describe: "Migrate the {{.command}} timeout in services' {{.scope}} INI files to its new setting in milliseconds, with backups kept {{.output}}.",
	Ask: []string{
		"The client library has renamed a timeout setting, and our services' INI files must follow, by the usual procedure. Migrate {{.command}}. Do it only for {{.scope}}. {{.output}}.",
		"Please migrate a timeout in the INI files under services/ to its new setting, as we always do: {{.command}}. {{.output}}. This round is for {{.scope}}.",
	},
	Title: "Migrate the {{.command}} timeout in {{.scope}}",
	Inputs: []family.Input{
		{Name: "services", About: "the services to migrate, separated by spaces"},
		{Name: "setting", About: "the new name of the setting"},
	},
	Steps: []family.Step{
		{
			Text: "Look at `services/SERVICE/{{.scope}}.ini` for each of the services. It is due only if its `[{{.command}}]` section has a setting named exactly `timeout`; " +
				"a comment does not count. Files that are not due are neither changed nor backed up.",
			Script: `due=$(for name in $services; do
  awk -v name="$name" '/^\[/ { inside = $0 == "[{{.command}}]" } inside && $1 == "timeout" { print name }' "services/$name/{{.scope}}.ini"
done)`,
		},
		{
			Text: "Copy each file that is due, as it is, to " +
				"{{if eq .output \"beside\"}}`services/SERVICE/{{.scope}}.ini.orig`{{else}}`rollback/SERVICE-{{.scope}}.ini`{{end}}. Leave no other new file under `services`.",
			Script: `{{if eq .output "beside"}}for name in $due; do cp "services/$name/{{.scope}}.ini"{,.orig}; done
{{- else}}mkdir -p rollback
for name in $due; do cp "services/$name/{{.scope}}.ini" "rollback/$name-{{.scope}}.ini"; done{{end}}`,
		},
		{
			Text: "In that section alone, replace the `timeout` line, where it stands, by `SETTING = N`. The old value is in seconds; N is whole milliseconds, but at most {{.rule}}. " +
				"If the section has the new setting already, " +
				"{{if eq .order \"keep\"}}that line stays as it is, and the `timeout` line is just deleted{{else}}delete that line: the converted value takes over{{end}}. " +
				"Every other line stays, comments and blank lines too.",
			Script: `for name in $due; do
  file="services/$name/{{.scope}}.ini"
  awk -v setting="$setting" '/^\[/ { inside = $0 == "[{{.command}}]" }
{{- if eq .order "keep"}}
    NR == FNR { if (inside && $1 == setting) present = 1; next }
    inside && $1 == "timeout" && present { next }
{{- else}}
    inside && $1 == setting { next }
{{- end}}
    inside && $1 == "timeout" { ms = $3 * 1000; $0 = setting " = " (ms > {{.rule}} ? {{.rule}} : ms) }
    { print }' "$file" {{if eq .order "keep"}}"$file" {{end}}> /tmp/migrated.ini && cat /tmp/migrated.ini > "$file"
done`,
		},
	},
	Generate: generateMigration,
}

var migrationConsents = verdicts{
	yes: []string{
		"No objection from %s. Go ahead whenever you like.",
		"I asked you to hold off on %s, but our freeze ended this morning, so count us in.",
		"%s cannot wait to be rid of the old name.",
		"We were worried about %s, tested it, and nothing broke. Please include it.",
		"Do not leave %s out this time!",
		"I see no reason to delay %s any longer.",
		"%s is yours to change. No need to ask us again.",
	},
	no: []string{
		"Go ahead with the others, but %s has to wait for its audit.",
		"I said yes for %s at the stand-up. I take that back: our build is broken.",
		"%s will be happy to join, once the spring sale is over.",
		"No objection in principle, but I do not own %s, and its owner has yet to be asked.",
		"Please include %s in the next round rather than this one.",
		"We tested %s and hoped to approve it today. It crashed at start-up.",
		"Would it be safe for %s? Do nothing until I have heard from the vendor.",
	},
}

// migrationTimeouts are a section's two settings, in milliseconds. Zero is not set.
type migrationTimeouts struct{ old, renamed int }

func (t migrationTimeouts) lines(setting string) string {
	var lines strings.Builder
	if t.old > 0 {
		fmt.Fprintf(&lines, "timeout = %g\n", float64(t.old)/1000)
	}
	if t.renamed > 0 {
		fmt.Fprintf(&lines, "%s = %d\n", setting, t.renamed)
	}
	return lines.String()
}

func (t migrationTimeouts) migrated(v family.Variant) migrationTimeouts {
	if t.renamed > 0 && v["order"] == "keep" {
		return migrationTimeouts{renamed: t.renamed}
	}
	return migrationTimeouts{renamed: min(t.old, v.Int("rule"))}
}

// drawMigrationTimeouts plants a case in each of the first services: above every cap, half migrated, and not due.
func drawMigrationTimeouts(r *family.Rand, service int) migrationTimeouts {
	switch service {
	case 0:
		return migrationTimeouts{old: 10000 * r.Between(5, 12)}
	case 1:
		return migrationTimeouts{old: 1000 * r.Between(5, 9), renamed: 250 * r.Between(2, 12)}
	case 2:
		return migrationTimeouts{}
	}
	return migrationTimeouts{old: 500 * r.Between(1, 23)}
}

func migrationINI(service, environment, setting string, timeouts map[string]migrationTimeouts) string {
	return fmt.Sprintf(`; %[1]s (%[2]s)
[server]
port = 8080
timeout = 30

[database]
url = postgres://db.%[2]s.%[3]s/%[1]s
; timeout = 3
%[4]sidle_timeout = 600

[cache]
url = redis://cache.%[2]s.%[3]s
connect_timeout = 2
%[5]sprefix = %[1]s
`, service, environment, family.HomeDomain, timeouts["database"].lines(setting), timeouts["cache"].lines(setting))
}

func generateMigration(r *family.Rand, v family.Variant) family.Case {
	services, agreed := family.Sample(r, 9, fleetServices), r.Between(4, 5)
	replies, chosen := migrationConsents.thread(r, services, agreed)
	names := family.Sample(r, 3, []string{"deadline_ms", "timeout_ms", "wait_ms", "max_wait_ms", "budget_ms"})
	pinned := r.IntN(len(names))
	setting := names[pinned]
	files := sandbox.Tree{
		"notes/replies.txt": {Data: replies},
		"vendor/versions":   {Data: fmt.Sprintf("logkit 4.1\nnetclient 4.%d\ntracer 4.5\n", 2*pinned+1)},
		"vendor/netclient-changes.md": {Data: fmt.Sprintf("## 4.4\nRenamed `%[2]s` to `%[3]s`.\n\n## 4.2\nRenamed `%[1]s` to `%[2]s`.\n\n"+
			"## 4.0\nDeprecated `timeout` (seconds) for `%[1]s`.\n", names[0], names[1], names[2])},
	}
	want := map[string]family.Check{}
	for i, service := range services {
		for _, environment := range []string{"production", "staging"} {
			name := "services/" + service + "/" + environment + ".ini"
			timeouts := map[string]migrationTimeouts{"database": drawMigrationTimeouts(r, i), "cache": drawMigrationTimeouts(r, i)}
			files[name] = sandbox.File{Data: migrationINI(service, environment, setting, timeouts)}
			if i >= agreed || environment != v["scope"] || timeouts[v["command"]].old == 0 {
				continue
			}
			backup := name + ".orig"
			if v["output"] == "central" {
				backup = "rollback/" + service + "-" + environment + ".ini"
			}
			timeouts[v["command"]] = timeouts[v["command"]].migrated(v)
			want[name], want[backup] = family.Text(migrationINI(service, environment, setting, timeouts)), family.Text(files[name].Data)
		}
	}
	return family.Case{
		Files: files, Want: family.Want{Files: want, Exact: []string{"services", "rollback"}},
		Values: map[string]family.Value{
			"services": {Is: chosen, Clue: "those that are cleared for this round in notes/replies.txt"},
			"setting":  {Is: setting, Clue: "what it is called in the version of netclient that we use; see vendor/"},
		},
	}
}
