package archive

import (
	"cmp"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

// bunzip2 is also bzcat. Nothing here writes the format.
func bunzip2(p *proc.Proc) error {
	opts, err := p.Parse("c|stdout d|decompress k|keep f|force")
	if err != nil {
		return err
	}
	for name, input := range p.Inputs(opts.Operands) {
		if name == "-" || opts.Has("c") || p.Name() == "bzcat" {
			err = newPump(p).copy(p.Stdout, bzip2.NewReader(input))
		} else {
			err = unpackBeside(p, name, input, opts)
		}
		if _, damaged := errors.AsType[bzip2.StructuralError](err); damaged || errors.Is(err, io.ErrUnexpectedEOF) {
			return proc.WithStatus(2, fmt.Errorf("%s: %w", name, err))
		} else if err != nil {
			p.Warnf("%s: %w", name, err)
		}
	}
	return nil
}

func unpackBeside(p *proc.Proc, name string, input *proc.File, opts proc.Options) error {
	plain, isPacked := strings.CutSuffix(name, ".bz2")
	if !isPacked {
		return errors.New("the name does not end in .bz2; use -c")
	}
	if _, err := p.Lstat(plain); err == nil && (!opts.Has("f") || p.Remove(plain) != nil) {
		return fmt.Errorf("output file %s already exists", plain)
	}
	info, err := input.Stat()
	if err != nil {
		return err
	}
	output, err := p.Create(plain)
	if err != nil {
		return err
	}
	defer output.Close()
	if err := newPump(p).copy(output, bzip2.NewReader(input)); err != nil {
		return cmp.Or(p.Remove(plain), err)
	}
	if !opts.Has("k") {
		err = p.Remove(name)
	}
	return cmp.Or(err, p.Chmod(plain, info.Mode), p.Chtime(plain, info.ModTime))
}
