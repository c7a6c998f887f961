package codec

import (
	"encoding/hex"
	"fmt"
	"hash"
	"hash/crc32"
	"math/bits"
	"strings"

	"skillslate/sandbox/wasm/guest/proc"
)

// A digest is a command such as sha256sum.
type digest struct {
	tag     string
	newHash func() hash.Hash
}

func (d digest) run(p *proc.Proc) error {
	opts, err := p.Parse("b|binary t|text c|check tag quiet status strict ignore-missing")
	if err != nil {
		return err
	}
	if opts.Has("c") {
		for name, list := range p.Inputs(opts.Operands) {
			if d.check(p, opts, name, list) {
				err = proc.Exit(1)
			}
		}
		return err
	}
	if option := opts.Last("quiet", "status", "strict", "ignore-missing"); option != "" {
		return fmt.Errorf("the --%s option is meaningful only when verifying checksums", option)
	}
	for _, name := range opts.Files() {
		sum, err := d.sum(p, name)
		if err != nil {
			p.Warn(err)
			continue
		}
		if strings.ContainsAny(name, "\\\n\r") {
			name = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`).Replace(name)
			p.Stdout.Byte('\\')
		}
		switch {
		case opts.Has("tag"):
			p.Stdout.Print(d.tag, " (", name, ") = ", sum, "\n")
		case opts.Last("b", "t") == "b":
			p.Stdout.Print(sum, " *", name, "\n")
		default:
			p.Stdout.Print(sum, "  ", name, "\n")
		}
	}
	return nil
}

func (d digest) sum(p *proc.Proc, name string) (string, error) {
	file, err := p.OpenInput(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	h := d.newHash()
	for chunk := range file.Chunks() {
		h.Write(chunk)
		p.Checkpoint()
	}
	if file.Err() != nil {
		return "", fmt.Errorf("%s: %w", name, file.Err())
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}

// parseLine reads a line that run has written.
func (d digest) parseLine(line string) (sum, name string, ok bool) {
	line, escaped := strings.CutPrefix(strings.TrimLeft(line, " \t"), `\`)
	if tagged, isTagged := strings.CutPrefix(line, d.tag+" ("); isTagged {
		if end := strings.LastIndex(tagged, ") = "); end >= 0 {
			name, sum = tagged[:end], tagged[end+len(") = "):]
		}
	} else if end := strings.IndexAny(line, " \t"); end >= 0 {
		if sum, name = line[:end], line[end+1:]; len(name) > 1 && (name[0] == ' ' || name[0] == '*') {
			name = name[1:]
		}
	}
	if escaped {
		name = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r").Replace(name)
	}
	raw, err := hex.DecodeString(sum)
	return strings.ToLower(sum), name, err == nil && len(raw) == d.newHash().Size() && name != ""
}

// check verifies the files of one list, and reports whether that failed.
func (d digest) check(p *proc.Proc, opts proc.Options, listName string, list *proc.File) (failed bool) {
	var malformed, unreadable, mismatched, matched int
	for raw := range list.Lines('\n') {
		line := strings.TrimSuffix(string(raw), "\r")
		if line == "" || line[0] == '#' {
			continue
		}
		want, name, ok := d.parseLine(line)
		if !ok {
			malformed++
			continue
		}
		if _, err := p.Stat(name); err != nil && name != "-" && opts.Has("ignore-missing") {
			continue
		}
		verdict := "OK"
		switch got, err := d.sum(p, name); {
		case err != nil:
			p.Warn(err)
			verdict, unreadable = "FAILED open or read", unreadable+1
		case got != want:
			verdict, mismatched = "FAILED", mismatched+1
		default:
			matched++
		}
		if !opts.Has("status") && (verdict != "OK" || !opts.Has("quiet")) {
			p.Stdout.Print(name, ": ", verdict, "\n")
		}
	}
	if unreadable+mismatched+matched == 0 {
		p.Warnf("%s: no properly formatted checksum lines found", listName)
		return true
	}
	if !opts.Has("status") {
		warnCount(p, malformed, "line is", "lines are", "improperly formatted")
		warnCount(p, unreadable, "listed file", "listed files", "could not be read")
		warnCount(p, mismatched, "computed checksum", "computed checksums", "did NOT match")
	}
	return unreadable+mismatched > 0 || malformed > 0 && opts.Has("strict")
}

func warnCount(p *proc.Proc, count int, one, many, fault string) {
	if count == 1 {
		many = one
	}
	if count > 0 {
		p.Eprintf("%s: WARNING: %d %s %s\n", p.Name(), count, many, fault)
	}
}

func cksum(p *proc.Proc) error {
	opts, err := p.Parse("")
	if err != nil {
		return err
	}
	for name, file := range p.Inputs(opts.Operands) {
		crc, size := ^uint32(0), 0
		for chunk := range file.Chunks() {
			crc, size = updateMirrored(crc, chunk), size+len(chunk)
			p.Checkpoint()
		}
		for rest := size; rest > 0; rest >>= 8 {
			crc = updateMirrored(crc, []byte{byte(rest)})
		}
		p.Stdout.Printf("%d %d", bits.Reverse32(crc), size)
		if len(opts.Operands) > 0 {
			p.Stdout.Print(" ", name)
		}
		p.Stdout.Byte('\n')
	}
	return nil
}

// updateMirrored overwrites data. POSIX's checksum is IEEE's with the bits of each byte, and of the result, in reverse.
func updateMirrored(crc uint32, data []byte) uint32 {
	for i, c := range data {
		data[i] = bits.Reverse8(c)
	}
	return crc32.Update(crc, crc32.IEEETable, data)
}
