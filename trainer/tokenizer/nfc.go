package tokenizer

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// nfc is Unicode's normalisation form C. Package norm breaks a run of over 30 combining marks with a joiner, which the
// tokenizers library does not, so such text is composed here.
func nfc(text string) string {
	if composed := norm.NFC.String(text); !strings.Contains(composed, norm.GraphemeJoiner) {
		return composed
	}
	var composed []string
	starter := -1
	for _, char := range decompose(text) {
		last := len(composed) - 1
		if starter >= 0 && (starter == last || combiningClass(composed[last]) < combiningClass(char)) {
			if joined := norm.NFC.String(composed[starter] + char); utf8.RuneCountInString(joined) == 1 {
				composed[starter] = joined
				continue
			}
		}
		if combiningClass(char) == 0 {
			starter = len(composed)
		}
		composed = append(composed, char)
	}
	return strings.Join(composed, "")
}

// decompose returns the characters of text in form D.
func decompose(text string) []string {
	var chars []string
	for char := range strings.SplitSeq(text, "") {
		chars = slices.AppendSeq(chars, strings.SplitSeq(norm.NFD.String(char), ""))
	}
	for start, end := 0, 0; start < len(chars); start = end + 1 {
		end = start
		for end < len(chars) && combiningClass(chars[end]) != 0 {
			end++
		}
		slices.SortStableFunc(chars[start:end], func(a, b string) int {
			return cmp.Compare(combiningClass(a), combiningClass(b))
		})
	}
	return chars
}

func combiningClass(char string) uint8 { return norm.NFD.PropertiesString(char).CCC() }
