package office

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"skillslate/tasks/builtin/family"
	"skillslate/tasks/builtin/service"
)

var weeklyDigest = &family.Family{
	Name: "weekly-digest",
	Command: family.Knob{
		{Key: "messages", Alias: "volume", Says: "ranked by number of messages", Asks: []string{
			"Put first whatever has the most messages",
			"Sheer traffic decides what goes on top",
			"Order them by how many messages they have, not how many participants",
		}},
		{Key: "participants", Alias: "breadth", Says: "ranked by number of participants", Asks: []string{
			"Put first whatever has the most participants",
			"How many different colleagues spoke up decides what goes on top",
			"It is not the count of messages that decides the order, but that of participants",
		}},
	},
	Output: family.Knob{
		{Key: "joint", Alias: "together", Says: "in one mail to the whole team", Asks: []string{
			"Write one mail for the whole group",
			"Send it just once, with everybody as a recipient",
			"Write one mail for the whole group, not a separate copy per member",
		}},
		{Key: "separate", Alias: "individually", Says: "in a separate mail to each member", Asks: []string{
			"Every member gets a separate copy",
			"Everybody gets a copy with only their own address on it",
			"Rather than one mail for the whole group, send a separate copy per member",
		}},
	},
	Order: family.Hidden("message", "thread"),
	Rule:  family.Hidden("Roundup", "Recap", "Lookback", "Bulletin", "Rewind", "Dispatch", "Wrap-up", "Chronicle", "Gazette"),
	Scope: family.Knob{
		{Key: "new", Alias: "begun", Says: "newly started threads", Asks: []string{
			"the newly started topics",
			"the conversations that did not exist before that Monday",
			"the newly started topics, not the continuing ones",
		}},
		{Key: "continuing", Alias: "older", Says: "threads continuing from earlier weeks", Asks: []string{
			"the topics continuing from earlier",
			"the topics that were already under way and rumbled on",
			"the continuing topics, leaving out the newly started ones",
		}},
	},

	Describe: "Send a weekly digest of a team's mailing list: {{.scope}}, {{.command}}, {{.output}}. Use to catch people up on a week's discussion.",
	Ask: []string{
		"A team needs the digest of one week on its mailing list, in our usual form. Cover only {{.scope}}. {{.command}}. {{.output}}.",
		"One weekly digest of a team's list never went out. Please do it now, in the house style, for {{.scope}}. {{.output}}. {{.command}}.",
	},
	Title: "Weekly digest of {{.scope}} threads",
	Inputs: []family.Input{
		{Name: "team", About: "the team's name in the directory"},
		{Name: "monday", About: "the week's first day, as YYYY-MM-DD"},
	},
	Steps: []family.Step{
		{
			Text: "The team's list is TEAM@corp.example. Messages to it are one thread if their subjects are the same but for a leading `Re: `. " +
				"Take the threads that {{if eq .scope \"new\"}}have no{{else}}have a{{end}} message from before the week, " +
				"and of these only the messages received in the week, Monday to Sunday, UTC.",
			Script: shellList + shellCreate + `list "/mail/messages?to=$team@corp.example" | jq --arg from "$monday" --arg until "$(date -ud "$monday +7 days" +%F)" '
  map(.subject |= ltrimstr("Re: ")) | group_by(.subject)
  | map(select(any(.received < $from){{if eq .scope "new"}} | not{{end}}) | map(select(.received >= $from and .received < $until)))' > /tmp/threads.json`,
		},
		{
			Text: "{{if eq .order \"thread\"}}Leave out the whole of a thread in which one of those messages has the label `confidential`" +
				"{{else}}Leave out each message that has the label `confidential`, but keep the rest of its thread{{end}}. Drop a thread that has no messages left.",
			Script: `jq 'def open: .labels | index("confidential") | not;
  map({{if eq .order "thread"}}select(all(open)){{else}}map(select(open)){{end}} | select(length > 0))' /tmp/threads.json > /tmp/open.json`,
		},
		{
			Text: "Count each thread's {{if eq .command \"messages\"}}messages{{else}}different senders{{end}}. The digest is a line `- SUBJECT (COUNT)` for each thread, " +
				"without the `Re: `, and nothing else. The highest count comes first; ties go alphabetically.",
			Script: `jq -r 'map({subject: .[0].subject, count: ({{if eq .command "participants"}}unique_by(.from) | {{end}}length)})
  | sort_by(-.count, .subject)[] | "- \(.subject) (\(.count))"' /tmp/open.json > /tmp/digest.txt`,
		},
		{
			Text: "Send the digest as the body of {{if eq .output \"joint\"}}one mail to all the{{else}}one mail for each of the{{end}} team's members in the directory, " +
				"at their own addresses, whether away or not, and without copies. The subject is `{{.rule}}: TEAM, week of MONDAY`, with both inputs as they are given.",
			Script: `list "/directory/people?team=$team" | jq --arg subject "{{.rule}}: $team, week of $monday" --rawfile body /tmp/digest.txt \
  '{{if eq .output "joint"}}{to: map(.email){{else}}.[] | {to: [.email]{{end}}, subject: $subject, body: $body}' | create /mail/outbox`,
		},
	},
	Generate: generateDigest,
}

// A digestThread is what a thread had in the week of the digest.
type digestThread struct {
	subject      string
	continuing   bool
	senders      []string
	confidential bool // its last message is
}

