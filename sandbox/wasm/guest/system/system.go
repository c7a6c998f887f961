// Package system has the commands that tell of the machine, its user and its clock.
package system

import (
	"errors"
	"fmt"
	"strings"

	"skillslate/sandbox/wasm/guest/attr"
	"skillslate/sandbox/wasm/guest/proc"
)

const (
	hostName = "sandbox"
	machine  = "wasm32"
)

// Programs are this package's commands.
var Programs = map[string]proc.Program{
	"date": date, "id": id, "tty": tty, "uname": uname,
	"arch":     constant(machine, ""),
	"groups":   constant(attr.Owner, ""),
	"hostname": constant(hostName, "s|short f|fqdn|long"),
	"nproc":    constant("1", "all ignore:"),
	"whoami":   constant(attr.Owner, ""),
}

// constant returns a program whose answer is the same with any of the options in spec.
func constant(answer, spec string) proc.Program {
	return func(p *proc.Proc) error {
		_, err := parse(p, spec, 0)
		if err == nil {
			p.Stdout.Print(answer, "\n")
		}
		return err
	}
}

func parse(p *proc.Proc, spec string, maxOperands int) (proc.Options, error) {
	opts, err := p.Parse(spec)
	if err == nil {
		err = opts.CheckOperands(0, maxOperands)
	}
	return opts, err
}

// tty always fails, as the machine has no terminal.
func tty(p *proc.Proc) error {
	opts, err := parse(p, "s|silent|quiet", 0)
	if err != nil {
		return proc.WithStatus(2, err)
	}
	if !opts.Has("s") {
		p.Stdout.Print("not a tty\n")
	}
	return proc.Exit(1)
}

func id(p *proc.Proc) error {
	opts, err := parse(p, "u|user g|group G|groups n|name r|real", 1)
	switch isOne := opts.Has("u", "g", "G"); {
	case err != nil:
		return err
	case len(opts.Operands) > 0 && !attr.IsOwner(opts.Operands[0]):
		return fmt.Errorf("‘%s’: no such user", opts.Operands[0])
	case isOne && opts.Has("n"):
		p.Stdout.Print(attr.Owner, "\n")
	case isOne:
		p.Stdout.Print("0\n")
	case opts.Has("n", "r"):
		return errors.New("cannot print only names or real IDs in default format")
	default:
		p.Stdout.Printf("uid=0(%[1]s) gid=0(%[1]s) groups=0(%[1]s)\n", attr.Owner)
	}
	return nil
}

func uname(p *proc.Proc) error {
	const unknown = "unknown"
	opts, err := parse(p, "a|all s|kernel-name n|nodename r|kernel-release v|kernel-version m|machine "+
		"p|processor i|hardware-platform o|operating-system", 0)
	if err != nil {
		return err
	}
	var facts []string
	for _, fact := range []proc.Option{
		{Name: "s", Value: "Linux"}, {Name: "n", Value: hostName}, {Name: "r", Value: "6.1.0"}, {Name: "v", Value: "#1"},
		{Name: "m", Value: machine}, {Name: "p", Value: unknown}, {Name: "i", Value: unknown}, {Name: "o", Value: "GNU/Linux"},
	} {
		if opts.Has(fact.Name) || opts.Has("a") && fact.Value != unknown || fact.Name == "s" && len(opts.List) == 0 {
			facts = append(facts, fact.Value)
		}
	}
	p.Stdout.Print(strings.Join(facts, " "), "\n")
	return nil
}
