// Package syntax parses awk programs: POSIX's language with gawk's everyday extensions.
package syntax

// A Program is a parsed source text.
type Program struct {
	Begin, End, BeginFile, EndFile Block
	Rules                          []Rule
	Functions                      []Function
	ReadsInput                     bool // it has more than BEGIN actions and functions
}

// A Rule runs on each record that Pattern selects, or on each from there to Until. Either may be nil.
type Rule struct {
	Line           int
	Pattern, Until Expr
	Action         Block
}

// A Function is one that the program defines.
type Function struct {
	Line   int
	Name   string
	Params []string
	Body   Block
}

// A Block is a sequence of statements.
type Block []Step

// A Step is a statement and the line on which it starts.
type Step struct {
	Line int
	Stmt Stmt
}

// A Stmt is one of the statement types below, or an [Expr].
type Stmt any

// The statements.
type (
	// Print is print or printf. Redirect is "", ">", ">>" or "|".
	Print struct {
		Formatted bool
		Args      []Expr
		Redirect  string
		Target    Expr
	}
	// If is a choice between two blocks.
	If struct {
		Cond       Expr
		Then, Else Block
	}
	// Loop is for, while or do. Cond may be nil.
	Loop struct {
		Init, Body, Post Block
		Cond             Expr
		BodyFirst        bool
	}
	// ForIn loops over an array's keys.
	ForIn struct {
		Key   Variable
		Array Expr
		Body  Block
	}
	// Switch is C's, with strings and regular expressions as labels too.
	Switch struct {
		Subject Expr
		Cases   []Case
	}
	// Jump is break, continue, next, nextfile, exit or return. Value may be nil.
	Jump struct {
		Keyword string
		Value   Expr
	}
	// Delete removes an Element or empties a Variable.
	Delete struct{ Target Expr }
)

// A Case is an arm of a [Switch]. The default one has no Label.
type Case struct {
	Label Expr
	Body  Block
}

// An Expr is one of the expression types below.
type Expr any

// The expressions.
type (
	// Number is a numeric constant.
	Number float64
	// String is a string constant, its escapes resolved.
	String string
	// Regex is the text between two slashes.
	Regex string
	// Variable is a name.
	Variable string
	// Field is $Index.
	Field struct{ Index Expr }
	// Element is Array[Keys], where Array is a Variable or another Element.
	Element struct {
		Array Expr
		Keys  []Expr
	}
	// In is (Keys) in Array.
	In Element
	// Concat is strings side by side.
	Concat []Expr
	// Unary is "!", "-" or "+".
	Unary struct {
		Op      string
		Operand Expr
	}
	// Binary is arithmetic, a comparison, a match, "&&" or "||".
	Binary struct {
		Op          string
		Left, Right Expr
	}
	// Choice is Cond ? Then : Else.
	Choice struct{ Cond, Then, Else Expr }
	// Assign stores Value, combined with the old value if there is an Op. It also stands for ++ and --.
	Assign struct {
		Op            string
		Target, Value Expr
		Postfix       bool // the result is the old value
	}
	// Call calls a function, built in or defined.
	Call struct {
		Name string
		Args []Expr
	}
	// Getline reads into Target, or $0 if that is nil. Redirect is "", "<" or "|".
	Getline struct {
		Target   Expr
		Redirect string
		Source   Expr
	}
)

// Assignable reports whether e is a variable, a field or an element.
func Assignable(e Expr) bool {
	switch e.(type) {
	case Variable, Field, Element:
		return true
	}
	return false
}
