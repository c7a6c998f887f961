package terminal

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

// symptoms pair an alert's summary with a complaint that means it, while brushing against another.
var symptoms = []struct{ summary, complaint string }{
	{"Login failures above 5%", "Pages were quick enough, but it kept refusing a password that I know is right."},
	{"Page latency above 8 s", "I could log in and my payment went through, but every click took an age."},
	{"Outbound mail queue stalled", "My payment worked at once, yet the confirmation took hours to reach my inbox."},
	{"Payment gateway timeouts", "Your mail with the offer came and I found the item, but my card was never accepted at the last step."},
	{"Search index out of date", "I uploaded a listing without trouble, but typing its name in the box found nothing."},
	{"Upload volume full", "Search and login were fine. It just would not take the photos that I tried to attach."},
}

var baselineConfig = map[string]int{"cache_mb": 512, "keepalive": 75, "pool_size": 20, "retries": 3, "timeout": 30, "workers": 8}

type logRecord struct {
	at              time.Time // true, as the survey has it
	level           string
	message, masked string
}

type incidentHost struct {
	name    string
	groups  map[string]string        // by scope
	ahead   map[string]time.Duration // by command
	config  map[string]int
	records []logRecord
}

type incidentAlert struct {
	id             string
	host           *incidentHost
	fired, cleared time.Time
}

func generateIncident(r *family.Rand, v family.Variant) family.Case {
	hosts, kinds := drawHosts(r), family.Sample(r, 4, symptoms)
	table, customers := [][]string{{"id", "host", "fired", "cleared", "summary"}}, r.People(6)
	var alerts []incidentAlert
	for i, kind := range kinds {
		fired := family.DaysAgo(1).Add(time.Duration(3*3600*i+r.IntN(3600)) * time.Second)
		a := incidentAlert{fmt.Sprint("AL-", 4100+10*i+r.IntN(10)), family.Pick(r, hosts...), fired, fired.Add(time.Duration(r.Between(6, 15)) * time.Minute)}
		a.log(r, hosts, customers)
		alerts, table = append(alerts, a), append(table, []string{a.id, a.host.name, a.fired.Format(time.RFC3339), a.cleared.Format(time.RFC3339), kind.summary})
	}
	chosen := r.IntN(len(alerts))
	files := sandbox.Tree{
		"alerts.csv":    {Data: family.CSVText(table)},
		"baseline.conf": {Data: configText(r, baselineConfig)},
		"complaint.txt": {Data: "From: " + customers[0].Name + "\nSubject: Trouble yesterday\n\n" + kinds[chosen].complaint + "\n"},
	}
	inventory, survey := "host,tier,site\n", "host,ahead_seconds\n"
	for _, h := range hosts {
		inventory += fmt.Sprintf("%s,%s,%s\n", h.name, h.groups["tier"], h.groups["site"])
		survey += fmt.Sprintf("%s,%.0f\n", h.name, h.ahead["ntp"].Seconds())
		h.addFiles(r, files)
	}
	files["inventory.csv"], files["ntp-survey.csv"] = sandbox.File{Data: inventory}, sandbox.File{Data: survey}
	return family.Case{
		Files:  files,
		Values: map[string]family.Value{"alert": {Is: alerts[chosen].id, Clue: "the one that accounts for what the customer describes in complaint.txt"}},
		Want: family.Want{Exact: []string{"bundles"}, Files: map[string]family.Check{
			"bundles/" + alerts[chosen].id + ".tar.gz": family.Gzip{Check: alerts[chosen].bundle(v, hosts)},
		}},
	}
}

// drawHosts returns a host for each tier at each site, in order of name.
func drawHosts(r *family.Rand) []*incidentHost {
	var hosts []*incidentHost
	for i, place := range r.Perm(6) {
		ahead, keys := time.Duration(r.Between(-90, 90))*time.Second, family.Shuffled(r, slices.Sorted(maps.Keys(baselineConfig)))
		h := &incidentHost{
			name: fmt.Sprint("node", 10+10*i+r.IntN(10)), config: maps.Clone(baselineConfig),
			groups: map[string]string{"tier": []string{"web", "api", "worker"}[place%3], "site": []string{"dublin", "oslo"}[place%2]},
			ahead:  map[string]time.Duration{"ntp": ahead, "beacon": ahead + time.Duration(r.Between(2, 9))*time.Second},
		}
		h.config[family.Pick(r, keys[0], keys[0], "trace")] += r.Between(1, 9)
		if r.OneIn(3) {
			delete(h.config, keys[1])
		}
		hosts = append(hosts, h)
	}
	return hosts
}

