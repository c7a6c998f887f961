package files

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/proc"
)

// ddFlags lists the words that each of dd's operands may have. Most ask for what happens anyway.
var ddFlags = map[string][]string{
	"status": {"none", "noxfer", "progress"},
	"conv":   {"notrunc", "fsync", "fdatasync", "noerror"},
	"iflag":  {"fullblock", "skip_bytes", "count_bytes"},
	"oflag":  {"append", "seek_bytes", "sync", "dsync", "direct"},
}

type ddJob struct {
	input, output     string
	blockSize         int64
	count, skip, seek int64 // in bytes
	flags             map[string]bool
}

func dd(p *proc.Proc) error {
	opts, err := p.Parse("")
	if err != nil {
		return err
	}
	job, err := parseDD(opts.Operands)
	if err != nil {
		return err
	}
	start, from := time.Now(), p.Stdin()
	if job.input != "" {
		if from, err = p.Open(job.input); err != nil {
			return fmt.Errorf("failed to open '%s': %w", job.input, err)
		}
		defer from.Close()
	}
	to, err := job.openOutput(p)
	if err != nil {
		return fmt.Errorf("failed to open '%s': %w", job.output, err)
	}
	defer to.Close()
	_, skipErr := pour(p, io.Discard, from, job.skip)
	copied, err := pour(p, to, from, job.count)
	if err = cmp.Or(skipErr, err); err != nil {
		return fmt.Errorf("error reading '%s': %w", job.input, err)
	}
	if !job.flags["none"] {
		p.Eprintf("%[1]d+%[2]d records in\n%[1]d+%[2]d records out\n", copied/job.blockSize, min(copied%job.blockSize, 1))
	}
	if !job.flags["none"] && !job.flags["noxfer"] {
		p.Eprintf("%d bytes copied, %g s\n", copied, time.Since(start).Seconds())
	}
	return nil
}

func parseDD(operands []string) (job ddJob, err error) {
	job.flags = map[string]bool{}
	numbers := map[string]int64{"bs": 512, "count": math.MaxInt64}
	for _, operand := range operands {
		switch key, value, _ := strings.Cut(operand, "="); key {
		case "if":
			job.input = value
		case "of":
			job.output = value
		case "bs", "count", "skip", "seek":
			if numbers[key], err = parseSize(value); err != nil {
				return job, err
			}
			job.flags[key+"_bytes"] = job.flags[key+"_bytes"] || strings.HasSuffix(value, "B")
		default:
			for flag := range strings.SplitSeq(value, ",") {
				if !slices.Contains(ddFlags[key], flag) {
					return job, fmt.Errorf("unrecognized operand ‘%s’", operand)
				}
				job.flags[flag] = true
			}
		}
	}
	if job.blockSize = numbers["bs"]; job.blockSize == 0 {
		return job, errors.New("invalid number: ‘0’")
	}
	inBytes := func(key string) int64 {
		if job.flags[key+"_bytes"] {
			return numbers[key]
		}
		return min(numbers[key], math.MaxInt64/job.blockSize) * job.blockSize
	}
	job.count, job.skip, job.seek = inBytes("count"), inBytes("skip"), inBytes("seek")
	return job, nil
}

func (j ddJob) openOutput(p *proc.Proc) (*proc.File, error) {
	name, flags := cmp.Or(j.output, "/dev/stdout"), posix.Write|posix.Create
	if info, err := p.Stat(name); err == nil && !info.Mode.IsRegular() {
		if j.seek > 0 {
			return nil, posix.ErrInvalid
		}
		return p.Create(name)
	}
	if j.flags["append"] {
		flags |= posix.Append
	}
	file, err := p.OpenDescriptor(name, flags, 0o666)
	if err != nil {
		return nil, err
	}
	if !j.flags["notrunc"] {
		err = file.Truncate(j.seek)
	}
	if err = cmp.Or(err, file.SeekTo(j.seek)); err != nil {
		file.Close()
		return nil, err
	}
	return proc.NewFile(nil, file, file.Close), nil
}
