package shell

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

// What can have a trap besides signals.
const (
	onExit   proc.Signal = 0
	onError  proc.Signal = 32
	onReturn proc.Signal = 33
)

var signalNames = []string{
	"EXIT", "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2", "PIPE", "ALRM", "TERM",
	"STKFLT", "CHLD", "CONT", "STOP", "TSTP", "TTIN", "TTOU", "URG", "XCPU", "XFSZ", "VTALRM", "PROF", "WINCH", "IO", "PWR",
	"SYS", "ERR", "RETURN",
}

func isHarmless(signal proc.Signal) bool {
	return slices.Contains([]string{"CHLD", "CONT", "URG", "WINCH"}, signalNames[signal])
}

func parseCondition(name string) (proc.Signal, error) {
	n, err := strconv.Atoi(name)
	if err != nil {
		n = slices.Index(signalNames, strings.TrimPrefix(strings.ToUpper(name), "SIG"))
	}
	if n < 0 || err == nil && n >= int(onError) {
		return 0, fmt.Errorf("%s: invalid signal specification", name)
	}
	return proc.Signal(n), nil
}

// parseSignal is parseCondition for a signal that can be sent.
func parseSignal(name string) (proc.Signal, error) {
	signal, err := parseCondition(name)
	if signal >= onError || slices.Contains([]string{"STOP", "TSTP", "TTIN", "TTOU"}, signalNames[signal]) {
		return 0, fmt.Errorf("%s: unsupported signal", name)
	}
	return signal, err
}

func (sh *shell) trap(args []string) error {
	opts, err := parseFlags("p", args)
	if err != nil {
		return err
	}
	action, names := "-", opts.Operands
	if len(names) > 1 && !opts.Has("p") {
		action, names = names[0], names[1:]
	}
	var conditions []proc.Signal
	for _, name := range names {
		condition, err := parseCondition(name)
		if err != nil {
			return err
		}
		conditions = append(conditions, condition)
	}
	if opts.Has("p") || len(names) == 0 {
		return sh.printTraps(conditions)
	}
	for _, condition := range conditions {
		sh.setTrap(condition, action)
	}
	return nil
}

func (sh *shell) setTrap(condition proc.Signal, action string) {
	if sh.traps = with(sh.traps, condition, action); action == "-" {
		delete(sh.traps, condition)
	}
	sh.listedTraps = sh.traps
	switch {
	case condition == onError:
		sh.errorTrapFrame = sh.frame
	case condition == onReturn:
		sh.returnTrapFrame = sh.frame
	case sh.process.owner != sh || condition == proc.SigKill:
	case action == "-":
		sh.process.trapped.And(^uint64(1 << condition))
	default:
		sh.process.trapped.Or(1 << condition)
	}
}

func (sh *shell) printTraps(only []proc.Signal) error {
	var listing []byte
	for _, condition := range slices.Sorted(maps.Keys(sh.listedTraps)) {
		name := signalNames[condition]
		if onExit < condition && condition < onError {
			name = "SIG" + name
		}
		if len(only) == 0 || slices.Contains(only, condition) {
			listing = fmt.Appendf(listing, "trap -- %s %s\n", singleQuote(sh.listedTraps[condition]), name)
		}
	}
	return sh.write(listing)
}

// runTrap leaves the status and any jump as they were, unless the trap exits.
func (sh *shell) runTrap(condition proc.Signal) {
	action := sh.traps[condition]
	if action == "" || sh.inTrap && condition != onExit {
		return
	}
	status, jump := sh.status, sh.jump
	sh.jump, sh.inTrap, sh.statusBeforeTrap = noJump, true, status
	sh.runInline(action)
	if sh.inTrap = false; sh.jump == noJump {
		sh.status, sh.jump = status, jump
	}
}

func (sh *shell) kill(args []string) error {
	name := "TERM"
	switch {
	case len(args) > 0 && args[0] == "-l":
		return sh.listSignals(args[1:])
	case len(args) > 1 && (args[0] == "-s" || args[0] == "-n"):
		name, args = args[1], args[2:]
	case len(args) > 0 && args[0] != "--" && strings.HasPrefix(args[0], "-"):
		name, args = args[0][1:], args[1:]
	}
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	signal, err := parseSignal(name)
	if err != nil {
		return err
	} else if len(args) == 0 {
		return usagef("usage: kill [-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]")
	}
	for _, target := range args {
		if p, missing := sh.findProcess(target); missing != nil {
			err = proc.Exit(sh.report("kill", missing))
		} else {
			p.signal(signal)
		}
	}
	runtime.Gosched() // as on Linux, the signal takes effect before the next command
	return err
}

// findProcess takes a process group for its leader, whose children die with it here.
func (sh *shell) findProcess(target string) (*process, error) {
	pid, err := strconv.Atoi(strings.TrimPrefix(target, "-"))
	if strings.HasPrefix(target, "%") {
		j, err := sh.findJob(target)
		if err != nil {
			return nil, err
		}
		pid = j.pid
	} else if err != nil {
		return nil, fmt.Errorf("%s: arguments must be process or job IDs", target)
	}
	if p := sh.table.find(cmp.Or(pid, sh.pid)); p != nil {
		return p, nil
	}
	return nil, fmt.Errorf("(%d) - No such process", pid)
}

func (sh *shell) listSignals(args []string) error {
	if len(args) == 0 {
		return sh.printf("%s\n", strings.Join(signalNames[1:onError], " "))
	}
	if len(args) > 1 {
		return errTooMany
	}
	if n, err := strconv.Atoi(args[0]); err == nil && n >= 0 && n%128 < int(onError) {
		return sh.printf("%s\n", signalNames[n%128])
	}
	signal, err := parseCondition(args[0])
	if err != nil {
		return err
	}
	return sh.printf("%d\n", int(signal))
}
