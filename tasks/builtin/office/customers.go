package office

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/service"
)

// priorities are those of tickets, from the lowest.
var priorities = []string{"low", "normal", "high", "urgent"}

// tiers are those of accounts, from the highest.
var tiers = []string{"premier", "plus", "standard"}

// dayOf writes a date as the CRM does.
func dayOf(t time.Time) string { return t.Format(time.DateOnly) }

// signUp enters a company in the CRM.
func signUp(r *family.Rand, office *service.State, company family.Company, tier, owner string) service.Record {
	return office.Add(service.Accounts, service.Record{
		"name": company.Name, "domain": company.Domain, "tier": tier, "owner": owner,
		"region": family.Pick(r, "emea", "americas", "apac"), "tags": []string{family.Pick(r, "direct", "reseller")},
	})
}

// contactAt returns the fields of a contact who works at an account.
func contactAt(r *family.Rand, account service.Record, person family.Person) service.Record {
	return service.Record{
		"name": person.Name, "email": person.Email(account.Text("domain")), "account": account.ID(),
		"role": family.Pick(r, "buyer", "controller", "IT manager", "operations lead"), "updated": stamp(during(r, r.Between(40, 300))),
	}
}

// dealWith returns the fields of a deal with an account.
func dealWith(r *family.Rand, account service.Record, owner, stage string) service.Record {
	return service.Record{
		"title":   account.Text("name") + ": " + family.Pick(r, "renewal", "extra seats", "analytics add-on", "training", "second site", "API plan"),
		"account": account.ID(), "owner": owner, "stage": stage, "amount": 1000 * r.Between(50, 90),
		"closes": dayOf(family.DaysAgo(-r.Between(0, 60))), "updated": stamp(during(r, r.Between(2, 80))),
	}
}

// mailbox is the address of one of the company's departments or lists.
func mailbox(name string) string { return name + "@" + family.HomeDomain }

// routineTicket returns the fields of a customer's ticket that was opened and last updated that many days ago.
func routineTicket(r *family.Rand, queue, reporter, assignee string, opened, updated int) service.Record {
	words, first := family.Pick(r, routineTroubles[queue]...), during(r, opened)
	return service.Record{
		"title": fmt.Sprintf(words.subject, r.Between(2000, 9999)), "body": words.body,
		"reporter": reporter, "assignee": assignee, "queue": queue, "priority": family.Pick(r, priorities...),
		"opened": stamp(first), "updated": stamp(first.AddDate(0, 0, opened-updated)),
	}
}

// customerAddresses returns the addresses of people at a few companies.
func customerAddresses(r *family.Rand, people []family.Person) []string {
	companies := r.Companies(4)
	addresses := make([]string, len(people))
	for i, person := range people {
		addresses[i] = person.Email(family.Pick(r, companies...).Domain)
	}
	return addresses
}

// amended returns the fields with some of them changed.
func amended(fields, changes service.Record) service.Record {
	fields = maps.Clone(fields)
	maps.Copy(fields, changes)
	return fields
}

// addInOrder adds records in the order of a field that holds a time, so that neither their ids nor their
// places show which were planted. It returns them in the order given.
func addInOrder(office *service.State, c service.Collection, field string, drafts []service.Record) []service.Record {
	places := make([]int, len(drafts))
	for i := range places {
		places[i] = i
	}
	slices.SortStableFunc(places, func(i, j int) int { return byField(field)(drafts[i], drafts[j]) })
	records := make([]service.Record, len(drafts))
	for _, i := range places {
		records[i] = office.Add(c, drafts[i])
	}
	return records
}

// byField orders records by a text field.
func byField(field string) func(a, b service.Record) int {
	return func(a, b service.Record) int { return strings.Compare(a.Text(field), b.Text(field)) }
}

// having returns the records whose text field is one of the values.
func having(records []service.Record, field string, values ...string) []service.Record {
	return slices.DeleteFunc(slices.Clone(records), func(record service.Record) bool { return !slices.Contains(values, record.Text(field)) })
}

// idsOf returns the records' ids, sorted.
func idsOf(records []service.Record) []string {
	ids := make([]string, len(records))
	for i, record := range records {
		ids[i] = record.ID()
	}
	slices.Sort(ids)
	return ids
}

// staffMember looks an address up in the directory.
func staffMember(office *service.State, email string) service.Record {
	return having(office.All(service.People), "email", email)[0]
}

var routineTroubles = map[string][]passage{
	"billing": {
		{"Invoice %d has the wrong VAT rate", "We are registered abroad, so it should be zero-rated."},
		{"Credit note %d never arrived", "It was promised on the phone and our books are still open."},
		{"Payment %d not matched", "The transfer left our bank, but the portal shows it as unpaid."},
		{"Purchase order %d missing from invoice", "Our finance team rejects anything without the number."},
		{"Direct debit %d taken early", "The mandate says the 28th of the month."},
		{"Statement %d in the wrong currency", "The contract is in euros."},
		{"Order %d billed to the old address", "We moved in January and told you then."},
	},
	"technical": {
		{"Export job %d times out", "It stops at about eighty per cent each night."},
		{"Webhook %d fires twice", "Our side sees each event again a few seconds later."},
		{"Report %d shows no data", "The same filters worked last month."},
		{"Import batch %d drops accents", "Names come through with question marks in them."},
		{"Device %d will not sync", "It has shown the same spinner since the update."},
		{"API key %d is rejected", "We get a 401 although the key has not expired."},
		{"Dashboard %d loads slowly", "It takes over a minute in the afternoons."},
	},
}
