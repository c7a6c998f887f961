package ops

import (
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

var incidentArchive = &family.Family{
	Name: "incident-archive",
	Command: family.Knob{
		{Key: "sha256", Alias: "short", Says: "SHA-256", Asks: []string{
			"Their intake expects SHA-256", "Their intake takes only digests of 64 hex digits", "Their checker wants SHA-256, and rejects SHA-512"}},
		{Key: "sha512", Alias: "long", Says: "SHA-512", Asks: []string{
			"Their intake expects SHA-512", "Their intake takes only digests of 128 hex digits", "Their checker cannot handle SHA-256, so use SHA-512"}},
	},
	Output: family.Knob{
		{Key: "inside", Alias: "enclosed", Says: "stored inside the tarball", Asks: []string{
			"the list of sums goes inside the archive",
			"we can hand over only one attachment, so everything has to travel in it",
			"the list of sums belongs inside the archive, not beside it"}},
		{Key: "beside", Alias: "detached", Says: "stored beside the tarball", Asks: []string{
			"the list of sums goes beside the archive",
			"they want to read the list of sums without unpacking anything",
			"the list of sums must not be inside the archive, but beside it"}},
	},
	Order: family.Hidden("expand", "keep"),
	Rule:  family.Hidden("MANIFEST", "CHECKSUMS", "DIGESTS", "INVENTORY", "CONTENTS", "HASHES", "FILELIST", "INTEGRITY", "RECEIPT"),
	Scope: family.Knob{
		{Key: "logs", Alias: "messages", Says: "log files", Asks: []string{
			"the log files", "the messages that the software wrote as it ran", "the log files (not the metrics)"}},
		{Key: "metrics", Alias: "readings", Says: "metric samples", Asks: []string{
			"the metric samples", "the CPU and memory readings", "the metric samples rather than the log files"}},
	},

	Describe: "Pack the {{.scope}} of the hosts in an incident into an archive, with a manifest of {{.command}} checksums {{.output}}. Use to hand evidence to investigators.",
	Ask: []string{
		"The investigators of an incident want {{.scope}}, from some machines under hosts/. Pack the archive and its checksums in our standard way; {{.output}}. {{.command}}.",
		"From hosts/, archive {{.scope}} for the outside firm that is reviewing an incident, with checksums, by our evidence procedure. {{.command}}. Also, {{.output}}.",
	},
	Title: "Archive an incident's {{.scope}}",
	Inputs: []family.Input{
		{Name: "incident", About: "the incident's id"},
		{Name: "hosts", About: "the hosts to collect from, separated by spaces"},
	},
	Steps: []family.Step{
		{
			Text: "Collect every file under `hosts/HOST/{{.scope}}/` for each of the hosts, at any depth, except empty files and those whose names end in `.tmp`. " +
				"In the archive a file's path is `HOST/{{.scope}}/...`, with no folder above the host. Work on copies: nothing under `hosts/` may change.",
			Script: `stage=$(mktemp -d)
for host in $hosts; do mkdir "$stage/$host" && cp -r "hosts/$host/{{.scope}}" "$stage/$host/"; done
find "$stage" -type f \( -empty -o -name '*.tmp' \) -delete`,
		},
		{
			Text: "{{if eq .order \"expand\"}}Before taking checksums, decompress each collected `.gz` file, which loses that suffix." +
				"{{else}}Each collected `.gz` file goes in byte for byte, and its checksum is that of the compressed file.{{end}}",
			Script: `{{if eq .order "expand"}}find "$stage" -name '*.gz' -exec gunzip {} +{{end}}`,
		},
		{
			Text: "Make a manifest with a line for each collected file, in any order, as `{{.command}}sum` prints it: the digest, two spaces, and the path in the archive with no leading `./`. " +
				"The manifest does not list itself.",
			Script: `(cd "$stage" && find $hosts -type f | sort | xargs {{.command}}sum) > /tmp/manifest`,
		},
		{
			Text: "Pack the files into the gzip-compressed tar archive `evidence/INCIDENT.tar.gz`. " +
				"{{if eq .output \"inside\"}}The manifest goes at its top level, named `{{.rule}}`.{{else}}The manifest stays out of it, as `evidence/INCIDENT.{{.rule}}`.{{end}} Add nothing else to `evidence/`.",
			Script: `mkdir -p evidence
cp /tmp/manifest {{if eq .output "inside"}}"$stage/{{.rule}}"{{else}}"evidence/$incident.{{.rule}}"{{end}}
tar -czf "evidence/$incident.tar.gz" -C "$stage" .`,
		},
	},
	Generate: generateIncident,
}

var incidentReports = verdicts{
	yes: []string{
		"%s stopped answering at about the same time, and needed a hard reset.",
		"I called %s healthy earlier, but I had the wrong graph open. It went down too.",
		"No alert fired for %s, yet it served nothing for twenty minutes.",
		"%s did not escape either.",
		"I wish I could say that %s was fine. It froze along with the rest.",
		"We lost %s as well, though it came back by itself.",
	},
	no: []string{
		"%s paged us as down, but that was a faulty probe. It served throughout.",
		"%s crashed last month, which is another story. This time it held up.",
		"I expected %s to fail next, and it never did.",
		"All the traffic from the dead machines went to %s, which coped.",
		"Strike %s from my list of casualties; I mistyped the name.",
	},
}

var incidentMessages = map[string][]string{
	"logs":    {"INFO served batch %d", "WARN queue depth is %d", "INFO flushed %d records", "WARN lock held for %d ms"},
	"metrics": {"cpu_millicores %d", "memory_used_mb %d", "memory_cached_mb %d"},
}

const incidentIndex = `id,status,summary
INC-%d,closed,Certificate expired on the status page
INC-%d,closed,Several servers stopped responding (opened twice by mistake; see the other entry)
INC-%d,in review,Servers froze during the morning peak
INC-%d,in review,Office printers froze after an update
`

func generateIncident(r *family.Rand, v family.Variant) family.Case {
	hosts := family.Sample(r, 6, []string{"api-1", "api-2", "api-11", "cache-1", "db-1", "db-2", "queue-1", "web-1", "web-2", "web-12"})
	chosen, ago, number := hosts[:r.Between(2, 4)], r.Between(1, 9), r.Between(1000, 8999)
	incident := fmt.Sprint("INC-", number+2)
	files := sandbox.Tree{
		"incidents.csv": {Data: fmt.Sprintf(incidentIndex, number, number+1, number+2, number+3)},
		"war-room.txt":  {Data: "Topic: which servers went down in this morning's freeze?\n\n" + incidentReports.chat(r, chosen, hosts[len(chosen):])},
	}
	collected := map[string]string{}
	for _, host := range hosts {
		for _, kind := range []string{"logs", "metrics"} {
			for name, text := range incidentFolder(r, host+"/"+kind+"/", ago, incidentMessages[kind]) {
				data := text
				if strings.HasSuffix(name, ".gz") {
					data = family.Gzipped(text)
				}
				files["hosts/"+name] = sandbox.File{Data: data}
				switch {
				case !slices.Contains(chosen, host) || kind != v["scope"] || text == "" || strings.HasSuffix(name, ".tmp"):
				case v["order"] == "expand":
					collected[strings.TrimSuffix(name, ".gz")] = text
				default:
					collected[name] = data
				}
			}
		}
	}
	return family.Case{
		Files: files,
		Values: map[string]family.Value{
			"incident": {Is: incident, Clue: "the id under which the servers' freeze is being reviewed"},
			"hosts":    {Is: family.List(chosen), Clue: "those that really went down in it, going by war-room.txt"},
		},
		Want: family.Want{Files: incidentChecks(collected, "evidence/"+incident, v), Exact: []string{"evidence"}},
	}
}

// incidentFolder returns the uncompressed text of each file in one folder of a host.
func incidentFolder(r *family.Rand, dir string, ago int, messages []string) map[string]string {
	older := dir + "rotated/" + logMidnight(ago+1).Format(time.DateOnly) + ".gz"
	texts := map[string]string{
		dir + "current": logText(r, r.Between(4, 8), logMidnight(ago), messages),
		older:           logText(r, r.Between(4, 8), logMidnight(ago+1), messages),
	}
	if r.OneIn(2) {
		texts[dir+"buffer.tmp"] = logText(r, 1, logMidnight(ago), messages)
	}
	if r.OneIn(2) {
		texts[dir+"overflow"] = ""
	}
	return texts
}

func incidentChecks(collected map[string]string, stem string, v family.Variant) map[string]family.Check {
	members := family.Tar{}
	var sums []string
	for _, name := range slices.Sorted(maps.Keys(collected)) {
		members[name] = family.Text(collected[name])
		sums = append(sums, incidentDigest(v["command"], collected[name])+"  "+name)
	}
	manifest := family.Unordered(family.LinesText(sums))
	checks := map[string]family.Check{stem + ".tar.gz": family.Gzip{Check: members}}
	if v["output"] == "inside" {
		members[v["rule"]] = manifest
	} else {
		checks[stem+"."+v["rule"]] = manifest
	}
	return checks
}

func incidentDigest(algorithm, data string) string {
	if algorithm == "sha256" {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(data)))
	}
	return fmt.Sprintf("%x", sha512.Sum512([]byte(data)))
}
