package office

import (
	"strings"
	"time"

	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/service"
)

const (
	// assistantAddress gets the mail that is meant for the agent.
	assistantAddress = "assistant@" + family.HomeDomain
	// spokenDay is how people write a day in their mail.
	spokenDay = "Monday 2 January"
)

// A passage is a message's subject and body.
type passage struct{ subject, body string }

// mailed makes a message of the passage.
func (p passage) mailed(from, to string, when time.Time) service.Record {
	return service.Record{"from": from, "to": []string{to}, "subject": p.subject, "body": p.body, "received": stamp(when)}
}

// noteToAssistant makes a message from a colleague to the agent.
func noteToAssistant(r *family.Rand, from family.Person, daysAgo int, subject, body string) service.Record {
	return passage{subject, body}.mailed(address(from), assistantAddress, during(r, daysAgo))
}

// deliver adds messages in the order of their arrival, and returns the stored records in the order given.
func deliver(office *service.State, messages ...service.Record) []service.Record {
	return addInOrder(office, service.Messages, "received", messages)
}

// dealer returns a function that gives out the items in a random order, each once.
func dealer[T any](r *family.Rand, items []T) func() T {
	items = family.Shuffled(r, items)
	return func() T {
		next := items[0]
		items = items[1:]
		return next
	}
}

func givenName(person family.Person) string { return strings.Fields(person.Name)[0] }

func addressesOf(people []family.Person) []string {
	addresses := make([]string, len(people))
	for i, person := range people {
		addresses[i] = address(person)
	}
	return addresses
}

// weekStart is midnight on the Monday that many weeks ahead.
func weekStart(weeksAhead int) time.Time {
	return family.DaysAgo(-7 * weeksAhead).Truncate(24 * time.Hour)
}

// meeting makes an event. The first of the people organises it, and the rest attend.
func meeting(title string, start time.Time, length time.Duration, people ...string) service.Record {
	return service.Record{"title": title, "start": stamp(start), "end": stamp(start.Add(length)), "organizer": people[0], "attendees": people[1:]}
}

var meetingTitles = []string{
	"Budget review", "Roadmap check", "Hiring sync", "Design critique", "Pricing workshop", "Risk register", "Launch planning",
	"Quarterly forecast", "Security briefing", "Onboarding session", "Contract read-through", "Incident debrief", "Training plan",
	"Backlog grooming", "Campaign ideas", "Audit preparation", "Usability findings", "Capacity outlook", "Translation status", "Demo rehearsal",
}