// log plants a warning between each two lengths of lead-in on the alert's host, and records of any level on every host.
func (a incidentAlert) log(r *family.Rand, hosts []*incidentHost, customers []family.Person) {
	add := func(h *incidentHost, level string, seconds int) {
		event := family.Pick(r, "request retried", "session expired", "upstream slow", "connection reset", "pool nearly full")
		detail := family.Pick(r, [2]string{"user=" + family.Pick(r, customers...).Email("mail.example"), "user=[email]"}, [2]string{fmt.Sprint("peer=192.0.2.", r.Between(2, 250)), "peer=[ip]"})
		h.records = append(h.records, logRecord{a.fired.Add(time.Duration(seconds) * time.Second), level, event + " " + detail[0], event + " " + detail[1]})
	}
	for minutes := 12; minutes < 55; minutes += 5 {
		add(a.host, "WARN", -60*minutes-r.IntN(60))
	}
	add(a.host, "INFO", -r.Between(60, 300))
	add(a.host, "ERROR", -r.Between(1, 50))
	for _, h := range hosts {
		add(h, family.Pick(r, "DEBUG", "INFO", "WARN", "ERROR"), r.Between(10, 300))
		// Close to the alert's end, where an uncorrected clock puts it on the wrong side.
		add(h, family.Pick(r, "WARN", "ERROR"), int(a.cleared.Sub(a.fired).Seconds())+r.Between(-30, 30))
	}
}

func (h *incidentHost) addFiles(r *family.Rand, files sandbox.Tree) {
	sent := family.DaysAgo(1).Add(-3 * time.Hour)
	lines := []string{sent.Add(h.ahead["beacon"]).Format(time.RFC3339) + " INFO beacon sent=" + sent.Format(time.RFC3339)}
	for _, record := range h.records {
		line := record.at.Add(h.ahead["ntp"]).Format(time.RFC3339) + " " + record.level + " " + record.message
		if record.level == "ERROR" {
			line += fmt.Sprintf("\n    at handler.serve line %d", r.Between(20, 400))
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	dir, third := "hosts/"+h.name+"/", len(lines)/3
	files[dir+"app.log.2.gz"] = sandbox.File{Data: family.Gzipped(family.LinesText(lines[:third]))}
	files[dir+"app.log.1"] = sandbox.File{Data: family.LinesText(lines[third : 2*third])}
	files[dir+"app.log"] = sandbox.File{Data: family.LinesText(lines[2*third:])}
	files[dir+"app.conf"] = sandbox.File{Data: "# " + h.name + ", once had workers=4\n" + configText(r, h.config)}
}

func configText(r *family.Rand, config map[string]int) string {
	var lines []string
	for _, key := range family.Shuffled(r, slices.Sorted(maps.Keys(config))) {
		lines = append(lines, fmt.Sprint(key, "=", config[key]))
	}
	return family.LinesText(lines)
}

func (a incidentAlert) bundle(v family.Variant, hosts []*incidentHost) family.Tar {
	from := a.fired.Add(-time.Duration(v.Int("rule")) * time.Minute)
	drift, errorCounts := family.CSV{{"host", "key", "baseline", "actual"}}, map[string]int{}
	var timeline []string
	for _, h := range hosts {
		if h.groups[v["scope"]] != a.host.groups[v["scope"]] {
			continue
		}
		drift, errorCounts[h.name] = append(drift, h.drift()...), 0
		for _, record := range h.records {
			at := record.at.Add(h.ahead["ntp"] - h.ahead[v["command"]])
			if at.Before(from) || at.After(a.cleared) || !strings.Contains(v["pattern"], record.level) {
				continue
			}
			if v["output"] == "redacted" {
				record.message = record.masked
			}
			if record.level == "ERROR" {
				errorCounts[h.name]++
			}
			timeline = append(timeline, strings.Join([]string{at.Format(time.RFC3339), h.name, record.level, record.message}, " "))
		}
	}
	slices.Sort(timeline)
	return family.Tar{"timeline.log": family.Text(family.LinesText(timeline)), "drift.csv": drift, "errors.json": family.JSON{Value: errorCounts}}
}

func (h *incidentHost) drift() (rows [][]string) {
	both := maps.Clone(baselineConfig)
	maps.Copy(both, h.config)
	for _, key := range slices.Sorted(maps.Keys(both)) {
		if was, now := settingOf(baselineConfig, key), settingOf(h.config, key); was != now {
			rows = append(rows, []string{h.name, key, was, now})
		}
	}
	return rows
}

func settingOf(config map[string]int, key string) string {
	if value, set := config[key]; set {
		return fmt.Sprint(value)
	}
	return "unset"
}
