package files

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/attr"
	"skillslate/sandbox/wasm/guest/glob"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/walk"
)

func du(p *proc.Proc) error {
	opts, err := p.Parse("a|all s|summarize c|total d|max-depth: h|human-readable b|bytes k m block-size|B: " +
		"apparent-size inodes t|threshold: exclude: L|dereference P|no-dereference H|D x|one-file-system")
	if err != nil {
		return err
	}
	maxDepth, err := duDepth(opts)
	if err != nil {
		return err
	}
	unit, measure := int64(1024), attr.Usage
	if opts.Has("inodes") {
		unit, measure = 1, func(posix.Info) int64 { return 1 }
	} else if opts.Has("b", "apparent-size") {
		measure = func(info posix.Info) int64 { return info.Size }
	}
	show, styleErr := sizeStyle(opts, unit)
	threshold, err := parseSize(opts.Value("t", "0"))
	if err = cmp.Or(err, styleErr); err != nil {
		return err
	}
	excluded, seen := glob.Any(opts.Values("exclude")), map[uint64]bool{}
	sums := []int64{0} // the grand total, then one for each entry being visited
	walker := walk.Walker{
		Links: walk.LinksOption(opts, walk.FollowNone),
		Enter: func(e *walk.Entry) bool {
			if seen[e.Inode] || walk.AnyTail(e.Path, excluded) {
				return false
			}
			seen[e.Inode], sums = true, append(sums, measure(e.Info))
			return true
		},
		Leave: func(e *walk.Entry) {
			size := sums[e.Depth+1]
			sums = sums[:e.Depth+1]
			sums[e.Depth] += size
			if size >= threshold && e.Depth <= maxDepth && (e.Depth == 0 || e.IsDir() || opts.Has("a")) {
				p.Stdout.Print(show(size), "\t", e.Path, "\n")
			}
		},
	}
	for _, name := range operandsOrDot(opts) {
		warn(p, cannot("access", name, walker.Walk(p, name)))
	}
	if opts.Has("c") {
		p.Stdout.Print(show(sums[0]), "\ttotal\n")
	}
	return nil
}

func duDepth(opts proc.Options) (int, error) {
	switch depth, err := strconv.ParseUint(opts.Value("d", "0"), 10, 31); {
	case err != nil:
		return 0, fmt.Errorf("invalid maximum depth ‘%s’", opts.Value("d", ""))
	case opts.Has("s") && (opts.Has("a") || depth > 0):
		return 0, errors.New("cannot both summarize and show all entries")
	case opts.Has("s", "d"):
		return int(depth), nil
	}
	return math.MaxInt, nil
}

// sizeStyle returns the way to show a size that the options of du or ls ask for.
func sizeStyle(opts proc.Options, unit int64) (func(size int64) string, error) {
	suffix := ""
	switch opts.Last("h", "b", "k", "m", "block-size") {
	case "h":
		return humanSize, nil
	case "b":
		unit = 1
	case "k":
		unit = 1 << 10
	case "m":
		unit = 1 << 20
	case "block-size":
		text := opts.Value("block-size", "")
		if unit, _ = parseSize(text); unit == 0 {
			unit, _ = parseSize("1" + text) // a bare unit is shown after each size
			suffix = text
		}
		if unit == 0 || strings.HasPrefix(suffix, "0") {
			return nil, fmt.Errorf("invalid --block-size argument '%s'", text)
		}
	}
	return func(size int64) string { return itoa(attr.CeilDiv(size, unit)) + suffix }, nil
}
