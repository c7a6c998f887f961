package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"
	"unicode/utf8"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
)

var errTimedOut = proc.Exit(128 + 14) // SIGALRM

// A recordReader reads no further than it must, so that the next command goes on where it stopped.
type recordReader struct {
	shell      *shell
	ctx        context.Context // ends at the timeout
	file       *proc.File
	delimiter  int // -1 for none
	characters int // at most, or -1
	raw        bool
}

func countOption(opts proc.Options, name string, fallback int) (int, error) {
	if !opts.Has(name) {
		return fallback, nil
	}
	n, err := strconv.Atoi(opts.Value(name, ""))
	if err != nil || n < 0 {
		return 0, fmt.Errorf("%s: invalid number", opts.Value(name, ""))
	}
	return n, nil
}

// newRecordReader applies the options -u and -d.
func (sh *shell) newRecordReader(opts proc.Options) (recordReader, error) {
	fd, err := countOption(opts, "u", 0)
	if err == nil && sh.proc.Files[fd] == nil {
		err = fmt.Errorf("%d: invalid file descriptor: %w", fd, posix.ErrBadFile)
	}
	delimiter := int((opts.Value("d", "\n") + "\x00")[0])
	return recordReader{shell: sh, ctx: sh.proc.Ctx, file: sh.proc.Files[fd], delimiter: delimiter, characters: -1, raw: true}, err
}

func (r *recordReader) nextByte() (byte, error) {
	reader := r.file.Reader()
	if reader.Buffered() == 0 {
		ready := r.file.Poll(r.ctx)
		r.shell.proc.Checkpoint()
		if r.shell.dieIfKilled(); !ready {
			return 0, errTimedOut
		}
	}
	return reader.ReadByte()
}

// next returns a record without its delimiter, but with the backslashes that escape characters in it.
func (r *recordReader) next() (string, error) {
	record := make([]byte, 0, 128)
	escaped, start := false, 0
	for left := r.characters; left != 0; {
		c, err := r.nextByte()
		switch {
		case err != nil:
			return string(record), err
		case len(record) > maxText:
			return "", errTooLong
		case escaped && c == '\n':
			record = record[:len(record)-1]
		case !escaped && int(c) == r.delimiter:
			return string(record), nil
		case c != 0:
			record = append(record, c)
		}
		if escaped = c == '\\' && !r.raw && !escaped; left > 0 && !escaped && utf8.FullRune(record[min(start, len(record)):]) {
			left, start = left-1, len(record)
		}
	}
	return string(record), nil
}

func (sh *shell) read(args []string) error {
	opts, err := parseFlags("r s e a: d: n: N: p: t: u:", args)
	if err != nil {
		return err
	}
	reader, err := sh.newRecordReader(opts)
	if err != nil {
		return err
	}
	if reader.characters, err = countOption(opts, cmp.Or(opts.Last("n", "N"), "n"), -1); err != nil {
		return err
	}
	if reader.raw = opts.Has("r"); opts.Has("N") {
		reader.delimiter = -1
	}
	if opts.Has("t") {
		seconds, err := strconv.ParseFloat(opts.Value("t", ""), 64)
		if err != nil || seconds < 0 {
			return fmt.Errorf("%s: invalid timeout specification", opts.Value("t", ""))
		}
		var cancel func()
		reader.ctx, cancel = context.WithTimeout(reader.ctx, duration(seconds, time.Second))
		defer cancel()
		if seconds == 0 {
			return proc.Exit(statusOf(reader.file.Poll(reader.ctx)))
		}
	}
	record, err := reader.next()
	if errors.Is(err, io.EOF) {
		err = proc.Exit(1)
	}
	return cmp.Or(sh.assignRecord(opts, record), err)
}

func (sh *shell) assignRecord(opts proc.Options, record string) error {
	names, fields := opts.Operands, sh.newSplitter(record, !opts.Has("r"))
	if opts.Has("a") {
		return sh.assignArray(opts.Value("a", ""), fields.all())
	}
	if len(names) == 0 || opts.Has("N") {
		fields.separators = ""
	}
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	for _, name := range names[:len(names)-1] {
		if err := sh.assign(name, fields.next()); err != nil {
			return err
		}
	}
	return sh.assign(names[len(names)-1], fields.remainder())
}

func (sh *shell) mapfile(args []string) error {
	opts, err := parseFlags("t d: n: s: u:", args)
	if err != nil {
		return err
	}
	reader, err := sh.newRecordReader(opts)
	limit, limitErr := countOption(opts, "n", 0)
	skip, skipErr := countOption(opts, "s", 0)
	if err = cmp.Or(err, limitErr, skipErr); err != nil {
		return err
	}
	var records []string
	for size := 0; err == nil && (limit == 0 || len(records) < skip+limit); {
		var record string
		if record, err = reader.next(); err == nil && !opts.Has("t") && reader.delimiter != 0 {
			record += string([]byte{byte(reader.delimiter)})
		}
		if err == nil || record != "" {
			records = append(records, record)
		}
		if size += len(record) + 16; size > 2*maxText { // even an empty record takes memory
			return errTooLong
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	return sh.assignArray(append(opts.Operands, "MAPFILE")[0], records[min(skip, len(records)):])
}
