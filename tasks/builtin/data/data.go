// Package data has the families of its domain: reports from CSV, JSON and SQL.
package data

import "skillslate/tasks/builtin/family"

// Families lists the domain's families.
var Families = []*family.Family{
	bankReconciliation,
	customerRanking,
	ledgerTotals,
	orderLines,
	stockReorder,
	surveyScores,
}
