package data

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"skillslate/tasks/builtin/family"
)

var customerRanking = &family.Family{
	Name: "customer-ranking",
	Command: family.Knob{
		{Key: "revenue", Alias: "spend", Says: "by revenue", Vars: family.Vars{"score": "sum(cents)", "meaning": "the sum of their `cents`"}, Asks: []string{
			"Rank them by revenue",
			"Whoever spent the most with us comes top",
			"It is the revenue that counts, not the number of orders",
		}},
		{Key: "frequency", Alias: "often", Says: "by number of orders", Vars: family.Vars{"score": "count(*)", "meaning": "how many there are"}, Asks: []string{
			"Rank them by their number of orders",
			"Whoever bought most often comes top",
			"Never mind revenue: the number of orders decides",
		}},
	},
	Output: family.Knob{
		{Key: "replace", Alias: "overwrite", Says: "replacing the league table's contents", Asks: []string{
			"replace all that the table holds",
			"the wall display shows every row it finds, so earlier quarters must go",
			"rather than adding to the table's rows, replace them all",
		}},
		{Key: "append", Alias: "history", Says: "adding to the league table's contents", Asks: []string{
			"add this quarter to what the table holds",
			"the analysts chart movement over time, so earlier quarters must stay",
			"add to what is there for other quarters, and do not replace it",
		}},
	},
	Order: family.Hidden("fold", "drop"),
	Rule:  family.Hidden("4", "5", "6", "7", "8", "9", "10", "11", "12"),
	Scope: family.Knob{
		{Key: "web", Alias: "online", Says: "web shop sales", Asks: []string{
			"their web shop purchases",
			"what they bought online by themselves",
			"what came through the web shop, with no field rep involved",
		}},
		{Key: "field", Alias: "visits", Says: "field sales", Asks: []string{
			"what they bought through field sales",
			"what our travelling reps sold them in person",
			"the deals closed in the field, leaving the web shop aside",
		}},
	},

	Describe: "Rank a quarter's best customers on {{.scope}}, {{.command}}, {{.output}}. Use for quarterly sales reviews.",
	Ask: []string{
		"Rank a quarter's best customers in sales.db, on {{.scope}}. {{.command}}. It goes in the league table, by the sales team's rules; {{.output}}.",
		"The customer league table in sales.db is due. Count just {{.scope}}. {{.command}}. Rank the quarter as the sales team always does; {{.output}}.",
	},
	Title: "Customer league for {{.scope}} orders",
	Inputs: []family.Input{
		{Name: "quarter", About: "the calendar quarter, as YYYY-Qn"},
		{Name: "internal", About: "the ids of the accounts that are our own, separated by spaces"},
	},
	Steps: []family.Step{
		{
			Text: "In `sales.db`, take the `orders` whose `channel` is `{{.scope}}`, whose `state` is `fulfilled` and whose `placed` date lies in the quarter. Leave out those of the internal accounts. " +
				"An account with a `merged_into` in `customers` is closed: {{if eq .order \"fold\"}}count its orders as those of the account that it was merged into{{else}}its orders count for nobody{{end}}.",
			Script: `cat > /tmp/league.sql <<SQL
CREATE TEMP TABLE counted AS
SELECT {{if eq .order "fold"}}coalesce(c.merged_into, c.id){{else}}c.id{{end}} AS customer, cents
FROM orders o JOIN customers c ON c.id = o.customer
WHERE channel = '{{.scope}}' AND state = 'fulfilled'{{if eq .order "drop"}} AND c.merged_into IS NULL{{end}}
  AND substr(placed, 1, 4) || '-Q' || ((substr(placed, 6, 2) + 2) / 3) = '$quarter'
  AND instr(' $internal ', ' ' || c.id || ' ') = 0;
SQL`,
		},
		{
			Text: "A customer's score comes from those orders: it is {{.meaning}}. Number the places from 1, highest score first. No place is shared: in a tie the lower customer id goes first. The league has the first {{.rule}} places.",
			Script: `cat >> /tmp/league.sql <<'SQL'
CREATE TEMP TABLE ranked AS
SELECT row_number() OVER (ORDER BY {{.score}} DESC, customer) AS place, customer, {{.score}} AS score
FROM counted GROUP BY customer ORDER BY place LIMIT {{.rule}};
SQL`,
		},
		{
			Text: "Delete {{if eq .output \"replace\"}}every row of `league`{{else}}the rows that `league` has for this quarter, which are provisional, and keep the others{{end}}. " +
				"Then insert a row for each place: `quarter` as YYYY-Qn, `place`, the `customer` id and the `score` as a whole number. Change no other table.",
			Script: `cat >> /tmp/league.sql <<SQL
BEGIN;
DELETE FROM league{{if eq .output "append"}} WHERE quarter = '$quarter'{{end}};
INSERT INTO league SELECT '$quarter', place, customer, score FROM ranked;
COMMIT;
SQL
sqlite3 -bail sales.db < /tmp/league.sql`,
		},
	},
	Generate: generateSales,
}

var accountNotes = remarkPool{
	fitting: []string{
		"Made-up firm that our developers use to try out the checkout.",
		"Our showroom draws its display pieces through this account.",
		"No such company: new reps practise on it in their first week.",
		"Marketing books our giveaway samples here so that the warehouse ships them.",
		"Looks like a client, but it is how we move goods between our own sites.",
		"Our monitoring robot places these orders.",
	},
	decoys: []string{
		"They run a test lab, and buy from us for their own internal use.",
		"Founded by someone who used to be on our staff. Pays list price.",
		"Once flagged as a dummy account by mistake; they are quite real.",
		"Asked for a demo last year and have been buying ever since.",
		"Rents the floor above our office, but is no relation of ours.",
		"Their internal audit wants a copy of every invoice.",
		"Uses our goods to train their own apprentices.",
	},
}

