package shell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	maxText   = 16 << 20 // bytes in a variable, or in the words of a command
	maxFields = 1 << 20

	quoteCharacters = "$`\"'\\"
)

var errTooLong = fmt.Errorf("text would exceed %d bytes or %d fields", maxText, maxFields)

// A quoting is what surrounds a part of a word.
type quoting int

const (
	unquoted  quoting = iota
	inOperand         // of an unquoted ${name:-word}, whose plain text is split too
	inQuotes
)

// An expander turns words into text or into fields.
type expander struct {
	sh         *shell
	splits     bool
	assigns    bool // a tilde also counts after a colon
	operands   int  // how many braces of ${name:-word} are open
	fields     []string
	size       int      // of fields
	text       []byte   // the field under way
	quoted     [][2]int // the spans of text that stand for themselves
	started    bool     // there is a field, even if text is empty
	wild       bool     // it may be a pattern
	afterBlank bool     // white space ended the last field, and is one with a separator that follows
}

// newExpander reuses the buffers of one that was released.
func (sh *shell) newExpander() *expander {
	last := len(sh.expanders) - 1
	if last < 0 {
		return &expander{sh: sh}
	}
	e := sh.expanders[last]
	sh.expanders = sh.expanders[:last]
	return e
}

func (e *expander) release() {
	*e = expander{sh: e.sh, text: e.text[:0], quoted: e.quoted[:0]}
	e.sh.expanders = append(e.sh.expanders, e)
}

// plainText returns a word that needs no expansion.
func plainText(word *syntax.Word) (text string, ok bool) {
	if len(word.Parts) != 1 {
		return "", false
	}
	lit, ok := word.Parts[0].(*syntax.Lit)
	if !ok {
		return "", false
	}
	for _, c := range []byte(lit.Value) {
		switch c {
		case '\\', '~', '*', '?', '[', '{':
			return lit.Value, lit.Value == "["
		}
	}
	return lit.Value, true
}

// literal expands a word to one string. After an error in any expansion a jump is under way, which callers check.
func (sh *shell) literal(word *syntax.Word) string { return sh.text(word, false) }

func (sh *shell) assignedText(word *syntax.Word) string { return sh.text(word, true) }

func (sh *shell) text(word *syntax.Word, assigns bool) string {
	if word == nil {
		return ""
	} else if text, ok := plainText(word); ok {
		return text
	}
	e := sh.newExpander()
	defer e.release()
	e.assigns = assigns
	e.parts(word.Parts, unquoted)
	return string(e.text)
}

// quotedText expands a part of a word as if it were in double quotes.
func (sh *shell) quotedText(part syntax.WordPart) string {
	e := sh.newExpander()
	defer e.release()
	e.parts([]syntax.WordPart{part}, inQuotes)
	return string(e.text)
}

// escaped expands a word, and puts a backslash before each of the special characters that was quoted.
func (sh *shell) escaped(word *syntax.Word, special string) string {
	if word == nil {
		return ""
	}
	e := sh.newExpander()
	defer e.release()
	e.parts(word.Parts, unquoted)
	return e.escaped(special)
}

// reparse makes a word of text that the parser has not looked into, or returns nil if there is nothing to expand.
func reparse(text string) *syntax.Word {
	if !strings.ContainsAny(text, quoteCharacters) {
		return nil
	}
	stmts, err := statements("${_-" + text + "}")
	if err != nil || len(stmts) != 1 {
		return nil
	}
	if call, ok := stmts[0].Cmd.(*syntax.CallExpr); ok {
		return call.Args[0].Parts[0].(*syntax.ParamExp).Exp.Word
	}
	return nil
}

// expandText expands a subscript that a script gave as text.
func (sh *shell) expandText(text string) string {
	if word := reparse(text); word != nil {
		return sh.literal(word)
	}
	return text
}

// fields expands words as a command's arguments are.
func (sh *shell) fields(words ...*syntax.Word) []string {
	e := sh.newExpander()
	defer e.release()
	e.splits, e.fields = true, make([]string, 0, len(words))
	for _, word := range words {
		if text, ok := plainText(word); ok {
			e.fields = append(e.fields, text)
		} else if slices.ContainsFunc(word.Parts, hasBrace) {
			e.braces(*word)
		} else {
			e.word(word)
		}
	}
	return e.fields
}

