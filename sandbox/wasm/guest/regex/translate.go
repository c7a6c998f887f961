package regex

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxRepeat  = 32767
	maxNesting = 200
)

// A syntaxError is worded as the GNU C library words it.
type syntaxError string

func (e syntaxError) Error() string { return string(e) }

// A translator rewrites POSIX patterns in the syntax of package regexp or regexp2.
type translator struct {
	out        []byte
	groups     int
	refersBack bool // so that, unless it is for backtracking, out matches more than the patterns do
	hasEdges   bool
	plain      bool     // the patterns only list words
	words      []string // those words

	flags        Flags
	backtracking bool
	rest         string
	word         []byte
	firstGroup   int // how many groups the earlier patterns have
	open         []openGroup
	atom         int  // where in out the piece that a quantifier would repeat starts, or -1
	repeated     bool // that piece has a quantifier already
	branchStart  bool
}

type openGroup struct{ number, offset int }

func translate(patterns []string, flags Flags, backtracking bool) (*translator, error) {
	t := &translator{flags: flags, backtracking: backtracking, plain: true}
	if flags&IgnoreCase != 0 {
		t.emit("(?i)")
	}
	before, after := "", ""
	switch {
	case flags&WholeText != 0:
		before, after = `\A`, `\z`
	case flags&WholeWord != 0:
		before, after = t.edge(outsideWord|wordStart), t.edge(outsideWord|wordEnd)
	}
	t.emit(before + "(?:")
	for i, pattern := range patterns {
		if i > 0 {
			t.emit("|")
		}
		if err := t.pattern(pattern); err != nil {
			return nil, err
		}
	}
	t.emit(")" + after)
	return t, nil
}

func (t *translator) emit(text string) { t.out = append(t.out, text...) }

func (t *translator) pattern(pattern string) error {
	t.rest, t.firstGroup = pattern, t.groups
	t.atom, t.branchStart = -1, true
	for t.rest != "" {
		if err := t.token(); err != nil {
			return err
		}
	}
	if len(t.open) > 0 {
		return syntaxError(`Unmatched ( or \(`)
	}
	t.endWord()
	return nil
}

func (t *translator) endWord() { t.words, t.word = append(t.words, string(t.word)), t.word[:0] }

func (t *translator) next() rune {
	r, size := rune(t.rest[0]), 1
	if t.flags&Bytes == 0 {
		r, size = utf8.DecodeRuneInString(t.rest)
	}
	t.rest = t.rest[size:]
	return r
}

func (t *translator) accept(prefix string) (ok bool) {
	t.rest, ok = strings.CutPrefix(t.rest, prefix)
	return ok
}

func (t *translator) extended() bool { return t.flags&Extended != 0 }

