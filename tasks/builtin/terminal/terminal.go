// Package terminal has the families of its domain: long jobs of several steps.
package terminal

import "skillslate/tasks/builtin/family"

// Families lists the domain's families.
var Families = []*family.Family{}
