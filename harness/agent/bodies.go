package agent

import (
	"slices"
	"strings"

	"skillslate/tasks"
)

// Bodies offers skills by putting the body of each in the prompt, in the order of their names, with no catalogue.
func Bodies(skills []tasks.Entry) Offer {
	skills = slices.SortedFunc(slices.Values(skills), func(a, b tasks.Entry) int { return strings.Compare(a.ID, b.ID) })
	return Offer{Skills: skills, Preload: len(skills) > 0, bodies: true}
}

func (o Offer) bodiesSection() string {
	parts := make([]string, len(o.Skills))
	for i, entry := range o.Skills {
		attributes := ` name="` + escaper.Replace(entry.ID) + `"`
		if !isOneFile(entry) {
			attributes += ` location="` + escaper.Replace(Location(entry.Skill)) + `"`
		}
		parts[i] = "<skill" + attributes + ">\n" + strings.TrimSpace(entry.Body) + "\n</skill>"
	}
	return "<preloaded_skills>\n" + strings.Join(parts, "\n") + "\n</preloaded_skills>"
}

func isOneFile(entry tasks.Entry) bool {
	files, err := entry.Files()
	return err == nil && len(files) == 1
}

func (o Offer) preloadedTokens() (tokens int) {
	for i, entry := range o.Skills {
		if o.bodies || o.Preload && i == 0 {
			tokens += entry.Tokens()
		}
	}
	return tokens
}