func (t *translator) token() error {
	if t.flags&Fixed != 0 {
		t.literal(t.next())
		return nil
	}
	escaped := t.accept(`\`)
	if t.rest == "" {
		return syntaxError("Trailing backslash")
	}
	switch r := t.next(); {
	case strings.ContainsRune("(){|+?", r) && escaped != t.extended(), r == '*' && !escaped:
		return t.operator(r)
	case escaped:
		return t.escape(r)
	case r == '[':
		return t.bracket()
	case r == '.' && t.flags&Multiline != 0:
		t.piece(".")
	case r == '.':
		t.piece("(?s:.)")
	case r == '^' && (t.extended() || t.branchStart):
		t.anchor(`\A`, "(?m:^)")
	case r == '$' && (t.extended() || t.rest == "" || strings.HasPrefix(t.rest, `\)`) || strings.HasPrefix(t.rest, `\|`)):
		t.anchor(`\z`, "(?m:$)")
	default:
		t.literal(r)
	}
	return nil
}

func (t *translator) operator(r rune) error {
	switch {
	case r == '|':
		t.endWord()
		t.emit("|")
		t.atom, t.branchStart = -1, true
	case r == '(':
		if len(t.open) == maxNesting {
			return errTooBig
		}
		t.groups++
		t.open = append(t.open, openGroup{t.groups, len(t.out)})
		t.piece("(")
		t.atom, t.branchStart = -1, true
	case r == ')' && len(t.open) > 0:
		last := len(t.open) - 1
		t.piece(")")
		t.atom, t.open = t.open[last].offset, t.open[:last]
	case r == ')' && !t.extended():
		return syntaxError(`Unmatched ) or \)`)
	case r == ')', t.atom < 0 && !t.extended():
		t.literal(r)
	case t.atom < 0 && t.flags&Strict != 0:
		return syntaxError("Invalid preceding regular expression")
	case r == '{':
		return t.interval()
	default:
		t.repeat(string(r))
	}
	return nil
}

const errTooBig = syntaxError("Regular expression too big")

func (t *translator) interval() error {
	closer := `\}`
	if t.extended() {
		closer = "}"
	}
	bounds, rest, closed := strings.Cut(t.rest, closer)
	low, high, ranged := strings.Cut(bounds, ",")
	least, lowErr := strconv.ParseUint("0"+low, 10, 64)
	most, highErr := strconv.ParseUint("0"+high, 10, 64)
	numeric := errors.Join(lowErr, highErr) == nil
	switch {
	case t.extended() && t.flags&Strict == 0 && (!closed || !numeric):
		t.literal('{')
		return nil
	case !closed:
		return syntaxError(`Unmatched \{`)
	case !numeric, bounds == "", high != "" && most < least:
		return syntaxError(`Invalid content of \{\}`)
	case max(least, most) > maxRepeat:
		return errTooBig
	}
	quantifier := "{" + strconv.FormatUint(least, 10)
	if ranged {
		quantifier += ","
	}
	if high != "" {
		quantifier += strconv.FormatUint(most, 10)
	}
	t.rest = rest
	t.repeat(quantifier + "}")
	return nil
}

func (t *translator) repeat(quantifier string) {
	if t.atom < 0 {
		return
	}
	if t.repeated { // the engines would read a+? as a lazy a+
		t.out = append(slices.Insert(t.out, t.atom, []byte("(?:")...), ')')
	}
	t.emit(quantifier)
	t.repeated, t.plain = true, false
}

func (t *translator) escape(r rune) error {
	switch r {
	case 'w':
		t.piece("[_" + t.class("alnum") + "]")
	case 'W':
		t.piece("[^_" + t.class("alnum") + "]")
	case 's':
		t.piece("[" + t.class("space") + "]")
	case 'S':
		t.piece("[^" + t.class("space") + "]")
	case 'b':
		t.assertion(t.edge(wordStart | wordEnd))
	case 'B':
		t.assertion(t.edge(insideWord | outsideWord))
	case '<':
		t.assertion(t.edge(wordStart))
	case '>':
		t.assertion(t.edge(wordEnd))
	case '`':
		t.assertion(`\A`)
	case '\'':
		t.assertion(`\z`)
	case '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return t.backReference(t.firstGroup + int(r-'0'))
	default:
		t.literal(r)
	}
	return nil
}

func (t *translator) backReference(number int) error {
	switch {
	case number > t.groups || slices.ContainsFunc(t.open, func(g openGroup) bool { return g.number == number }):
		return syntaxError("Invalid back reference")
	case t.backtracking:
		t.piece(`(?:\` + strconv.Itoa(number) + ")")
	default:
		t.refersBack = true
		t.piece("(?s:.*)")
	}
	return nil
}

// edge spells a test of the word characters around a position.
func (t *translator) edge(allowed edge) string {
	t.hasEdges = true
	if !t.backtracking {
		return "(?P<" + string(rune('a'+allowed)) + ">)"
	}
	var tests []string
	for i, test := range []string{`(?<!\w)(?!\w)`, `(?<!\w)(?=\w)`, `(?<=\w)(?!\w)`, `(?<=\w)(?=\w)`} {
		if allowed&(1<<i) != 0 {
			tests = append(tests, strings.ReplaceAll(test, `\w`, "[_"+t.class("alnum")+"]"))
		}
	}
	return "(?:" + strings.Join(tests, "|") + ")"
}

func (t *translator) anchor(ofText, ofLine string) {
	if t.flags&Multiline != 0 {
		t.assertion(ofLine)
	} else {
		t.assertion(ofText)
	}
}

// assertion emits what basic syntax cannot repeat.
func (t *translator) assertion(expr string) {
	t.piece(expr)
	if !t.extended() {
		t.atom = -1
	}
}

func (t *translator) piece(expr string) {
	t.startAtom()
	t.plain = false
	t.emit(expr)
}

func (t *translator) startAtom() { t.atom, t.repeated, t.branchStart = len(t.out), false, false }

func (t *translator) literal(r rune) {
	t.startAtom()
	t.out = appendLiteral(t.out, r)
	if t.flags&Bytes != 0 {
		t.word = append(t.word, byte(r))
	} else {
		t.word = utf8.AppendRune(t.word, r)
	}
}

// appendLiteral spells r for either engine, in brackets or out.
func appendLiteral(out []byte, r rune) []byte {
	if strings.ContainsRune(`\.+*?()|[]{}^$-`, r) {
		out = append(out, '\\')
	}
	return utf8.AppendRune(out, r)
}