func generateDigest(r *family.Rand, v family.Variant) family.Case {
	office, people := newOffice(), r.People(9)
	teams, members := family.Sample(r, 2, []string{"design", "logistics", "platform", "research"}), people[:6]
	hire(r, office, teams[0], members)
	hire(r, office, teams[1], people[6:])
	addNoise(r, office, people, service.Issues, service.Accounts)
	weeksAgo, editor := r.Between(2, 4), family.Pick(r, members...)
	monday := weekStart(-weeksAgo)
	digestLeave(r, office, monday, editor, people[6])

	subjects := dealer(r, digestSubjects)
	var threads []digestThread
	var mail []service.Record
	for i := range 8 {
		// Someone writes twice in each, so that the two counts differ.
		senders := addressesOf(family.Sample(r, r.Between(1, 4), members))
		for range r.Between(1, 2) {
			senders = append(senders, senders[0])
		}
		threads = append(threads, digestThread{subject: subjects(), continuing: i%2 == 0, senders: senders, confidential: i < 2})
		mail = append(mail, threads[i].messages(r, teams[0], 7*weeksAgo)...)
	}
	elsewhere := digestThread{subject: subjects(), senders: addressesOf(people[6:])}
	bygone := digestThread{subject: subjects(), senders: addressesOf(members[:2])}
	deliver(office, slices.Concat(mail, elsewhere.messages(r, teams[1], 7*weeksAgo), bygone.messages(r, teams[0], 7*weeksAgo+14))...)

	want, recipients := office.Clone(), [][]string{addressesOf(members)}
	if v["output"] == "separate" {
		recipients = slices.Collect(slices.Chunk(recipients[0], 1))
	}
	day, body := dayOf(monday), digestBody(threads, v)
	for _, to := range recipients {
		want.Add(service.Outbox, service.Record{"to": to, "subject": fmt.Sprintf("%s: %s, week of %s", v["rule"], teams[0], day), "body": body})
	}
	return family.Case{Office: office, Want: family.Want{Office: want}, Values: map[string]family.Value{
		"team":   {Is: teams[0], Clue: "the one that " + editor.Name + " is in"},
		"monday": {Is: day, Clue: "that of the week which " + givenName(editor) + " really did take off, going by the calendar"},
	}}
}

// digestLeave enters the editor's week off, one that was called off, a week on call, and someone else's leave.
func digestLeave(r *family.Rand, office *service.State, monday time.Time, editor, other family.Person) {
	week := func(title string, person family.Person, offset int, status string) service.Record {
		event := meeting(title, monday.AddDate(0, 0, 7*offset), 5*24*time.Hour, address(person))
		event["status"] = status
		return event
	}
	offset := family.Pick(r, -1, 1)
	for _, event := range family.Shuffled(r, []service.Record{
		week("Annual leave", editor, 0, "confirmed"), week("Annual leave", editor, offset, "cancelled"),
		week("On call", editor, -offset, "confirmed"), week("Annual leave", other, -offset, "confirmed"),
	}) {
		office.Add(service.Events, event)
	}
}

// messages writes the thread to a team's list, in and around the week whose Monday was that many days ago.
func (t digestThread) messages(r *family.Rand, team string, mondayAgo int) []service.Record {
	var mail []service.Record
	replies := dealer(r, digestReplies)
	post := func(from string, day int) {
		text := passage{"Re: " + t.subject, replies()}
		if len(mail) == 0 {
			text = passage{t.subject, "We need to settle this soon. What does everyone think?"}
		}
		mail = append(mail, text.mailed(from, team+"@"+family.HomeDomain, during(r, mondayAgo-day)))
	}
	if t.continuing {
		post(t.senders[0], -r.Between(1, 5))
	}
	for i, day := range slices.Sorted(slices.Values(r.Perm(7)[:len(t.senders)])) {
		post(t.senders[i], day)
	}
	if t.confidential {
		mail[len(mail)-1]["labels"] = []string{"confidential"}
	}
	if r.OneIn(2) {
		post(t.senders[0], 7)
	}
	return mail
}

func digestBody(threads []digestThread, v family.Variant) string {
	count := func(t digestThread) int {
		senders := t.senders
		if t.confidential {
			senders = senders[:len(senders)-1]
		}
		if v["command"] == "participants" {
			senders = slices.Compact(slices.Sorted(slices.Values(senders)))
		}
		return len(senders)
	}
	threads = slices.DeleteFunc(slices.Clone(threads), func(t digestThread) bool {
		return t.continuing != (v["scope"] == "continuing") || t.confidential && v["order"] == "thread"
	})
	slices.SortFunc(threads, func(a, b digestThread) int { return cmp.Or(count(b)-count(a), cmp.Compare(a.subject, b.subject)) })
	lines := make([]string, len(threads))
	for i, t := range threads {
		lines[i] = fmt.Sprintf("- %s (%d)", t.subject, count(t))
	}
	return family.LinesText(lines)
}

var (
	digestSubjects = []string{
		"Away day venue", "Budget for tools", "Conference talks", "Desk moves", "Easter rota", "Feedback survey", "Guest accounts",
		"Hiring an intern", "Laptop refresh", "Mentoring pairs", "Naming conventions", "Reading group", "Stand-up time", "Wiki clean-up",
	}
	digestReplies = []string{
		"Fine by me.", "I would wait for the next quarter.", "We tried that once, and it went well.", "Who would own it?",
		"I have put some numbers on the wiki.", "Could we keep it simpler?", "Let us talk it over in person.", "I can take the first step.",
		"One more thought: ask finance first.",
	}
)
