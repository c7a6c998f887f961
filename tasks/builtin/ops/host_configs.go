package ops

import (
	"fmt"
	"strconv"
	"strings"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

var hostConfigs = &family.Family{
	Name: "host-configs",
	Command: family.Knob{
		{Key: "private", Alias: "internal", Says: "private", Vars: family.Vars{"column": "3"}, Asks: []string{
			"Use each host's private interface",
			"The process must be reachable from inside our own network only",
			"The process should listen on the private side, never on the public one"}},
		{Key: "public", Alias: "external", Says: "public", Vars: family.Vars{"column": "4"}, Asks: []string{
			"Use each host's public interface",
			"The process must be reachable from the open internet",
			"The private side will not do: the process has to listen on the public one"}},
	},
	Output: family.Knob{
		{Key: "folders", Alias: "loose", Says: "as a folder for each machine", Asks: []string{
			"I want to find each machine's file in a folder of its own",
			"leave the results unpacked, so that I can browse them",
			"rsync will pick up a folder per machine, so no tarball"}},
		{Key: "tarball", Alias: "packed", Says: "as one compressed tarball", Asks: []string{
			"hand it over as a compressed tarball",
			"the deploy tool takes a single upload",
			"rather than a folder for each, pack the results into a tarball"}},
	},
	Order: family.Hidden("skip", "default"),
	Rule:  family.Hidden("2", "3", "4", "5", "6", "8", "10", "12", "16"),
	Scope: family.Knob{
		{Key: "proxy", Alias: "frontend", Says: "reverse proxy", Asks: []string{
			"the reverse proxy in front of our applications",
			"the daemon that forwards web requests to our applications",
			"the reverse proxy (the exporter is done)"}},
		{Key: "exporter", Alias: "monitoring", Says: "metrics exporter", Asks: []string{
			"the exporter that publishes their metrics", "the daemon that our monitoring scrapes", "the metrics exporter rather than the proxy"}},
	},

	Describe: "Render hosts' {{.scope}} configuration from a template and the inventory, bound to their {{.command}} addresses, {{.output}}.",
	Ask: []string{
		"New hosts need configuration for {{.scope}}. {{.command}}. Render it from the templates and the inventory by our conventions; {{.output}}.",
		"From inventory.csv and the templates, render the new hosts' configuration for {{.scope}}, as the fleet team does it; {{.output}}. {{.command}}.",
	},
	Title: "Render {{.scope}} configuration",
	Inputs: []family.Input{
		{Name: "hosts", About: "the hosts to configure, separated by spaces"},
		{Name: "revision", About: "the revision of the templates, such as r12"},
	},
	Steps: []family.Step{
		{
			Text: "Take the rows of `inventory.csv` for the hosts. A host with an empty `port` " +
				"{{if eq .order \"skip\"}}is left out, and gets no file{{else}}takes its site's `default_port` from `sites.csv`{{end}}.",
			Script: `awk -F, -v OFS=, -v hosts=" $hosts " '
{{- if eq .order "skip"}}index(hosts, " " $1 " ") && $6 != ""'
{{- else}}NR == FNR { port[$1] = $3; next }
  index(hosts, " " $1 " ") { if ($6 == "") $6 = port[$2]; print }' sites.csv{{end}} inventory.csv > /tmp/hosts.csv`,
		},
		{
			Text: "Fill in `templates/REVISION/{{.scope}}.conf` for each host, replacing every placeholder wherever it occurs and changing nothing else. " +
				"`@HOST@`, `@SITE@` and `@PORT@` are the host's own; `@ADDRESS@` is its `{{.command}}_ip`; `@RESOLVER@` is its site's `resolver` in `sites.csv`; " +
				"and `@WORKERS@` is {{.rule}} times its `cores`.",
			Script: `rendered=$(mktemp -d)
cut -d, -f1,2,{{.column}},5,6 /tmp/hosts.csv | while IFS=, read -r host site address cores port; do
  resolver=$(grep "^$site," sites.csv | cut -d, -f2)
  mkdir "$rendered/$host"
  sed -e "s/@HOST@/$host/g; s/@SITE@/$site/g; s/@PORT@/$port/g; s/@ADDRESS@/$address/g" \
    -e "s/@RESOLVER@/$resolver/g; s/@WORKERS@/$((cores * {{.rule}}))/g" "templates/$revision/{{.scope}}.conf" > "$rendered/$host/{{.scope}}.conf"
done`,
		},
		{
			Text: "{{if eq .output \"folders\"}}Save each result as `out/HOST/{{.scope}}.conf`." +
				"{{else}}Pack the results into the gzipped tar `out/{{.scope}}.tar.gz`, each as `HOST/{{.scope}}.conf`, with no other file.{{end}} " +
				"Put nothing else in `out`, and leave the templates and both tables as they are.",
			Script: `mkdir -p out
{{if eq .output "folders"}}cp -r "$rendered"/* out/{{else}}tar -czf out/{{.scope}}.tar.gz -C "$rendered" .{{end}}`,
		},
	},
	Generate: generateHostConfigs,
}

var hostHandovers = verdicts{
	yes: []string{
		"%s failed its first burn-in, but has passed with the new memory. It is all yours.",
		"Nothing is left to do on %s at our end.",
		"Racked, cabled and tested %s without a single error.",
		"The disk alarm on %s was a false one, so we have signed it off.",
		"%s is no longer waiting for parts: fitted, checked and handed over.",
		"We could not find anything wrong with %s. Take it.",
		"The switch that held up %s has been swapped, and that was the last obstacle.",
	},
	no: []string{
		"%s passed burn-in, and then its power supply died. A spare is on order.",
		"%s should be ready by the end of next week.",
		"I signed off %s by mistake, having read another machine's results. It is still untested.",
		"We had hoped to call %s ready, but it will not boot.",
		"%s is racked and cabled. All that remains is the two-day burn-in.",
		"%s works perfectly, but is the wrong model and goes back to the supplier.",
		"I would hand over %s today if its second disk had arrived.",
	},
}

// hostTemplates each have a %d for a number that differs between revisions.
var hostTemplates = map[string]string{
	"proxy": `# @HOST@ (@SITE@)
worker_processes @WORKERS@;
http {
    resolver @RESOLVER@;
    keepalive_timeout %d;
    server {
        listen @ADDRESS@:@PORT@;
        server_name @HOST@ @HOST@.@SITE@.` + family.HomeDomain + `;
        location / {
            proxy_set_header Host $host;
            proxy_pass http://app.@SITE@.` + family.HomeDomain + `;
        }
    }
}
`,
	"exporter": `# @HOST@ (@SITE@)
[listen]
address = @ADDRESS@:@PORT@
threads = @WORKERS@

[collect]
interval = %d
resolver = @RESOLVER@
labels = host:@HOST@,site:@SITE@,fqdn:@HOST@.@SITE@.` + family.HomeDomain + `
spool = $STATE_DIRECTORY/spool
`,
}

// addHostTemplates writes four revisions and their reviews, and returns the latest whose approval stands.
func addHostTemplates(r *family.Rand, files sandbox.Tree) string {
	first := r.Between(11, 40)
	var revisions []string
	for i := range 4 {
		revisions = append(revisions, fmt.Sprint("r", first+i))
		for daemon, template := range hostTemplates {
			files["templates/"+revisions[i]+"/"+daemon+".conf"] = sandbox.File{Data: fmt.Sprintf(template, first+15*i)}
		}
	}
	last, approved := "It turns out that "+revisions[2]+" drops slow clients, so its approval is withdrawn.", revisions[1]
	if r.OneIn(2) {
		last, approved = "We nearly withdrew "+revisions[2]+" over dropped clients, but the firewall was to blame.", revisions[2]
	}
	files["templates/reviews.txt"] = sandbox.File{Data: fleetThread(r,
		"Approved "+revisions[0]+".", revisions[1]+" looks right to me. Approved.", "Approved "+revisions[2]+" after a day's trial.",
		"I have pushed "+revisions[3]+", and hope to get it approved this week.", last)}
	return approved
}

func generateHostConfigs(r *family.Rand, v family.Variant) family.Case {
	files := sandbox.Tree{}
	revision := addHostTemplates(r, files)
	template := files["templates/"+revision+"/"+v["scope"]+".conf"].Data
	var sites [][]string
	for i, site := range fleetRegions {
		sites = append(sites, []string{site, fmt.Sprintf("10.%d.0.%d", i, r.Between(2, 9)), strconv.Itoa(r.Between(9000, 9400))})
	}

	var hosts []string
	var rows [][]string
	ready, rendered := r.Between(4, 5), family.Tar{}
	for i, number := range r.Perm(60)[:16] {
		at := r.IntN(len(sites))
		host, site, cores := fmt.Sprint("node", number+1), sites[at], 2<<r.IntN(4)
		addresses := map[string]string{"private": fmt.Sprintf("10.%d.1.%d", at, number+10), "public": fmt.Sprint("203.0.113.", number+100)}
		port, listed := site[2], ""
		if i%4 != 1 { // the second host, which is always ready, has no port of its own
			port = strconv.Itoa(r.Between(8000, 8400))
			listed = port
		}
		hosts = append(hosts, host)
		rows = append(rows, []string{host, site[0], addresses["private"], addresses["public"], strconv.Itoa(cores), listed})
		if i < ready && (listed != "" || v["order"] == "default") {
			rendered[host+"/"+v["scope"]+".conf"] = family.Text(strings.NewReplacer("@HOST@", host, "@SITE@", site[0], "@PORT@", port,
				"@ADDRESS@", addresses[v["command"]], "@RESOLVER@", site[1], "@WORKERS@", strconv.Itoa(cores*v.Int("rule"))).Replace(template))
		}
	}
	handover, chosen := hostHandovers.thread(r, hosts[:9], ready)
	files["notes/handover.txt"] = sandbox.File{Data: handover}
	files["sites.csv"] = sandbox.File{Data: "site,resolver,default_port\n" + family.CSVText(sites)}
	files["inventory.csv"] = sandbox.File{Data: "host,site,private_ip,public_ip,cores,port\n" + family.CSVText(family.Shuffled(r, rows))}
	return family.Case{
		Files: files, Want: family.Want{Files: hostDelivery(rendered, v), Exact: []string{"out"}},
		Values: map[string]family.Value{
			"hosts":    {Is: chosen, Clue: "those that notes/handover.txt shows to be ready for us now"},
			"revision": {Is: revision, Clue: "the latest one whose approval still stands"},
		},
	}
}

func hostDelivery(rendered family.Tar, v family.Variant) map[string]family.Check {
	if v["output"] == "tarball" {
		return map[string]family.Check{"out/" + v["scope"] + ".tar.gz": family.Gzip{Check: rendered}}
	}
	loose := map[string]family.Check{}
	for name, check := range rendered {
		loose["out/"+name] = check
	}
	return loose
}
