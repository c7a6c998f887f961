// Package office has the families of its domain: mail, calendar, tickets and CRM, through a service that keeps state.
package office

import "skillslate/tasks/builtin/family"

// Families lists the domain's families.
var Families = []*family.Family{
	inboxTriage, complaintReplies, invoiceApprovals, weeklyDigest, meetingBooking, absenceCover, roomClashes,
	ticketEscalation, outageDuplicates, leaverTickets, ticketIntake, contactMerge, staleDeals, accountHandover,
}
