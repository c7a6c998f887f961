package service

// The collections that most offices have. A family may define more. Times are UTC, as in 2026-03-16T09:00:00Z.
var (
	People = Collection{
		Path: "/directory/people", About: "The staff directory", Prefix: "P", ReadOnly: true,
		Blank: Record{"name": "", "email": "", "team": "", "role": "", "manager": "", "site": "", "away": false},
	}
	Messages = Collection{
		Path: "/mail/messages", About: "Mail received", Prefix: "M",
		Blank: Record{
			"from": "", "to": []string{}, "subject": "", "body": "", "received": "",
			"folder": "inbox", "labels": []string{}, "read": false, "flagged": false,
		},
	}
	Outbox = Collection{Path: "/mail/outbox", About: "Mail sent; creating a record sends it", Prefix: "S", Blank: letter}
	Drafts = Collection{Path: "/mail/drafts", About: "Mail saved and not sent", Prefix: "D", Blank: letter}
	Events = Collection{
		Path: "/calendar/events", About: "Calendar events", Prefix: "E",
		Blank: Record{
			"title": "", "start": "", "end": "", "organizer": "", "attendees": []string{},
			"room": "", "status": "confirmed", "notes": "",
		},
	}
	Issues = Collection{
		Path: "/tickets/issues", About: "Helpdesk tickets", Prefix: "T",
		Blank: Record{
			"title": "", "body": "", "reporter": "", "assignee": "", "queue": "", "status": "open",
			"priority": "normal", "labels": []string{}, "opened": "", "updated": "",
		},
	}
	Comments = Collection{
		Path: "/tickets/comments", About: "Comments on tickets; the reporter sees those that are not internal", Prefix: "C",
		Blank: Record{"issue": "", "body": "", "internal": false},
	}
	Accounts = Collection{
		Path: "/crm/accounts", About: "Customer companies", Prefix: "A",
		Blank: Record{"name": "", "domain": "", "tier": "", "region": "", "owner": "", "tags": []string{}},
	}
	Contacts = Collection{
		Path: "/crm/contacts", About: "People at customer companies", Prefix: "K",
		Blank: Record{"name": "", "email": "", "phone": "", "account": "", "role": "", "tags": []string{}, "updated": ""},
	}
	Deals = Collection{
		Path: "/crm/deals", About: "Sales opportunities", Prefix: "O",
		Blank: Record{"title": "", "account": "", "owner": "", "stage": "", "amount": 0, "closes": "", "updated": ""},
	}
	Activities = Collection{
		Path: "/crm/activities", About: "Notes, calls and follow-ups on an account, a contact or a deal", Prefix: "N",
		Blank: Record{"about": "", "kind": "note", "text": "", "owner": "", "due": "", "done": false},
	}

	letter = Record{"to": []string{}, "cc": []string{}, "subject": "", "body": "", "in_reply_to": ""}
)
