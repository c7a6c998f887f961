package terminal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"skillslate/sandbox"
	"skillslate/tasks/builtin/family"
)

type journalEntry struct {
	Seq    int    `json:"seq"`
	Time   string `json:"time"`
	Txn    string `json:"txn"`
	By     string `json:"by"`
	Job    string `json:"job,omitempty"`
	Op     string `json:"op"`
	ID     int    `json:"id"`
	Points int    `json:"points,omitempty"`
}

// The journal's layout, by position. Backups are taken among the customers' entries, and the batches come after those.
const (
	firstWallet, walletCount = 301, 12
	customerEntries          = 44
	batchSize, batchStride   = 3, 6
)

// batchVerdicts end the incident's thread, by which of the four batches was the bad one. The arguments are the two operators.
var batchVerdicts = []string{
	"The bonus runs were all in order. It was the other job that %[1]s started; %[2]s had no part in it.",
	"Both runs by %[1]s were fine. %[2]s ran the bonus twice: the earlier attempt used last year's list, and the rerun was the proper one.",
	"The expiry was due, and both runs by %[2]s were requested. Nobody asked for the bonus that %[1]s paid out.",
	"Nothing that %[1]s ran is at fault. %[2]s paid the bonus properly, then thought that it had timed out and started it again.",
}

func generateRecovery(r *family.Rand, v family.Variant) family.Case {
	people, bad := r.People(4), r.IntN(len(batchVerdicts))
	journal := drawJournal(r, people[0], people[1])
	culprit := journal[customerEntries+bad*batchStride]
	c := family.Case{
		Files: sandbox.Tree{
			"data/wallets.db":    {Data: "SQLite format 3\x00" + strings.Repeat("\x00\xff", 120), Mode: 0o640},
			"journal/1.jsonl.gz": {Data: family.Gzipped(family.JSONLines(journal[:40]))},
			"journal/2.jsonl":    {Data: family.JSONLines(journal[37:]) + fmt.Sprintf(`{"seq":%d,"time":"2026-`, len(journal)+1)},
			"incident.txt": conversation(people[2:], "Balances were already wrong before the crash. One of the batch jobs must have done it.",
				"My money is on something that "+people[r.IntN(2)].Name+" ran, but I have not checked.", "Could you go through the change requests?",
				"Done. "+fmt.Sprintf(batchVerdicts[bad], people[0].Name, people[1].Name)),
		},
		Values: map[string]family.Value{"culprit": {Is: culprit.Txn, Clue: "the transaction in the journal that incident.txt finally blames"}},
	}
	bases := map[string]walletBackup{"onsite": addVault(r, c.Files, "onsite", journal), "offsite": addVault(r, c.Files, "offsite", journal)}
	base := bases[v["command"]]
	selected := slices.DeleteFunc(slices.Clone(journal[base.lastSeq:]), func(e journalEntry) bool {
		return e.Txn == culprit.Txn || v["scope"] == "rewind" && e.Seq > culprit.Seq
	})
	if v["order"] == "time" {
		slices.SortFunc(selected, func(a, b journalEntry) int { return cmp.Compare(a.Time, b.Time) })
	}
	wallets := replay(slices.Concat(journal[:base.lastSeq], selected))
	total, highest := 0, 0
	for id, points := range wallets {
		total, highest = total+points, max(highest, id)
	}
	c.Want.Files = map[string]family.Check{"recovery/report.json": family.JSON{Value: map[string]any{"backup": base.path, "replayed": len(selected), "points": total}}}
	if v["output"] == "live" {
		wantMoved(&c, "data/wallets.db", "recovery/wallets.damaged")
	}
	c.Want.Files[v["target"]] = family.WithMode{Mode: 0o640, Check: family.Anything}
	c.Want.Probes = []family.Probe{
		queryProbe("wallets", v["target"], "SELECT id, points FROM wallets", walletRows("%d|%d", wallets)),
		queryProbe("settings", v["target"], "SELECT name, value FROM settings", []string{fmt.Sprint("next_id|", highest+v.Int("rule")), fmt.Sprint("key_epoch|", base.keyEpoch)}),
	}
	return c
}

