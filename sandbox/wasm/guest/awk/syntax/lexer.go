package syntax

import (
	"strings"

	"skillslate/sandbox/wasm/guest/cformat"
)

type tokenKind int

const (
	endToken    tokenKind = iota
	symbolToken           // an operator, a keyword or a newline
	nameToken
	callToken // a built-in function's name, or any other that touches a parenthesis
	numberToken
	stringToken
)

type token struct {
	kind  tokenKind
	text  string
	start int
	line  int
}

// A lexer holds one token. The parser looks further ahead by copying it.
type lexer struct {
	token
	source    string
	next      int // the offset after the token
	isBuiltin func(name string) bool
}

// An Error is a mistake in a program's text.
type Error struct {
	Line    int
	Message string
	Text    string // the whole line
	Column  int    // in bytes, from zero
}

func (e *Error) Error() string { return e.Message }

func (l *lexer) fail(message string) {
	start := strings.LastIndexByte(l.source[:l.start], '\n') + 1
	text, _, _ := strings.Cut(l.source[start:], "\n")
	panic(&Error{Line: l.line, Message: message, Text: text, Column: l.start - start})
}

func isKeyword(word string) bool {
	switch word {
	case "BEGIN", "END", "BEGINFILE", "ENDFILE", "function", "func", "if", "else", "while", "for", "do",
		"break", "continue", "next", "nextfile", "exit", "return", "delete", "in", "getline", "print", "printf",
		"switch", "case", "default":
		return true
	}
	return false
}

// operators lists each operator before its prefixes.
var operators = [...]string{
	"**=", "**", "+=", "-=", "*=", "/=", "%=", "^=", "==", "!=", "<=", ">=", "!~", "++", "--", "&&", "||", ">>",
	"\n", "{", "}", "(", ")", "[", "]", ";", ",", "+", "-", "*", "/", "%", "^", "!", ">", "<", "|", "?", ":", "~", "$", "=",
}

func (l *lexer) advance() {
	if l.is("\n") {
		l.line++
	}
	l.skipBlanks()
	l.start = l.next
	rest := l.source[l.next:]
	switch {
	case rest == "":
		l.take(endToken, 0)
	case rest[0] == '"':
		l.scanString()
	case isDigit(rest[0]) || rest[0] == '.' && len(rest) > 1 && isDigit(rest[1]):
		l.take(numberToken, max(DecimalLength(rest), hexLength(rest)))
	case NameLength(rest) > 0:
		l.scanWord(rest)
	default:
		l.scanOperator(rest)
	}
}

func (l *lexer) is(symbol string) bool { return l.kind == symbolToken && l.text == symbol }

func (l *lexer) take(kind tokenKind, length int) {
	l.next = l.start + length
	l.kind, l.text = kind, l.source[l.start:l.next]
}

func (l *lexer) skipBlanks() {
	for l.next < len(l.source) {
		switch rest := l.source[l.next:]; {
		case rest[0] == ' ' || rest[0] == '\t' || rest[0] == '\r':
			l.next++
		case strings.HasPrefix(rest, "\\\n"):
			l.next += 2
			l.line++
		case rest[0] == '#':
			comment, _, _ := strings.Cut(rest, "\n")
			l.next += len(comment)
		default:
			return
		}
	}
}

func (l *lexer) scanWord(rest string) {
	l.take(nameToken, NameLength(rest))
	if isKeyword(l.text) {
		l.kind = symbolToken
	} else if l.isBuiltin(l.text) || strings.HasPrefix(l.source[l.next:], "(") {
		l.kind = callToken
	}
}

func (l *lexer) scanOperator(rest string) {
	if strings.HasPrefix(rest, "|&") {
		l.fail("coprocesses are not supported")
	}
	for _, operator := range operators {
		if strings.HasPrefix(rest, operator) {
			l.take(symbolToken, len(operator))
			l.text = strings.Replace(l.text, "**", "^", 1)
			return
		}
	}
	switch rest[0] {
	case '\\':
		l.fail("backslash not last character on line")
	case '@':
		l.fail("directives, indirect calls and typed regexps are not supported")
	}
	l.fail("invalid char '" + string([]rune(rest)[0]) + "' in expression")
}

func (l *lexer) scanString() {
	for i := l.start + 1; i < len(l.source) && l.source[i] != '\n'; i++ {
		switch l.source[i] {
		case '\\':
			i++
		case '"':
			l.take(stringToken, i+1-l.start)
			l.line += strings.Count(l.text, "\n")
			l.text = Unescape(l.text[1 : len(l.text)-1])
			return
		}
	}
	l.fail("unterminated string")
}

// scanRegex rereads the token, a slash that only the parser can tell from a division.
func (l *lexer) scanRegex() Regex {
	rest, _, _ := strings.Cut(l.source[l.start+1:], "\n")
	for i := 0; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case '[':
			i += BracketLength(rest[i:]) - 1
		case '/':
			l.next = l.start + i + 2
			return Regex(rest[:i])
		}
	}
	l.fail("unterminated regexp")
	return ""
}

// BracketLength measures the bracket expression that starts s. One that is never closed takes all of s.
func BracketLength(s string) int {
	body := strings.TrimPrefix(strings.TrimPrefix(s[1:], "^"), "]")
	for i := len(s) - len(body); i < len(s); i++ {
		switch {
		case s[i] == '\\':
			i++
		case strings.HasPrefix(s[i:], "[:"):
			i += strings.Index(s[i:], ":]") + 1
		case s[i] == ']':
			return i + 1
		}
	}
	return len(s)
}

// NameLength measures the identifier that starts s.
func NameLength(s string) int {
	for i := range len(s) {
		if c := s[i]; c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') && (i == 0 || !isDigit(c)) {
			return i
		}
	}
	return len(s)
}

// Unescape resolves the backslashes of a string constant. One before an ordinary character is dropped.
func Unescape(s string) string {
	var out []byte
	for {
		before, after, _ := strings.Cut(s, `\`)
		if after == "" {
			return string(out) + s
		}
		out = append(out, before...)
		c, length := Escape(after)
		switch {
		case length > 0:
			out = append(out, c)
		case after[0] != '\n':
			out = append(out, after[0])
		}
		s = after[max(length, 1):]
	}
}

// Escape decodes the control, octal or hexadecimal escape whose backslash came just before s.
// The length is zero if it is none of these.
func Escape(s string) (c byte, length int) {
	if control, ok := cformat.Control(s[0]); ok {
		return control, 1
	}
	if s[0] == 'x' {
		if n, digits := cformat.LeadingNumber(s[1:], 16, 2); digits > 0 {
			return byte(n), 1 + digits
		}
	}
	n, digits := cformat.LeadingNumber(s, 8, 3)
	return byte(n), digits
}
