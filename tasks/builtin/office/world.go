package office

import (
	"slices"
	"time"

	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/service"
)

// Shell functions for a family's first step to start with. The shell keeps them for the later steps.
const (
	// shellList defines `list PATH[?QUERY]`, which prints a collection's records as one array.
	shellList = `api=http://localhost:` + service.Port + `
list() { curl -sS "$api$1" | jq .items; }
`
	// shellCreate defines `create PATH`, which posts each object of its input.
	shellCreate = `create() { jq -c . | while read -r record; do curl -sS --json "$record" "$api$1"; done; }
`
	// shellUpdate defines `update PATH`, which patches the record that each object of its input names by id.
	shellUpdate = `update() { jq -r '"\(.id) \(tojson)"' | while read -r id fields; do curl -sS -X PATCH --json "$fields" "$api$1/$id"; done; }
`
	// shellRemove defines `remove PATH`, which deletes the record that each object of its input names by id.
	shellRemove = `remove() { jq -r .id | while read -r id; do curl -sS -X DELETE "$api$1/$id"; done; }
`
)

// newOffice returns an empty office with the usual collections and a family's own.
func newOffice(own ...service.Collection) *service.State {
	return service.New(slices.Concat([]service.Collection{
		service.People, service.Messages, service.Outbox, service.Drafts, service.Events,
		service.Issues, service.Comments, service.Accounts, service.Contacts, service.Deals, service.Activities,
	}, own)...)
}

// hire enters people in the directory as one team, and returns their records. The first leads it and manages the rest.
func hire(r *family.Rand, office *service.State, team string, people []family.Person) []service.Record {
	records := make([]service.Record, len(people))
	role, manager := "team lead", ""
	for i, person := range people {
		records[i] = office.Add(service.People, service.Record{
			"name": person.Name, "email": address(person), "team": team, "role": role, "manager": manager,
			"site": family.Pick(r, "Leeds", "Lisbon", "Tallinn"),
		})
		role, manager = family.Pick(r, "associate", "specialist", "senior specialist"), address(people[0])
	}
	return records
}

// address is that of a member of staff.
func address(person family.Person) string { return person.Email(family.HomeDomain) }

// stamp writes a time as the service does.
func stamp(t time.Time) string { return t.Format(time.RFC3339) }

// during returns a time in the working hours of the day that many days ago.
func during(r *family.Rand, daysAgo int) time.Time {
	return family.DaysAgo(daysAgo).Add(time.Duration(r.IntN(8*60)) * time.Minute)
}

// addNoise puts two or three records of no consequence in each of those collections, which may be
// Messages, Events, Issues and Accounts. A family names the ones that its procedure does not read.
func addNoise(r *family.Rand, office *service.State, staff []family.Person, collections ...service.Collection) {
	someone := func() string { return address(family.Pick(r, staff...)) }
	for _, c := range collections {
		companies := r.Companies(3)
		for i, topic := range family.Sample(r, r.Between(2, 3), noiseTopics) {
			when := family.DaysAgo(r.Between(3, 6)).Add(time.Duration(i) * time.Hour)
			office.Add(c, map[string]service.Record{
				service.Messages.Path: {
					"from": someone(), "to": []string{"all@" + family.HomeDomain}, "subject": topic.title, "body": topic.text,
					"received": stamp(when), "read": true,
				},
				service.Events.Path: {
					"title": topic.title, "start": stamp(when), "end": stamp(when.Add(time.Hour)),
					"organizer": someone(), "attendees": []string{someone()},
				},
				service.Issues.Path: {
					"title": topic.title, "body": topic.text, "reporter": someone(), "queue": "facilities",
					"opened": stamp(when), "updated": stamp(when),
				},
				service.Accounts.Path: {
					"name": companies[i].Name, "domain": companies[i].Domain, "tier": "standard", "region": "emea", "owner": someone(),
				},
			}[c.Path])
		}
	}
}

var noiseTopics = []struct{ title, text string }{
	{"Bicycle shed", "The lock on the shed sticks in wet weather."},
	{"Fire drill", "The assembly point has moved to the north car park."},
	{"Coffee machine", "The one on the second floor needs descaling again."},
	{"Window cleaning", "The sills have to be clear before the cleaners come."},
	{"Door badges", "The reader at the side entrance is slow to respond."},
	{"Office plants", "The ferns by reception need someone to water them."},
}
