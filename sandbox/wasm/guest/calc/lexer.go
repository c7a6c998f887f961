package calc

import (
	"slices"
	"strings"
)

type tokenKind int

const (
	endToken tokenKind = iota
	numberToken
	nameToken
	stringToken
	symbolToken // an operator, a keyword, a newline or a stray character
)

type token struct {
	kind tokenKind
	text string
}

var (
	keywords = []string{
		"auto", "break", "continue", "define", "else", "for", "halt", "if", "length", "print", "quit", "return", "sqrt", "while",
	}
	pairedSymbols = []string{"++", "--", "+=", "-=", "*=", "/=", "%=", "^=", "==", "!=", "<=", ">=", "&&", "||"}
)

type lexer struct {
	rest string
	line int // of the last token, from zero
	read string
}

func (l *lexer) take(length int) string {
	l.line += strings.Count(l.read, "\n")
	l.read, l.rest = l.rest[:length], l.rest[length:]
	return l.read
}

// spanOf is the length of the run of chars at an offset.
func (l *lexer) spanOf(offset int, chars string) int {
	return len(l.rest) - offset - len(strings.TrimLeft(l.rest[offset:], chars))
}

func (l *lexer) skipSpace() {
	for {
		l.take(l.spanOf(0, " \t"))
		switch {
		case strings.HasPrefix(l.rest, "\\\n"):
			l.take(2)
		case strings.HasPrefix(l.rest, "#"):
			comment, _, _ := strings.Cut(l.rest, "\n")
			l.take(len(comment))
		case strings.HasPrefix(l.rest, "/*") && strings.Contains(l.rest[2:], "*/"):
			l.take(strings.Index(l.rest[2:], "*/") + 4)
		default:
			return
		}
	}
}

func (l *lexer) next() token {
	l.skipSpace()
	if l.rest == "" {
		return token{}
	}
	if length := l.numberLength(); length > 0 {
		return token{numberToken, strings.ReplaceAll(l.take(length), "\\\n", "")}
	}
	switch c := l.rest[0]; {
	case c == '.':
		l.take(1)
		return token{nameToken, "last"}
	case c >= 'a' && c <= 'z':
		name := l.take(l.spanOf(0, "abcdefghijklmnopqrstuvwxyz0123456789_"))
		if slices.Contains(keywords, name) {
			return token{symbolToken, name}
		}
		return token{nameToken, name}
	case c == '"' && strings.Contains(l.rest[1:], `"`):
		return token{stringToken, strings.Trim(l.take(strings.IndexByte(l.rest[1:], '"')+2), `"`)}
	case len(l.rest) > 1 && slices.Contains(pairedSymbols, l.rest[:2]):
		return token{symbolToken, l.take(2)}
	}
	return token{symbolToken, l.take(1)}
}

// numberLength measures a number, which may go on after a backslash and newline as bc itself writes long ones.
func (l *lexer) numberLength() int {
	length, digits, point := 0, 0, false
	for {
		n := l.spanOf(length, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")
		length, digits = length+n, digits+n
		switch rest := l.rest[length:]; {
		case strings.HasPrefix(rest, "\\\n"):
			length += 2
		case strings.HasPrefix(rest, ".") && !point:
			length, point = length+1, true
		case digits == 0:
			return 0
		default:
			return length
		}
	}
}
