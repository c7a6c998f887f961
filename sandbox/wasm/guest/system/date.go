package system

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"skillslate/sandbox/wasm/guest/calendar"
	"skillslate/sandbox/wasm/guest/proc"
)

// standardFormats has the formats of -I and --rfc-3339, by their arguments.
var standardFormats = map[string][][2]string{
	"I": {
		{"date", "%F"}, {"hours", "%FT%H%:z"}, {"minutes", "%FT%R%:z"}, {"seconds", "%FT%T%:z"}, {"ns", "%FT%T,%N%:z"},
	},
	"rfc-3339": {{"date", "%F"}, {"seconds", "%F %T%:z"}, {"ns", "%F %T.%N%:z"}},
}

func date(p *proc.Proc) error {
	opts, err := parse(p, "d|date: f|file: r|reference: u|utc|universal I|iso-8601:: R|rfc-email|rfc-2822 rfc-3339:", 1)
	if err != nil {
		return err
	}
	format, err := dateFormat(opts)
	if err != nil {
		return err
	}
	zone := time.UTC
	if !opts.Has("u") {
		if zone, err = calendar.Zone(p.Getenv("TZ")); err != nil {
			return err
		}
	}
	now := time.Now().In(zone)
	show := func(text string) {
		if when, err := calendar.Parse(text, now); err != nil {
			p.Warn(err)
		} else {
			p.Stdout.Print(calendar.Format(when, format), "\n")
		}
	}
	switch {
	case opts.Has("r") && opts.Has("d", "f"), opts.Has("d") && opts.Has("f"):
		return errors.New("the options to specify dates for printing are mutually exclusive")
	case opts.Has("f"):
		for _, file := range p.Inputs([]string{opts.Value("f", "")}) {
			for line := range file.Lines('\n') {
				show(string(line))
			}
		}
		return nil
	case opts.Has("r"):
		info, err := p.Stat(opts.Value("r", ""))
		if err != nil {
			return fmt.Errorf("%s: %w", opts.Value("r", ""), err)
		}
		now = info.ModTime.In(zone)
	}
	show(opts.Value("d", "now"))
	return nil
}

func dateFormat(opts proc.Options) (string, error) {
	standard := opts.Last("I", "R", "rfc-3339")
	switch {
	case len(opts.Operands) > 0 && standard != "":
		return "", errors.New("multiple output formats specified")
	case len(opts.Operands) > 0:
		format, ok := strings.CutPrefix(opts.Operands[0], "+")
		if !ok {
			return "", fmt.Errorf("invalid date ‘%s’", format)
		}
		return format, nil
	case standard == "":
		return "%a %b %e %T %Z %Y", nil
	case standard == "R":
		return "%a, %d %b %Y %T %z", nil
	}
	precision := cmp.Or(opts.Value(standard, ""), "date")
	for _, choice := range standardFormats[standard] {
		if strings.HasPrefix(choice[0], precision) {
			return choice[1], nil
		}
	}
	return "", fmt.Errorf("invalid precision ‘%s’", precision)
}
