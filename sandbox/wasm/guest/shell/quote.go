package shell

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const metacharacters = " !\"$&'()*,;<>?[\\]^`{|}"

func escapeAny(text, special string) string {
	if !strings.ContainsAny(text, special) {
		return text
	}
	var escaped strings.Builder
	for _, c := range []byte(text) {
		if strings.IndexByte(special, c) >= 0 {
			escaped.WriteByte('\\')
		}
		escaped.WriteByte(c)
	}
	return escaped.String()
}

func isUnprintable(text string) bool {
	return !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl)
}

// dollarQuote quotes text as $'...'.
func dollarQuote(text string) string {
	escaped := []byte("$'")
	for text != "" {
		_, size := utf8.DecodeRuneInString(text)
		if i := strings.IndexByte("\a\b\x1b\f\n\r\t\v\\'", text[0]); i >= 0 {
			escaped = append(escaped, '\\', `abEfnrtv\'`[i])
		} else if isUnprintable(text[:size]) {
			escaped, size = fmt.Appendf(escaped, `\%03o`, text[0]), 1
		} else {
			escaped = append(escaped, text[:size]...)
		}
		text = text[size:]
	}
	return string(escaped) + "'"
}

// dollarUnquote returns what $'text' stands for.
func dollarUnquote(text string) string {
	word := &syntax.Word{Parts: []syntax.WordPart{&syntax.SglQuoted{Dollar: true, Value: text}}}
	text, _ = expand.Literal(nil, word) // quotes cannot fail to expand
	return text
}

// reusableQuote quotes text as ${name@Q} does.
func reusableQuote(text string) string {
	if isUnprintable(text) {
		return dollarQuote(text)
	}
	return singleQuote(text)
}

// backslashQuote quotes text as printf's %q does.
func backslashQuote(text string) string {
	switch {
	case text == "":
		return "''"
	case isUnprintable(text):
		return dollarQuote(text)
	case text[0] == '#' || text[0] == '~':
		return `\` + escapeAny(text, metacharacters)
	}
	return escapeAny(text, metacharacters)
}

// doubleQuote quotes text as declare -p does.
func doubleQuote(text string) string {
	if isUnprintable(text) {
		return dollarQuote(text)
	}
	return `"` + escapeAny(text, "\"$\\`") + `"`
}

func singleQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// quoteIfNeeded quotes text as set -x does.
func quoteIfNeeded(text string) string {
	if plain := strings.ReplaceAll(text, ",", "."); backslashQuote(plain) == plain {
		return text
	}
	return singleQuote(text)
}
