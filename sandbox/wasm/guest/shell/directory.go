package shell

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"skillslate/sandbox/posix"
)

// changeDir takes .. by the path that led here, as bash does, unless physical is set.
func (sh *shell) changeDir(name string, physical bool) error {
	dir := sh.proc.Abs(cmp.Or(name, "."))
	info, err := sh.proc.Stat(dir)
	switch {
	case err != nil:
	case !info.IsDir():
		err = posix.ErrNotDir
	case physical:
		dir, err = sh.proc.Realpath(dir)
	default:
		dir = path.Clean(dir)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	old := sh.proc.Dir
	sh.proc.Dir = dir
	return cmp.Or(sh.assign("OLDPWD", old), sh.assign("PWD", dir))
}

func (sh *shell) cd(args []string) error {
	opts, err := parseFlags("L P", args)
	switch {
	case err != nil:
		return err
	case len(opts.Operands) > 1:
		return errTooMany
	case len(opts.Operands) == 0:
		return sh.changeDir(sh.variable("HOME"), false)
	case opts.Operands[0] != "-":
		return sh.changeDir(opts.Operands[0], opts.Last("L", "P") == "P")
	case sh.variable("OLDPWD") == "":
		return errors.New("OLDPWD not set")
	}
	if err := sh.changeDir(sh.variable("OLDPWD"), false); err != nil {
		return err
	}
	return sh.pwd(nil)
}

func (sh *shell) pwd(args []string) error {
	opts, err := parseFlags("L P", args)
	dir := sh.proc.Dir
	if mode := opts.Last("L", "P"); mode == "P" || mode == "" && sh.isProgram {
		dir, err = sh.proc.Realpath(dir)
	}
	if err != nil {
		return err
	}
	return sh.printf("%s\n", dir)
}

func (sh *shell) pushd(args []string) error {
	opts, err := parseFlags("", args)
	stack := sh.dirStack
	switch args = opts.Operands; {
	case err != nil:
		return err
	case len(args) > 1:
		return errTooMany
	case len(args) == 0 && len(stack) == 0:
		return errors.New("no other directory")
	case len(args) == 0:
		args, stack = stack[:1], stack[1:]
	}
	return sh.moveTo(args[0], slices.Concat([]string{sh.proc.Dir}, stack))
}

func (sh *shell) popd(args []string) error {
	switch {
	case len(args) > 0:
		return usagef("%s: unsupported argument", args[0])
	case len(sh.dirStack) == 0:
		return errors.New("directory stack empty")
	}
	return sh.moveTo(sh.dirStack[0], sh.dirStack[1:])
}

func (sh *shell) moveTo(dir string, stack []string) error {
	if err := sh.changeDir(dir, false); err != nil {
		return err
	}
	sh.dirStack = stack
	return sh.dirs(nil)
}

func (sh *shell) dirs(args []string) error {
	if len(args) > 0 {
		return usagef("%s: unsupported argument", args[0])
	}
	stack := slices.Concat([]string{sh.proc.Dir}, sh.dirStack)
	for i, dir := range stack {
		if home := sh.variable("HOME"); home != "" && strings.HasPrefix(dir+"/", home+"/") {
			stack[i] = "~" + dir[len(home):]
		}
	}
	return sh.printf("%s\n", strings.Join(stack, " "))
}
