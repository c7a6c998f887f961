// Package files has the commands that list, copy, make and remove files.
//
// A file has one time, that of its last change, and one owner, root.
package files

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"skillslate/sandbox/wasm/guest/attr"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/units"
)

// Programs are this package's commands.
var Programs = map[string]proc.Program{
	"basename": basename, "chgrp": chown, "chmod": chmod, "chown": chown, "cp": cp, "dd": dd, "dirname": dirname,
	"du": du, "file": file, "install": install, "ln": ln, "ls": ls, "mkdir": mkdir, "mktemp": mktemp, "mv": mv,
	"readlink": readlink, "realpath": realpath, "rm": rm, "rmdir": rmdir, "stat": stat, "sync": sync,
	"touch": touch, "tree": tree, "truncate": truncate, "unlink": unlink,
}

var errMissingOperand = errors.New("missing operand")

// parse is [proc.Proc.Parse] for a command that needs an operand.
func parse(p *proc.Proc, spec string) (proc.Options, error) {
	opts, err := p.Parse(spec)
	if err == nil && len(opts.Operands) == 0 {
		err = errMissingOperand
	}
	return opts, err
}

// forEach calls do for every item, and warns of each failure.
func forEach[T any](p *proc.Proc, items []T, do func(T) error) error {
	for _, item := range items {
		warn(p, do(item))
	}
	return nil
}

func warn(p *proc.Proc, err error) {
	if err != nil {
		p.Warn(err)
	}
}

// cannot words err, if there is one, as the failure of an action on a file.
func cannot(action, name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s '%s': %w", action, name, err)
}

func operandsOrDot(opts proc.Options) []string {
	if len(opts.Operands) == 0 {
		return []string{"."}
	}
	return opts.Operands
}

func isDir(p *proc.Proc, name string) bool {
	info, err := p.Stat(name)
	return err == nil && info.IsDir()
}

// confirm asks the question of option -i.
func confirm(p *proc.Proc, action, name string) bool {
	p.Eprintf("%s: %s '%s'? ", p.Name(), action, name)
	answer, _, _ := p.Stdin().ReadLine('\n')
	return len(answer) > 0 && (answer[0] == 'y' || answer[0] == 'Y')
}

// pour copies up to limit bytes.
func pour(p *proc.Proc, to io.Writer, from io.Reader, limit int64) (int64, error) {
	out := p.NewOutput(to)
	defer out.Flush()
	return io.Copy(out, io.LimitReader(from, limit))
}

// parseSize reads a count of bytes such as 512, 4K, 1MiB or 2GB.
func parseSize(size string) (int64, error) {
	const limit = 1 << 60 // leaves room for sums
	if n, ok := units.ParseSize(size); ok && n < limit {
		return n, nil
	}
	return 0, fmt.Errorf("invalid number: ‘%s’", size)
}

// humanSize rounds up, as option -h does.
func humanSize(size int64) string {
	unit, prefix := int64(1), ""
	for i := 0; attr.CeilDiv(size, unit) >= 1024; i++ {
		unit, prefix = unit*1024, units.Letters[i:i+1]
	}
	if tenths := attr.CeilDiv(size*10, unit); unit > 1 && tenths < 100 {
		return fmt.Sprintf("%d.%d%s", tenths/10, tenths%10, prefix)
	}
	return itoa(attr.CeilDiv(size, unit)) + prefix
}

func itoa[T int | int64 | uint64](n T) string { return strconv.FormatInt(int64(n), 10) }

// sync has nothing to wait for, as the files are in memory.
func sync(p *proc.Proc) error {
	_, err := p.Parse("d|data f|file-system")
	return err
}
