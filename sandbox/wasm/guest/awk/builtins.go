package awk

import (
	"math"
	"strconv"
	"strings"
	"time"

	"skillslate/sandbox/wasm/guest/awk/syntax"
	"skillslate/sandbox/wasm/guest/calendar"
)

// A builtin is a function of the language, with the least and the most arguments that it takes.
type builtin struct {
	least, most int
	compile     func(*call) operand
}

const unlimited = math.MaxInt

func isBuiltin(name string) bool { return findBuiltin(name).compile != nil }

// findBuiltin is a switch because a table would refer to itself through the compiler, and cost start-up time.
func findBuiltin(name string) builtin {
	switch name {
	case "length":
		return builtin{0, 1, (*call).length}
	case "substr":
		return builtin{2, 3, (*call).substr}
	case "index":
		return builtin{2, 2, (*call).index}
	case "split":
		return builtin{2, 4, (*call).split}
	case "patsplit":
		return builtin{2, 4, (*call).patsplit}
	case "sub", "gsub":
		return builtin{2, 3, (*call).substitute}
	case "gensub":
		return builtin{3, 4, (*call).gensub}
	case "match":
		return builtin{2, 3, (*call).match}
	case "sprintf":
		return builtin{1, unlimited, (*call).sprintf}
	case "tolower":
		return textBuiltin(strings.ToLower)
	case "toupper":
		return textBuiltin(strings.ToUpper)
	case "strtonum":
		return builtin{1, 1, (*call).strtonum}
	case "int":
		return mathBuiltin(math.Trunc)
	case "sqrt":
		return mathBuiltin(math.Sqrt)
	case "exp":
		return mathBuiltin(math.Exp)
	case "log":
		return mathBuiltin(math.Log)
	case "sin":
		return mathBuiltin(math.Sin)
	case "cos":
		return mathBuiltin(math.Cos)
	case "atan2":
		return builtin{2, 2, (*call).atan2}
	case "rand":
		return builtin{0, 0, (*call).rand}
	case "srand":
		return builtin{0, 1, (*call).srand}
	case "and":
		return bitBuiltin(unlimited, func(x, y uint64) uint64 { return x & y })
	case "or":
		return bitBuiltin(unlimited, func(x, y uint64) uint64 { return x | y })
	case "xor":
		return bitBuiltin(unlimited, func(x, y uint64) uint64 { return x ^ y })
	case "lshift":
		return bitBuiltin(2, func(x, y uint64) uint64 { return x << y })
	case "rshift":
		return bitBuiltin(2, func(x, y uint64) uint64 { return x >> y })
	case "compl":
		return builtin{1, 1, (*call).compl}
	case "system":
		return streamBuiltin(1, func(m *machine, command string) int { return execute(m.shell(command)) })
	case "close":
		return streamBuiltin(1, (*machine).closeNamed)
	case "fflush":
		return streamBuiltin(0, (*machine).flush)
	case "asort":
		return builtin{1, 3, sortBuiltin("@val_type_asc", pickValue)}
	case "asorti":
		return builtin{1, 3, sortBuiltin("@ind_str_asc", pickKey)}
	case "isarray":
		return builtin{1, 1, (*call).isArray}
	case "typeof":
		return builtin{1, 1, (*call).typeOf}
	case "systime":
		return builtin{0, 0, func(c *call) operand { return c.fromNumber(now) }}
	case "strftime":
		return builtin{0, 3, (*call).strftime}
	case "mktime":
		return builtin{1, 2, (*call).mktime}
	}
	return builtin{}
}

// A call is a use of a builtin that is being compiled.
type call struct {
	*compiler
	name string
	args []syntax.Expr
}

func (c *compiler) call(e syntax.Call) operand {
	b := findBuiltin(e.Name)
	if b.compile == nil {
		return c.userCall(e)
	}
	if len(e.Args) < b.least || len(e.Args) > b.most {
		c.failf("%d is invalid as number of arguments for %s", len(e.Args), e.Name)
	}
	return b.compile(&call{c, e.Name, e.Args})
}

func (c *call) argOr(i int, fallback syntax.Expr) syntax.Expr {
	if i < len(c.args) {
		return c.args[i]
	}
	return fallback
}

func (c *call) text(i int) func() string    { return c.expr(c.args[i]).text }
func (c *call) number(i int) func() float64 { return c.expr(c.args[i]).number }

func (c *call) textOr(i int, fallback string) func() string {
	return c.expr(c.argOr(i, syntax.String(fallback))).text
}

// numberOrNow compiles an argument that defaults to the time of day.
func (c *call) numberOrNow(i int) func() float64 {
	if i < len(c.args) {
		return c.number(i)
	}
	return now
}

