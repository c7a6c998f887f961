package archive

import (
	"archive/tar"
	"cmp"
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"skillslate/sandbox/wasm/guest/attr"
	"skillslate/sandbox/wasm/guest/calendar"
	"skillslate/sandbox/wasm/guest/glob"
	"skillslate/sandbox/wasm/guest/proc"
	"skillslate/sandbox/wasm/guest/sed"
	"skillslate/sandbox/wasm/guest/walk"
)

const tarSpec = "c|create x|extract|get t|list r|append f|file: C|directory: v|verbose z|gzip|gunzip j|bzip2 a|auto-compress " +
	"T|files-from: null X|exclude-from: exclude: exclude-vcs strip-components|strip: O|to-stdout wildcards h|dereference " +
	"p|preserve-permissions|same-permissions no-same-permissions o|no-same-owner k|keep-old-files skip-old-files overwrite m|touch " +
	"P|absolute-names no-recursion remove-files sort: mtime: owner: group: numeric-owner transform|xform:"

var vcsNames = []string{".git", ".gitignore", ".gitattributes", ".gitmodules", ".svn", ".hg", ".hgignore", "CVS"}

// A tarOperand is a name, with what the options before it have set.
type tarOperand struct {
	name, dir string
	excluded  glob.Matcher
}

type tarJob struct {
	pump
	opts     proc.Options
	archive  string
	zone     *time.Location
	operands []tarOperand
	last     tarOperand // what all the options have set

	listing    *proc.Output
	ownerWidth int
	noticed    []string
}

func tarMain(p *proc.Proc) error {
	err := runTar(p)
	if err == nil && p.Warned() {
		err = errors.New("exiting with failure status due to previous errors")
	}
	return proc.WithStatus(2, err)
}

func runTar(p *proc.Proc) error {
	p.Args = slices.Concat(p.Args[:1], expandOldStyle(p.Args[1:]))
	opts, err := parseInOrder(p, tarSpec)
	if err != nil {
		return err
	}
	modes := slices.DeleteFunc([]string{"c", "r", "t", "x"}, func(mode string) bool { return !opts.Has(mode) })
	if len(modes) != 1 {
		return errors.New("you must specify exactly one of the '-crtx' options")
	}
	t := &tarJob{pump: newPump(p), opts: opts, archive: opts.Value("f", "-"), listing: p.Stdout}
	if t.zone, err = calendar.Zone(p.Getenv("TZ")); err != nil {
		return err
	}
	if err := t.gatherOperands(); err != nil {
		return err
	}
	if opts.Has("c") && t.archive == "-" || opts.Has("x") && opts.Has("O") {
		t.listing = p.NewOutput(p.File(2))
		defer t.listing.Flush()
	}
	if opts.Has("c", "r") {
		return t.write()
	}
	return t.read()
}

// expandOldStyle rewrites `czf a.tgz` as `-c -z -f a.tgz`.
func expandOldStyle(args []string) (expanded []string) {
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return args
	}
	rest := args[1:]
	for _, letter := range args[0] {
		expanded = append(expanded, "-"+string(letter))
		if strings.ContainsRune("fCTX", letter) && len(rest) > 0 {
			expanded, rest = append(expanded, rest[0]), rest[1:]
		}
	}
	return append(expanded, rest...)
}

func (t *tarJob) gatherOperands() error {
	var patterns []string
	dir, separator := "", '\n'
	for _, option := range t.opts.List {
		var names, more []string
		var err error
		switch option.Name {
		case "":
			names = []string{option.Value}
		case "T":
			names, err = readList(t.Proc, option.Value, separator)
		case "null":
			separator = 0
		case "C":
			dir = within(dir, option.Value)
		case "exclude":
			more = []string{option.Value}
		case "exclude-vcs":
			more = vcsNames
		case "X":
			more, err = readList(t.Proc, option.Value, '\n')
		}
		if err != nil {
			return err
		}
		if more != nil || t.last.excluded == nil {
			patterns = append(patterns, more...)
			t.last.excluded = glob.Any(patterns)
		}
		t.last.dir = dir
		for _, name := range names {
			t.operands = append(t.operands, tarOperand{name, dir, t.last.excluded})
		}
	}
	return nil
}

// within returns what name means to a process in dir.
func within(dir, name string) string {
	if strings.HasPrefix(name, "/") {
		return name
	}
	return walk.Join(dir, name)
}

// excludes reports whether a pattern matches any run of the name's parts.
func (o tarOperand) excludes(name string) bool {
	for head := range heads(name) {
		if walk.AnyTail(head, o.excluded) {
			return true
		}
	}
	return false
}

// heads yields name and each of the folders in it.
func heads(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := len(name); end > 0 && yield(name[:end]); {
			end = strings.LastIndexByte(name[:end], '/')
		}
	}
}

// safeName takes off what would lead a name out of the folder that it is unpacked in.
func (t *tarJob) safeName(name string) string {
	if t.opts.Has("P") {
		return name
	}
	safe := name
	if at := strings.LastIndex("/"+name+"/", "/../"); at >= 0 {
		safe = name[at+len(".."):]
	}
	safe = strings.TrimLeft(safe, "/")
	if prefix := name[:len(name)-len(safe)]; prefix != "" && !slices.Contains(t.noticed, prefix) {
		t.noticed = append(t.noticed, prefix)
		t.Eprintf("tar: Removing leading `%s' from member names\n", prefix)
	}
	return cmp.Or(safe, ".")
}

// transform rewrites a name or a link's target by the options --transform, whose expressions are sed's.
func (t *tarJob) transform(name string) string {
	args := []string{"sed", "-z"}
	for _, expression := range t.opts.Values("transform") {
		args = append(args, "-e", expression)
	}
	if len(args) == 2 || name == "" {
		return name
	}
	var result strings.Builder
	child := t.Child(args...)
	child.Redirect(0, proc.NewFile(strings.NewReader(name), nil, nil))
	child.Redirect(1, proc.NewFile(nil, &result, nil))
	if child.Run(sed.Programs["sed"]) != 0 {
		t.Warnf("%s: invalid transform expression", name)
		return name
	}
	return result.String()
}

// list shows a member in as much detail as -t and -v ask for.
func (t *tarJob) list(name string, h *tar.Header) {
	const minOwnerWidth = 18
	switch len(t.opts.Values("v")) + min(len(t.opts.Values("t")), 1) {
	case 0:
		return
	case 1:
		t.listing.Print(name, "\n")
		return
	}
	user, group := cmp.Or(h.Uname, strconv.Itoa(h.Uid)), cmp.Or(h.Gname, strconv.Itoa(h.Gid))
	if t.opts.Has("numeric-owner") {
		user, group = strconv.Itoa(h.Uid), strconv.Itoa(h.Gid)
	}
	mode, owner, size := attr.Symbolic(h.FileInfo().Mode()), user+"/"+group, strconv.FormatInt(h.Size, 10)
	switch h.Typeflag {
	case tar.TypeSymlink:
		name += " -> " + h.Linkname
	case tar.TypeLink:
		mode, name = "h"+mode[1:], name+" link to "+h.Linkname
	}
	t.ownerWidth = max(t.ownerWidth, minOwnerWidth, len(owner)+len(size))
	t.listing.Printf("%s %s %*s %s %s\n",
		mode, owner, t.ownerWidth-len(owner), size, calendar.Format(h.ModTime.In(t.zone), "%F %R"), name)
}
