package text

import "skillslate/sandbox/wasm/guest/proc"

// less copies its inputs, as a pager does when it has no terminal.
func less(p *proc.Proc) error {
	opts, err := p.Parse("E F i I m M n N r R s S X")
	if err != nil {
		return err
	}
	for _, file := range p.Inputs(opts.Operands) {
		copyRest(p.Stdout, file)
	}
	return nil
}

// more copies standard input, and then each file under its name.
func more(p *proc.Proc) error {
	const rule = "::::::::::::::\n"
	opts, err := p.Parse("")
	if err != nil {
		return err
	}
	copyRest(p.Stdout, p.Stdin())
	if len(opts.Operands) > 0 {
		for name, file := range p.Inputs(opts.Operands) {
			p.Stdout.Print(rule, name, "\n", rule)
			copyRest(p.Stdout, file)
		}
	}
	return proc.Exit(0)
}
