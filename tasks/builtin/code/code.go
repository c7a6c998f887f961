// Package code has the families of its domain: small shell and jq projects, to be repaired until hidden tests pass.
package code

import "skillslate/tasks/builtin/family"

// Families lists the domain's families.
var Families = []*family.Family{
	versionBump,
	cartDiscount,
	titleSlug,
	eventNormaliser,
	durationParser,
}