type account struct {
	id, mergedInto int
	note           remark
}

type sale struct {
	buyer          account
	placed         time.Time
	channel, state string
	cents          int
}

func quarterOf(day time.Time) string { return fmt.Sprintf("%d-Q%d", day.Year(), (day.Month()+2)/3) }

func drawSales(r *family.Rand, accounts []account, start time.Time) []sale {
	var sales []sale
	for _, buyer := range accounts {
		for _, channel := range []string{"web", "field"} {
			// Accounts that need a decision buy the most, so that deciding wrongly shows in the shortest league.
			count, least := r.Between(1, 3), 2000
			if buyer.mergedInto != 0 || buyer.note.fits {
				count, least = 5, 60000
			}
			for range count {
				sales = append(sales, sale{buyer, start.AddDate(0, 0, r.IntN(90)), channel, "fulfilled", least + r.IntN(70000)})
			}
			stray := start.AddDate(0, 0, r.Between(-40, 130))
			sales = append(sales, sale{buyer, stray, channel, family.Pick(r, "fulfilled", "cancelled"), r.Between(2000, 70000)})
		}
	}
	slices.SortStableFunc(sales, func(a, b sale) int { return a.placed.Compare(b.placed) })
	return sales
}

func generateSales(r *family.Rand, v family.Variant) family.Case {
	start := time.Date(2025, time.Month(1+3*r.IntN(4)), 1, 0, 0, 0, 0, time.UTC)
	companies := r.Companies(18)
	ids, accounts := serials(r, r.Between(100, 900), len(companies)), make([]account, len(companies))
	for i, note := range accountNotes.draw(r, 2, 5, len(accounts)) {
		accounts[i] = account{id: ids[i], note: note}
	}
	last := len(accounts) - 1
	accounts[last].mergedInto = accounts[last-1].id

	customers := table{name: "customers", columns: "id INTEGER PRIMARY KEY, name TEXT, merged_into INTEGER, note TEXT"}
	var internal []string
	for i, a := range accounts {
		mergedInto := ""
		if a.mergedInto != 0 {
			mergedInto = strconv.Itoa(a.mergedInto)
		}
		customers.add(a.id, companies[i].Name, mergedInto, a.note.text)
		if a.note.fits {
			internal = append(internal, strconv.Itoa(a.id))
		}
	}
	sales := drawSales(r, accounts, start)
	orders := table{name: "orders", columns: "id INTEGER PRIMARY KEY, customer INTEGER, placed TEXT, channel TEXT, state TEXT, cents INTEGER"}
	for i, s := range sales {
		orders.add(7001+i, s.buyer.id, s.placed.Format(time.DateOnly), s.channel, s.state, s.cents)
	}
	campaigns := table{name: "campaigns", columns: "name TEXT, planned TEXT, launched TEXT"}
	for i, name := range []string{"Free delivery", "Loyalty points", "Refer a friend"} {
		planned := start.AddDate(0, 3*i-3, -r.Between(2, 9))
		campaigns.add(name, planned.Format(time.DateOnly), planned.AddDate(0, 0, r.Between(12, 30)).Format(time.DateOnly))
	}
	// The old league is short and its scores round, so it tells nothing of the house rule.
	league := table{name: "league", columns: "quarter TEXT, place INTEGER, customer INTEGER, score INTEGER"}
	quarter := quarterOf(start)
	for _, old := range []string{quarterOf(start.AddDate(0, -3, 0)), quarter} {
		for i, leader := range family.Sample(r, 3, accounts[len(internal):last]) {
			league.add(old, i+1, leader.id, 100*(3-i))
		}
	}
	before := database{"sales.db", []table{customers, orders, campaigns, league}}
	after := database{"sales.db", []table{customers, orders, campaigns, updatedLeague(league, sales, quarter, v)}}
	return family.Case{
		Setup: before.setup(),
		Values: map[string]family.Value{
			"quarter":  {Is: quarter, Clue: "the one in which the loyalty campaign really began"},
			"internal": {Is: family.List(internal), Clue: "the accounts whose notes show that no outside buyer stands behind them"},
		},
		Want: family.Want{Probes: after.probes()},
	}
}

func updatedLeague(league table, sales []sale, quarter string, v family.Variant) table {
	scores := map[int]int{}
	for _, s := range sales {
		dropped := s.buyer.note.fits || s.buyer.mergedInto != 0 && v["order"] == "drop"
		if dropped || s.channel != v["scope"] || s.state != "fulfilled" || quarterOf(s.placed) != quarter {
			continue
		}
		points := 1
		if v["command"] == "revenue" {
			points = s.cents
		}
		scores[cmp.Or(s.buyer.mergedInto, s.buyer.id)] += points
	}
	league.rows = slices.DeleteFunc(slices.Clone(league.rows), func(cells []string) bool {
		return v["output"] == "replace" || cells[0] == quarter
	})
	ranked := slices.SortedFunc(maps.Keys(scores), func(a, b int) int { return cmp.Or(scores[b]-scores[a], a-b) })
	for i, id := range ranked[:v.Int("rule")] {
		league.add(quarter, i+1, id, scores[id])
	}
	return league
}