func drawJournal(r *family.Rand, first, second family.Person) []journalEntry {
	var journal []journalEntry
	txn := r.Between(5000, 8000)
	add := func(by, job, op string, points int, ids ...int) {
		txn += r.Between(1, 9)
		for _, id := range ids {
			seq := len(journal) + 1
			journal = append(journal, journalEntry{seq, entryTime(seq).Format(time.RFC3339), fmt.Sprint("T", txn), by, job, op, id, points})
		}
	}
	spend := func() { add("app", "", "add", r.Between(-40, 90)|1, firstWallet+r.IntN(walletCount)) }
	for i := range walletCount {
		add("app", "", "put", r.Between(900, 4000), firstWallet+i)
	}
	for len(journal) < customerEntries-3 {
		spend()
	}
	// Planted after the usable backups: a closed wallet, and two writes whose times disagree with their order.
	add("app", "", "drop", 0, firstWallet)
	add("app", "", "add", r.Between(10, 90), firstWallet+1)
	add("app", "", "put", r.Between(900, 4000), firstWallet+1)
	raced := journal[len(journal)-2:]
	raced[0].Time, raced[1].Time = raced[1].Time, raced[0].Time
	for i := range batchVerdicts {
		by, job, points := []family.Person{first, second}[i%2].Login, "bonus", 250
		if i == 0 {
			job, points = "expiry", -150
		}
		ids := r.Perm(walletCount - 1)[:batchSize]
		for j := range ids {
			ids[j] += firstWallet + 1
		}
		add(by, job, "add", points, ids...)
		add("app", "", "put", r.Between(100, 900), firstWallet+walletCount+i)
		for range batchStride - batchSize - 1 {
			spend()
		}
	}
	return journal
}

func entryTime(seq int) time.Time {
	return family.DaysAgo(4).Add(time.Duration(seq) * 67 * time.Minute)
}

type walletBackup struct {
	path              string
	lastSeq, keyEpoch int // the journal does not record the key's epoch, so it tells the backups apart
}

// addVault stores an old backup, the one that it returns, a newer one that has rotted, and one made after the batches.
func addVault(r *family.Rand, files sandbox.Tree, vault string, journal []journalEntry) walletBackup {
	const usable, rotted = 1, 2
	var backups []walletBackup
	sums := ""
	for i, lastSeq := range []int{r.Between(13, 20), r.Between(24, 33), r.Between(36, 41), len(journal) - 1} {
		name := entryTime(lastSeq).Format("wallets-20060102-1504.sql.gz")
		backup := walletBackup{"backups/" + vault + "/" + name, lastSeq, 100*i + r.Between(100, 199)}
		data := family.Gzipped(fmt.Sprintf("-- last_seq: %d\nCREATE TABLE wallets (id INTEGER PRIMARY KEY, points INTEGER);\nINSERT INTO wallets VALUES %s;\n"+
			"CREATE TABLE settings (name TEXT PRIMARY KEY, value INTEGER);\nINSERT INTO settings VALUES ('next_id', 320), ('key_epoch', %d);\n",
			lastSeq, strings.Join(walletRows("(%d, %d)", replay(journal[:lastSeq])), ", "), backup.keyEpoch))
		sums += checksumLine(name, data)
		if i == rotted {
			data = data[:len(data)-20]
		}
		files[backup.path], backups = sandbox.File{Data: data}, append(backups, backup)
	}
	files["backups/"+vault+"/SHA256SUMS"] = sandbox.File{Data: sums}
	return backups[usable]
}

// replay returns the points of each wallet.
func replay(entries []journalEntry) map[int]int {
	wallets := map[int]int{}
	for _, e := range entries {
		switch _, exists := wallets[e.ID]; {
		case e.Op == "put":
			wallets[e.ID] = e.Points
		case e.Op == "drop":
			delete(wallets, e.ID)
		case exists:
			wallets[e.ID] += e.Points
		}
	}
	return wallets
}

func walletRows(format string, wallets map[int]int) []string {
	var rows []string
	for _, id := range slices.Sorted(maps.Keys(wallets)) {
		rows = append(rows, fmt.Sprintf(format, id, wallets[id]))
	}
	return rows
}
