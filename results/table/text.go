package table

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// terminalWidth is what tables fit.
const terminalWidth = 100

// Printable replaces the characters that could steer a terminal or reorder its text. Tabs and line ends stay.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r) {
			return utf8.RuneError
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// wrap breaks text into lines of at most width characters: after a space or a separator if there is one, else anywhere.
func wrap(text string, width int) string {
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		runes := []rune(line)
		for len(runes) > width {
			end := width
			for _, breaks := range []string{"/:-_", " "} {
				for at := width / 2; at <= width; at++ {
					if strings.ContainsRune(breaks, runes[at-1]) {
						end = at
					}
				}
			}
			lines, runes = append(lines, strings.TrimRight(string(runes[:end]), " ")), runes[end:]
		}
		lines = append(lines, string(runes))
	}
	return strings.Join(lines, "\n")
}

func oneLine(text string) string { return strings.Join(strings.Fields(Printable(text)), " ") }

// defuseFormula keeps a spreadsheet from running a cell.
func defuseFormula(text string) string {
	text = Printable(text)
	if start := strings.TrimSpace(text); start != "" && strings.ContainsRune("=+-@", rune(start[0])) {
		return "'" + text
	}
	return text
}

var (
	markdownEscaper = strings.NewReplacer(`\`, `\\`, "|", `\|`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`, "$", `\$`,
		"[", `\[`, "]", `\]`, "<", "&lt;", ">", "&gt;", "&", "&amp;")
	latexEscaper = strings.NewReplacer(`\`, `\textbackslash{}`, "&", `\&`, "%", `\%`, "$", `\$`, "#", `\#`, "_", `\_`,
		"{", `\{`, "}", `\}`, "~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "<", `\textless{}`, ">", `\textgreater{}`,
		"|", `\textbar{}`, "[", "{[}", "]", "{]}", "*", "{*}", "`", `\textasciigrave{}`, "--", "-{}-{}")
)

func escapeMarkdown(text string) string { return markdownEscaper.Replace(oneLine(text)) }

func escapeLaTeX(text string) string { return latexEscaper.Replace(oneLine(text)) }