func hasBrace(part syntax.WordPart) bool {
	lit, ok := part.(*syntax.Lit)
	return ok && strings.Contains(lit.Value, "{")
}

func (e *expander) braces(word syntax.Word) {
	syntax.SplitBraces(&word)
	for alternative, err := range expand.BracesSeq(nil, &word) {
		if e.sh.check(err); e.sh.jump != noJump {
			return
		}
		e.word(alternative)
	}
}

func (e *expander) word(word *syntax.Word) {
	e.afterBlank = false
	e.parts(word.Parts, unquoted)
	e.endField()
}

func (e *expander) parts(parts []syntax.WordPart, q quoting) {
	for i, part := range parts {
		if e.sh.jump != noJump {
			return
		}
		switch part := part.(type) {
		case *syntax.Lit:
			text := part.Value
			if q != inQuotes && strings.Contains(text, "~") {
				text = e.tildes(text, q, i == 0, i == len(parts)-1)
			}
			e.unescape(text, q)
		case *syntax.SglQuoted:
			e.singleQuoted(part, q)
		case *syntax.DblQuoted:
			if e.parts(part.Parts, inQuotes); len(part.Parts) == 0 {
				e.addQuoted("")
			}
		case *syntax.ParamExp:
			e.parameter(part, q)
		case *syntax.CmdSubst:
			e.addValue(e.sh.capture(part.Stmts), q)
		case *syntax.ArithmExp:
			e.addValue(strconv.FormatInt(e.sh.evaluate(part.X), 10), q)
		case *syntax.ProcSubst:
			e.addQuoted("/dev/fd/" + strconv.Itoa(e.sh.substituteProcess(part)))
		case *syntax.ExtGlob:
			e.extendedGlob(part)
		}
	}
}

func (e *expander) extendedGlob(part *syntax.ExtGlob) {
	if e.splits && !e.sh.has(extGlob) {
		e.sh.failf("syntax error near unexpected token `('")
	}
	e.add(part.Op.String())
	if word := reparse(part.Pattern.Value); word != nil {
		e.parts(word.Parts, unquoted)
	} else {
		e.add(part.Pattern.Value)
	}
	e.add(")")
}

func (e *expander) singleQuoted(part *syntax.SglQuoted, q quoting) {
	switch {
	case part.Dollar:
		e.addQuoted(dollarUnquote(part.Value))
	case q == inQuotes: // as in "${name:-'word'}"
		e.addQuoted("'" + part.Value + "'")
	default:
		e.addQuoted(part.Value)
	}
}

// unescape adds the script's own text.
func (e *expander) unescape(text string, q quoting) {
	for text != "" {
		before, after, _ := strings.Cut(text, `\`)
		if after == "" {
			before = text
		}
		if q == unquoted {
			e.add(before)
		} else {
			e.addValue(before, q)
		}
		if after == "" {
			return
		}
		if q == inQuotes && !strings.ContainsAny(after[:1], "$`\"\\") && (after[0] != '}' || e.operands == 0) {
			e.addQuoted(`\`)
		}
		e.addQuoted(after[:1])
		text = after[1:]
	}
}

// tildes adds text as far as its last home directory, and returns the rest.
func (e *expander) tildes(text string, q quoting, startsWord, endsWord bool) string {
	assigns, ends := e.assigns, "/"
	if name, value, ok := strings.Cut(text, "="); ok && e.splits && startsWord && syntax.ValidName(name) {
		e.add(name + "=")
		text, assigns = value, true
	}
	if assigns {
		ends = "/:"
	}
	for atStart := startsWord; ; atStart = true {
		end := strings.IndexAny(text+"/", ends)
		if home, ok := e.sh.home(text[:end]); ok && atStart && (endsWord || end < len(text)) {
			e.addQuoted(home)
			text = text[end:]
		}
		colon := strings.Index(text, ":~")
		if !assigns || colon < 0 {
			return text
		}
		e.unescape(text[:colon+1], q)
		text = text[colon+1:]
	}
}

func (sh *shell) home(prefix string) (dir string, ok bool) {
	switch prefix {
	case "~":
		return sh.variable("HOME"), true
	case "~root":
		return "/root", true
	case "~+":
		return sh.proc.Dir, true
	case "~-":
		return sh.variable("OLDPWD"), sh.isSet("OLDPWD")
	}
	return "", false
}
