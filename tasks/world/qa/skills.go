package qa

import "skillslate/tasks/skill"

// The kinds of question. Each has a skill, and is a benchmark of the generated suite.
const (
	singleHop  = "single-hop"
	attribute  = "attribute"
	multiHop   = "multi-hop"
	comparison = "comparison"
)

var general = skill.New("search-general", "How to search the corpus and word an answer. For any question.",
	`Run one command at a time, and read its result before the next.
- The search matches words and not meaning. Ask for the full name of one thing, and leave out the rest of the question.
- Each passage starts with its title. Trust the one whose title is the whole name; others may be about a namesake.
- Never repeat a query. After the third search, answer with the best that you have.
- The answer must match exactly. Give only the name, year or term, spelt as in the passage: answer "1872", not answer "It was in 1872".
- Give a person's full name.
`, nil)

var strategies = map[string]*skill.Skill{
	singleHop: skill.New("search-single-hop", "Find who or what is behind a named work, firm or event, when one passage says so.",
		`1. Search for the name that the question gives.
2. A passage may name several people. Take the one with the very role that was asked for: an author is not a translator, nor a founder a later head.
3. Answer at once. A second search is needed only if no passage is about that name.
`, nil),
	attribute: skill.New("search-attribute", "Look up one property of a named person or place, such as a year, a birthplace or an occupation.",
		`1. Search for the full name alone. The property's word would draw in passages about others.
2. In the passage with that title, find the property, which may be put in other words: "worked as" for an occupation, "a native of" for a birthplace.
3. Where there are two years or two places, check which one is meant, and answer with that value alone.
`, nil),
	multiHop: skill.New("search-multi-hop", "Follow a chain of facts, when the question describes its subject and does not name it.",
		`No passage has the whole chain, so do not search for the whole question.
1. Start from the one name that the question gives, and search for it.
2. Take from its passage the name of the next link, such as the author or the town, and search for that in full.
3. Go on until a passage has the property that was asked for. Answer with that, and not with a link on the way.
`, nil),
	comparison: skill.New("search-comparison", "Compare two named things by date or size, and answer about the one that wins.",
		`1. Search for each of the two names on its own, and note the value to compare. Use the first date of a thing, not that of a reprint or a move.
2. Compare. Older and earlier mean the smaller year; younger and later mean the larger.
3. Read the question again. It may ask for the winner's name, for a fact from the winner's passage, or for yes or no.
`, nil),
}
