// Package library generates the skills that fill a slate when the user names no library.
package library

import "skillslate/tasks/skill"

// Generate returns the library of a seed. A terse one has the same skills in the fewest words.
func Generate(seed uint64, terse bool) *skill.Library {
	return skill.NewLibrary(nil)
}
