package regex

import "strings"

const (
	wideBlanks = `\x{1680}\x{2000}-\x{2006}\x{2008}-\x{200a}\x{205f}\x{3000}`
	wideGraphs = `\p{L}\p{M}\p{N}\p{P}\p{S}\p{Cf}\p{Co}\x{a0}`

	errOpenBracket = syntaxError("Unmatched [, [^, [:, [., or [=")
)

// classes has the members of each named class in ASCII, and those that C.UTF-8 adds.
var classes = map[string]struct{ ascii, wide string }{
	"alpha":  {`A-Za-z`, `\p{L}`},
	"alnum":  {`0-9A-Za-z`, `\p{L}\p{Nd}`},
	"upper":  {`A-Z`, `\p{Lu}`},
	"lower":  {`a-z`, `\p{Ll}`},
	"digit":  {`0-9`, ``},
	"xdigit": {`0-9A-Fa-f`, ``},
	"blank":  {`\t `, wideBlanks},
	"space":  {`\t-\r `, wideBlanks + `\x{2028}\x{2029}`},
	"punct":  {`!-/:-@\x5b-\x60\x7b-~`, `\p{P}\p{S}`},
	"cntrl":  {`\x00-\x1f\x7f`, `\x{80}-\x{9f}`},
	"graph":  {`!-~`, wideGraphs},
	"print":  {` -~`, wideGraphs + `\p{Zs}`},
}

// class returns the members of a named class as they stand in brackets, or "" if there is none such.
func (t *translator) class(name string) string {
	if t.flags&Bytes != 0 {
		return classes[name].ascii
	}
	return classes[name].ascii + classes[name].wide
}

// bracket translates what follows a "[".
func (t *translator) bracket() error {
	if name, _, ok := strings.Cut(t.rest, ":]"); ok && strings.HasPrefix(name, ":") && t.class(name[1:]) != "" {
		return syntaxError("character class syntax is [[:space:]], not [:space:]")
	}
	t.piece("[")
	if t.accept("^") {
		t.emit("^")
		if t.flags&Multiline != 0 {
			t.emit(`\n`)
		}
	}
	for first := true; first || !t.accept("]"); first = false {
		if err := t.member(); err != nil {
			return err
		}
	}
	t.emit("]")
	return nil
}

func (t *translator) member() error {
	if t.accept("[:") {
		name, rest, closed := strings.Cut(t.rest, ":]")
		switch {
		case !closed:
			return errOpenBracket
		case t.class(name) == "":
			return syntaxError("Invalid character class name")
		}
		t.rest = rest
		t.emit(t.class(name))
		return nil
	}
	low, err := t.element()
	if err != nil {
		return err
	}
	t.out = appendLiteral(t.out, low)
	if strings.HasPrefix(t.rest, "-]") || !t.accept("-") {
		return nil
	}
	high, err := t.element()
	if err == nil && high < low {
		return syntaxError("Invalid range end")
	}
	t.out = appendLiteral(append(t.out, '-'), high)
	return err
}

// element reads one character, which may be written [.c.] or [=c=].
func (t *translator) element() (rune, error) {
	closer := ""
	if t.accept("[.") {
		closer = ".]"
	} else if t.accept("[=") {
		closer = "=]"
	}
	if t.rest == "" {
		return 0, errOpenBracket
	}
	r := t.next()
	if !t.accept(closer) {
		return 0, syntaxError("Invalid collation character")
	}
	return r, nil
}
