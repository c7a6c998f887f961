package calendar

import (
	"strconv"
	"strings"
)

// The kinds of token. Punctuation is its own kind.
const (
	unsigned = 'n'
	signed   = 's'
	decimal  = 'd' // with or without a sign
	word     = 'w'
)

const maxDigits = 12

type token struct {
	kind   byte
	text   string // a word in lower case, or a number's whole digits
	value  int
	nanos  int // signed as value is
	negate bool
}

func cutRun(text, set string) (run, rest string) {
	rest = strings.TrimLeft(text, set)
	return text[:len(text)-len(rest)], rest
}

const (
	spaces  = " \t\r\n"
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyz."
)

// tokenize returns the tokens of text, and their kinds as a string in which to look for shapes.
func tokenize(text string) (tokens []token, kinds string, ok bool) {
	var shape []byte
	for text = strings.ToLower(text); ; {
		if text = strings.TrimLeft(text, spaces); text == "" {
			return tokens, string(shape), true
		}
		next := token{kind: text[0]}
		switch c := text[0]; {
		case 'a' <= c && c <= 'z':
			next.text, text = cutRun(text, letters)
			next.kind, next.text = word, strings.ReplaceAll(next.text, ".", "")
		case strings.IndexByte(":/,@", c) >= 0:
			text = text[1:]
		default:
			if next, text = cutNumber(text); next.text == "" || len(next.text) > maxDigits {
				return nil, "", false
			}
		}
		tokens, shape = append(tokens, next), append(shape, next.kind)
	}
}

func cutNumber(text string) (number token, rest string) {
	number.kind = unsigned
	if text[0] == '+' || text[0] == '-' {
		number.kind, number.negate = signed, text[0] == '-'
		text = strings.TrimLeft(text[1:], spaces)
		if text != "" && 'a' <= text[0] && text[0] <= 'z' { // the dash of 5-Mar-2026
			name, rest := cutRun(text, letters)
			return token{kind: word, text: name}, rest
		}
	}
	number.text, rest = cutRun(text, digits)
	number.value, _ = strconv.Atoi(number.text) // the caller checks the length
	if len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') {
		if fraction, after := cutRun(rest[1:], digits); fraction != "" {
			number.nanos, _ = strconv.Atoi((fraction + "00000000")[:nanoDigits])
			number.kind, rest = decimal, after
		}
	}
	if number.negate {
		number.value, number.nanos = -number.value, -number.nanos
	}
	return number, rest
}
