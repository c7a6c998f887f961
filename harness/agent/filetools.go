package agent

import (
	"bytes"
	"context"
	"io"
	"math"
	"path"
	"strconv"
	"strings"

	"skillslate/sandbox"
)

// The file tools are commands too, so that the sandbox sees every read. They get a fresh shell and
// full paths, so that nothing that the agent has defined stands in their way.

// shellPath quotes a path, but for a leading ~.
func shellPath(name string) string {
	if rest, home := strings.CutPrefix(name, "~/"); home {
		return "~/" + sandbox.Quote(rest)
	}
	return sandbox.Quote(name)
}

func (t *toolRun) fileCommand(ctx context.Context, script string, stdin io.Reader, stdout io.Writer) error {
	var stderr strings.Builder
	ended, err := t.execute(ctx, sandbox.Command{Script: script, Fresh: true, Stdin: stdin, Stdout: stdout, Stderr: &stderr})
	switch {
	case err != nil:
		return err
	case ended.Limit != "":
		return mistake(ended.Limit.Explain())
	case ended.ExitCode != 0:
		_, reason, _ := strings.Cut(strings.TrimSpace(stderr.String()), ": ") // less the program's name
		return mistake(reason)
	}
	return nil
}

func (t *toolRun) load(ctx context.Context, name string) ([]byte, error) {
	var content bytes.Buffer
	err := t.fileCommand(ctx, "/bin/cat -- "+shellPath(name), nil, &content)
	return content.Bytes(), err
}

func (t *toolRun) save(ctx context.Context, name, content string) error {
	script := "/bin/cat > " + shellPath(name)
	if dir, _ := path.Split(name); dir != "" {
		script = "/bin/mkdir -p -- " + shellPath(dir) + " && " + script
	}
	return t.fileCommand(ctx, script, strings.NewReader(content), nil)
}

func (t *toolRun) read(ctx context.Context, args arguments) (result, error) {
	content, err := t.load(ctx, args.Path)
	if err != nil {
		return nil, err
	}
	first, most := max(int(number(args.Offset, 1, math.MaxInt32)), 1), int(number(args.Limit, math.MaxInt32, math.MaxInt32))
	total := NumberLines(&t.output, content, first, most)
	return result{"content": t.shown(), "total_lines": total}, nil
}

// NumberLines writes at most so many lines from the first'th as the read tool shows them, to a writer that cannot fail, and counts all.
func NumberLines(w io.Writer, content []byte, first, most int) (total int) {
	var numbered []byte
	for line := range bytes.Lines(content) {
		if total++; total < first || total-first >= most {
			continue
		}
		if numbered = numbered[:0]; total > first {
			numbered = append(numbered, '\n')
		}
		numbered = append(strconv.AppendInt(append(numbered, "  "...), int64(total), 10), '\t')
		numbered = append(numbered, bytes.TrimRight(line, " \t\r\n")...)
		_, _ = w.Write(numbered)
	}
	return total
}

func (t *toolRun) write(ctx context.Context, args arguments) (result, error) {
	if args.Content == nil {
		return nil, mistake("content is required")
	}
	return result{"written": args.Path, "bytes": len(*args.Content)}, t.save(ctx, args.Path, *args.Content)
}

func (t *toolRun) edit(ctx context.Context, args arguments) (result, error) {
	if len(args.Edits) == 0 {
		return nil, mistake("edits is required: a list of {oldText, newText}")
	}
	content, err := t.load(ctx, args.Path)
	if err != nil {
		return nil, err
	}
	text := string(content)
	for i, edit := range args.Edits {
		if edit.OldText == "" || edit.NewText == nil {
			return nil, mistakef("edit %d needs oldText and newText; nothing was changed", i+1)
		}
		if count := strings.Count(text, edit.OldText); count != 1 {
			return nil, mistakef("the oldText of edit %d occurs %d times, not once; nothing was changed", i+1, count)
		}
		text = strings.Replace(text, edit.OldText, *edit.NewText, 1)
	}
	return result{"edited": args.Path, "replacements": len(args.Edits)}, t.save(ctx, args.Path, text)
}
