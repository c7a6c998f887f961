package code

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"skillslate/tasks/builtin/family"
)

var slugProject = project{
	language: shell, tool: "slugger",
	about:     "Makes the last part of a page's address from its title, for the sites that we host. A line is one title.",
	files:     []string{"slug", "urls", "permalinks", "titles", "pages"},
	functions: []string{"slugify", "make_slug", "permalink", "page_name", "url_part", "title_key"},
	sample:    "What's New: Maps & Routes!",
	smoke:     [2]testCase{{"Roadmap", "roadmap"}, {"FAQ", "faq"}},
	drafts: [3]draft{
		{gives: "what's-new:-maps-&-routes!", body: `
  local title=${1,,}
  echo "${title// /-}"`},
		{gives: "what_s_new__maps___routes_", body: `
  echo "$1" | tr 'A-Z' 'a-z' | sed 's/[^a-z0-9]/_/g'`},
		{gives: "whatsnewmapsroutes", body: `
  local letters=${1//[^A-Za-z]/}
  echo "${letters,,}"`},
	},
}

var slugLimits = []int{24, 27, 30, 33, 36, 39, 42, 45, 48}

var titleSlug = &family.Family{
	Name: "title-slug",
	Command: family.Knob{
		{Key: "spell", Alias: "voiced", Says: "spells out ampersands", Vars: family.Vars{"ampersand": " and "}, Asks: []string{
			"Ampersands are to be spelled out",
			"R&D should come out as three words, just as it is read aloud",
			"An & must not be discarded, but spelled out",
		}},
		{Key: "discard", Alias: "silent", Says: "discards ampersands", Vars: family.Vars{"ampersand": " "}, Asks: []string{
			"Ampersands are to be discarded",
			"R&D should come out as just two words, of one letter each",
			"An & is to be discarded rather than spelled out",
		}},
	},
	Output: family.Knob{
		{Key: "hyphen", Alias: "kebab", Says: "joins words with hyphens", Vars: family.Vars{"joint": "-"}, Asks: []string{
			"they want hyphens between words",
			"their addresses are in kebab case",
			"their search consultant wants hyphens, as underscores rank badly",
		}},
		{Key: "underscore", Alias: "snake", Says: "joins words with underscores", Vars: family.Vars{"joint": "_"}, Asks: []string{
			"they want underscores between words",
			"their addresses are in snake case",
			"hyphens are illegal on their site, which takes underscores",
		}},
	},
	Order: family.Hidden("word", "character"),
	Rule:  hiddenNumbers(slugLimits),
	Scope: family.Knob{
		{Key: "trim", Alias: "lean", Says: "removes stop words", Asks: []string{
			"they want us to remove stop words",
			`fillers such as "the" and "of" only waste room`,
			"we are to remove stop words, not keep them",
		}},
		{Key: "whole", Alias: "literal", Says: "keeps stop words", Asks: []string{
			"they want us to keep stop words",
			`even "the" and "of" belong in an address`,
			"we are not to remove stop words, but to keep them",
		}},
	},

	Describe: "Repair a client's slug function in slugger, which makes page addresses from titles, so that it {{.output}}, {{.command}} and {{.scope}}.",
	Ask: []string{
		"slugger mangles one client's titles that have punctuation. Repair their function to our house style for slugs. Bear in mind that {{.output}}, and that {{.scope}}. {{.command}}.",
		"A client complains of ugly page addresses. Please fix their slug function the way that we do these. {{.command}}. Besides, {{.scope}}; and {{.output}}.",
	},
	Title:  "Repair slug making",
	Inputs: repairInputs,
	Steps: slugProject.steps(
		family.Step{
			Text: "A line is a title in ASCII. Put it in lower case, and delete apostrophes without leaving a gap. " +
				"{{if eq .command \"spell\"}}Each `&` becomes the separate word `and`, even between letters. {{end}}" +
				"The words are then the runs of letters and digits; anything else only parts them.",
			Script: `
  local words word slug=''
  words=$(tr -d "'" <<< "${1,,}" | sed '{{if eq .command "spell"}}s/&/ and /g; {{end}}s/[^a-z0-9]/ /g')`,
		},
		family.Step{
			Text: "{{if eq .scope \"trim\"}}Leave out the words `a`, `an`, `the` and `of`, and no others. Join the rest{{else}}Join all the words{{end}} " +
				"with one `{{.joint}}` between each two. If there are none, the slug is `untitled`.",
			Script: `
  for word in $words; do
{{- if eq .scope "trim"}}
    case $word in a | an | the | of) continue ;; esac
{{- end}}
    slug=${slug:+${slug}{{.joint}}}$word
  done
  slug=${slug:-untitled}`,
		},
		family.Step{
			Text: "A slug has at most {{.rule}} characters. {{if eq .order \"word\"}}Shorten a longer one by dropping whole words from its end until it fits; " +
				"only a first word that is itself too long is cut at the limit.{{else}}Cut a longer one at the limit, even within a word, and drop a `{{.joint}}` that is left at its end.{{end}} Print it.",
			Script: `
{{- if eq .order "word"}}
  while [[ ${#slug} -gt {{.rule}} && $slug == *{{.joint}}* ]]; do slug=${slug%{{.joint}}*}; done
{{- end}}
  slug=${slug:0:{{.rule}}}
  echo "${slug%{{.joint}}}"`,
		},
	),
	Generate: generateTitles,
}

var titleWords = strings.Fields("Annual Budget Camera Design Energy Garden Harbour Kitchen Launch Market Notes Office Pricing Review Summer Travel Update Winter")

func generateTitles(r *family.Rand, v family.Variant) family.Case {
	titles := []string{"?!", "Theory and Analysis", strings.Repeat("Ha", 30), "Ref " + strings.Repeat("7f", 30)}
	for _, form := range []string{"%s %s", "%s & %s", "%s&%s", "The %s of %s", "A %s, an %s", "%s's %s", "  (%s) -- %s?", "%s_%s 2.0", "%s * %s/X"} {
		words := family.Sample(r, 2, titleWords)
		titles = append(titles, fmt.Sprintf(form, words[0], words[1]))
	}
	// A word ends right at each limit, and just before it, so that no two limits cut alike.
	for _, limit := range slugLimits {
		titles = append(titles, titleOfLength(r, limit)+" Edition", titleOfLength(r, limit-1)+" Edition")
	}
	return repair(r, slugProject, titles, verbatim, func(title string) string { return slugOf(title, v) })
}

func titleOfLength(r *family.Rand, length int) string {
	// The last character is a digit, so that the cut leaves neither a space nor a stop word.
	return strings.Join(family.Shuffled(r, titleWords), " ")[:length-1] + "2"
}

func slugOf(title string, v family.Variant) string {
	title = strings.NewReplacer("'", "", "&", v["ampersand"]).Replace(strings.ToLower(title))
	words := strings.FieldsFunc(title, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	if v["scope"] == "trim" {
		words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains([]string{"a", "an", "the", "of"}, word) })
	}
	if len(words) == 0 {
		return "untitled"
	}
	joint, limit := v["joint"], v.Int("rule")
	for v["order"] == "word" && len(words) > 1 && len(strings.Join(words, joint)) > limit {
		words = words[:len(words)-1]
	}
	slug := strings.Join(words, joint)
	return strings.TrimSuffix(slug[:min(len(slug), limit)], joint)
}
