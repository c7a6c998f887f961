package shell

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// resolveDir takes .. by the path that led here, as bash does, unless physical is set or that leads nowhere.
func (sh *shell) resolveDir(name string, physical bool) (string, error) {
	dir := sh.proc.Abs(cmp.Or(name, "."))
	if logical, ok := sh.logicalDir(dir); ok && !physical {
		return logical, nil
	}
	if _, err := sh.proc.Stat(dir + "/."); err != nil {
		return "", err
	}
	return sh.proc.Realpath(dir)
}

// logicalDir cleans a path, and reports whether it leads through folders to a folder. The current one may have been removed.
func (sh *shell) logicalDir(dir string) (clean string, ok bool) {
	clean = "/"
	for part := range strings.SplitSeq(strings.TrimPrefix(dir, "/"), "/") {
		if part == ".." && !strings.HasPrefix(sh.proc.Dir+"/", clean+"/") && !sh.unaryTest("-d", clean) {
			return "", false
		}
		clean = path.Join(clean, part)
	}
	return clean, sh.unaryTest("-d", clean)
}

func (sh *shell) changeDir(name string, physical bool) error {
	dir, err := sh.resolveDir(name, physical)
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