func textBuiltin(f func(string) string) builtin {
	return builtin{1, 1, func(c *call) operand {
		s := c.text(0)
		return c.fromText(func() string { return f(s()) })
	}}
}

func mathBuiltin(f func(float64) float64) builtin {
	return builtin{1, 1, func(c *call) operand {
		x := c.number(0)
		return c.fromNumber(func() float64 { return f(x()) })
	}}
}

func streamBuiltin(least int, f func(*machine, string) int) builtin {
	return builtin{least, 1, func(c *call) operand {
		name := c.textOr(0, "")
		return c.fromNumber(func() float64 { return float64(f(c.machine, name())) })
	}}
}

func bitBuiltin(most int, combine func(x, y uint64) uint64) builtin {
	return builtin{2, most, func(c *call) operand {
		args := c.arguments(c.args)
		return c.fromNumber(func() float64 {
			values := args()
			result := c.bits(values[0].number())
			for _, v := range values[1:] {
				result = combine(result, c.bits(v.number()))
			}
			return fromBits(result)
		})
	}}
}

func (c *call) bits(n float64) uint64 {
	if n < 0 {
		c.failf("%s: negative values are not allowed", c.name)
	}
	return uint64(n)
}

// fromBits drops the high bits that a float64 cannot hold along with the low ones, as gawk does.
func fromBits(n uint64) float64 {
	const precision = 53
	return float64(n & ((n&-n)<<precision - 1))
}

func (c *call) compl() operand {
	x := c.number(0)
	return c.fromNumber(func() float64 { return fromBits(^c.bits(x())) })
}

func (c *call) atan2() operand {
	y, x := c.number(0), c.number(1)
	return c.fromNumber(func() float64 { return math.Atan2(y(), x()) })
}

func (m *machine) reseed(seed float64) {
	m.seed = math.Trunc(seed)
	m.random.Seed(uint64(toInt(seed)), 0)
}

func (c *call) rand() operand {
	return c.fromNumber(func() float64 { return float64(c.random.Uint64()>>11) / (1 << 53) })
}

func (c *call) srand() operand {
	seed := c.numberOrNow(0)
	return c.fromNumber(func() float64 {
		previous := c.seed
		c.reseed(seed())
		return previous
	})
}

func (c *call) strtonum() operand {
	s := c.text(0)
	return c.fromNumber(func() float64 { return syntax.ParseConstant(strings.TrimSpace(s())) })
}

func (c *call) sprintf() operand {
	args := c.arguments(c.args)
	return c.fromText(func() string { return string(c.renderFormat(args())) })
}

func (c *call) isArray() operand {
	arg := c.cellOrValue(c.args[0])
	return c.fromTruth(func() bool { return arg().isArray() })
}

func (c *call) typeOf() operand {
	arg := c.cellOrValue(c.args[0])
	return c.fromText(func() string {
		v := arg()
		switch _, isNumeric := v.numeric(); {
		case v.isArray():
			return "array"
		case v.kind == unsetKind:
			return "untyped"
		case v.kind == numberKind:
			return "number"
		case isNumeric:
			return "strnum"
		}
		return "string"
	})
}

func now() float64 { return float64(time.Now().Unix()) }

// zone compiles the argument that asks for UTC rather than the zone of TZ.
func (c *call) zone(i int) func() *time.Location {
	utc := c.expr(c.argOr(i, syntax.Number(0))).truth
	name, zone := "", time.UTC // the last one loaded
	return func() *time.Location {
		tz := c.globalArray("ENVIRON").find(stringKey("TZ"))
		if utc() || tz == nil {
			return time.UTC
		}
		if tz.s != name {
			loaded, err := calendar.Zone(tz.s)
			c.check(err)
			name, zone = tz.s, loaded
		}
		return zone
	}
}

func (c *call) strftime() operand {
	format, seconds, zone := c.textOr(0, "%a %b %e %H:%M:%S %Z %Y"), c.numberOrNow(1), c.zone(2)
	return c.fromText(func() string {
		layout := format()
		return calendar.Format(time.Unix(int64(toInt(seconds())), 0).In(zone()), layout)
	})
}

// mktime reads "YYYY MM DD HH MM SS", or returns -1.
func (c *call) mktime() operand {
	spec, zone := c.text(0), c.zone(1)
	return c.fromNumber(func() float64 {
		var parts [6]int
		rest := spec()
		for i := range parts {
			rest = strings.TrimSpace(rest)
			digits, _, _ := strings.Cut(rest[:syntax.DecimalLength(rest)], ".")
			n, err := strconv.Atoi(digits)
			if err != nil {
				return -1
			}
			parts[i], rest = n, rest[len(digits):]
		}
		return float64(time.Date(parts[0], time.Month(parts[1]), parts[2], parts[3], parts[4], parts[5], 0, zone()).Unix())
	})
}
