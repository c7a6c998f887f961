package jinja

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

const maxNameBytes = 256

type tokenKind int

const (
	endOfSource tokenKind = iota
	textToken
	symbolToken // an operator, or the start or end of a tag
	nameToken
	numberToken
	stringToken
)

type token struct {
	kind tokenKind
	text string
	line int
}

var (
	tagStart = regexp.MustCompile(`\{[{%#][-+]?`)
	tagEnds  = map[string]*regexp.Regexp{"{{": regexp.MustCompile(`^-?\}\}`), "{%": regexp.MustCompile(`^[-+]?%\}`)}
	patterns = [...]*regexp.Regexp{
		symbolToken: regexp.MustCompile(`^(?://|\*\*|[=!<>]=|[-+*/%~\[\](){}<>=.:|,])`),
		nameToken:   regexp.MustCompile(`^[\pL_][\pL\pN_]*`),
		numberToken: regexp.MustCompile(`^\d+(?:\.\d+)?(?:[eE][-+]?\d+)?`),
		stringToken: regexp.MustCompile(`^(?s:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")`),
	}
	escape   = regexp.MustCompile(`\\(?:[0-7]{1,3}|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|[abfnrtvxuUN\\'"\n])`)
	newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// isSpace is Python's str.isspace.
func isSpace(c rune) bool { return unicode.IsSpace(c) || 0x1C <= c && c <= 0x1F }

type lexer struct {
	source string
	at     int
	line   *int
	tokens []token
}

// lex applies trim_blocks and lstrip_blocks, and keeps line up to date for errors.
func lex(source string, line *int) []token {
	*line = 1
	l := &lexer{source: strings.TrimSuffix(newlines.Replace(source), "\n"), line: line}
	for found := tagStart.FindStringIndex(l.rest()); found != nil; found = tagStart.FindStringIndex(l.rest()) {
		text, opener := l.rest()[:found[0]], l.rest()[found[0]:found[1]]
		l.emit(textToken, l.trimBefore(text, opener))
		l.skip(found[1])
		if opener[1] == '#' {
			l.trimAfter(l.comment())
		} else {
			l.trimAfter(l.tag(opener[:2]))
		}
	}
	l.emit(textToken, l.rest())
	l.emit(endOfSource, "the end of the template")
	return l.tokens
}

func (l *lexer) rest() string { return l.source[l.at:] }

func (l *lexer) emit(kind tokenKind, text string) {
	l.tokens = append(l.tokens, token{kind, text, *l.line})
}

func (l *lexer) skip(n int) {
	*l.line += strings.Count(l.rest()[:n], "\n")
	l.at += n
}

func (l *lexer) skipSpace() { l.skip(len(l.rest()) - len(strings.TrimLeftFunc(l.rest(), isSpace))) }

func (l *lexer) trimBefore(text, opener string) string {
	if opener[2:] == "-" {
		return strings.TrimRightFunc(text, isSpace)
	}
	lineStart := strings.LastIndexByte(text, '\n') + 1
	startsLine := lineStart > 0 || l.at == 0 || l.source[l.at-1] == '\n'
	if (opener == "{%" || opener == "{#") && startsLine && strings.TrimFunc(text[lineStart:], isSpace) == "" {
		return text[:lineStart]
	}
	return text
}

func (l *lexer) trimAfter(closer string) {
	if closer[0] == '-' {
		l.skipSpace()
	} else if (closer == "%}" || closer == "#}") && strings.HasPrefix(l.rest(), "\n") {
		l.skip(1)
	}
}

func (l *lexer) comment() (closer string) {
	body, _, closed := strings.Cut(l.rest(), "#}")
	if !closed {
		fail("a comment is not closed")
	}
	l.skip(len(body) + 2)
	if strings.HasSuffix(body, "-") || strings.HasSuffix(body, "+") {
		return body[len(body)-1:] + "#}"
	}
	return "#}"
}

func (l *lexer) tag(opener string) (closer string) {
	l.emit(symbolToken, opener)
	for braces := 0; ; {
		l.skipSpace()
		if closer = tagEnds[opener].FindString(l.rest()); closer != "" && braces == 0 {
			l.emit(symbolToken, closer[len(closer)-2:])
			l.skip(len(closer))
			return closer
		}
		switch l.word() {
		case "{":
			braces++
		case "}":
			braces--
		}
	}
}

func (l *lexer) word() string {
	for kind := symbolToken; kind <= stringToken; kind++ {
		if text := patterns[kind].FindString(l.rest()); text != "" {
			if kind == nameToken && len(text) > maxNameBytes {
				fail("a name is over %d bytes", maxNameBytes)
			}
			l.emit(kind, text)
			l.skip(len(text))
			return text
		}
	}
	return fail("a tag is not closed, or holds the unexpected %.20q", l.rest()).(string)
}

func unquote(literal string) string {
	return escape.ReplaceAllStringFunc(literal[1:len(literal)-1], func(sequence string) string {
		if sequence[1] == '\n' {
			return ""
		}
		if sequence[1] == '\'' {
			return "'"
		}
		if code, err := strconv.ParseInt(sequence[1:], 8, 32); err == nil {
			return string(rune(code))
		}
		char, _, _, err := strconv.UnquoteChar(sequence, '"')
		if err != nil {
			fail("the escape %s is not supported", sequence)
		}
		return string(char)
	})
}
