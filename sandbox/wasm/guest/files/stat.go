package files

import (
	"fmt"
	"time"

	"skillslate/sandbox/posix"
	"skillslate/sandbox/wasm/guest/attr"
	"skillslate/sandbox/wasm/guest/calendar"
	"skillslate/sandbox/wasm/guest/proc"
)

const (
	fullTime = "%F %T.%N %z"

	statForm = "  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F\nDevice: 0,%d\tInode: %-11i Links: %h\n" +
		"Access: (%04a/%A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)\nAccess: %x\nModify: %y\nChange: %z\n Birth: %w\n"
)

// fileKinds has, by the letter for each type, its name and the high bits of st_mode.
var fileKinds = map[byte]struct {
	name string
	bits uint32
}{
	'f': {"regular file", 0o100000}, 'd': {"directory", 0o040000},
	'l': {"symbolic link", 0o120000}, 'c': {"character special file", 0o020000},
}

func typeName(info posix.Info) string {
	if info.Mode.IsRegular() && info.Size == 0 {
		return "regular empty file"
	}
	return fileKinds[attr.Type(info.Mode)].name
}

func stat(p *proc.Proc) error {
	opts, err := parse(p, "c|format: printf: L|dereference")
	if err != nil {
		return err
	}
	zone, err := calendar.Zone(p.Getenv("TZ"))
	if err != nil {
		return err
	}
	style, format := opts.Last("c", "printf"), statForm
	if style != "" {
		format = opts.Value(style, "")
	}
	if style == "c" {
		format += "\n"
	}
	fields, err := attr.ParseLayout(format, style == "printf", "aAbBdfFgGhinNosuUwWxXyYzZ", "")
	if err != nil {
		return err
	}
	describe := p.Lstat
	if opts.Has("L") {
		describe = p.Stat
	}
	return forEach(p, opts.Operands, func(name string) error {
		info, err := describe(name)
		if err != nil {
			return cannot("statx", name, err)
		}
		info.Name, info.ModTime = name, info.ModTime.In(zone)
		if style == "" {
			p.Stdout.Print("  File: ", name, arrow(p, name, info, ""), "\n")
		}
		var line []byte
		for _, field := range fields {
			line = appendStatField(p, append(line, field.Text...), field, info)
		}
		p.Stdout.Bytes(line)
		return nil
	})
}

// arrow returns what follows the name of a symbolic link, and "" for any other file.
func arrow(p *proc.Proc, name string, info posix.Info, quote string) string {
	if !info.IsLink() {
		return ""
	}
	target, _ := p.Readlink(name) // a link that has just gone has none
	return " -> " + quote + target + quote
}

func appendStatField(p *proc.Proc, line []byte, field attr.Field, info posix.Info) []byte {
	spec, number := field.Spec, int64(0)
	switch field.Name {
	case "":
		return line
	case "n":
		return spec.AppendString(line, info.Name)
	case "N":
		return spec.AppendString(line, "'"+info.Name+"'"+arrow(p, info.Name, info, "'"))
	case "A":
		return spec.AppendString(line, attr.Symbolic(info.Mode))
	case "F":
		return spec.AppendString(line, typeName(info))
	case "U", "G":
		return spec.AppendString(line, attr.Owner)
	case "w":
		return spec.AppendString(line, "-")
	case "x", "y", "z":
		return spec.AppendString(line, calendar.Format(info.ModTime, fullTime))
	case "X", "Y", "Z":
		seconds := epochSeconds(info.ModTime, spec.Precision)
		spec.Precision = -1
		return spec.AppendString(line, seconds)
	case "a":
		spec.Verb, number = 'o', int64(attr.Octal(info.Mode))
	case "f":
		spec.Verb, number = 'x', int64(attr.Octal(info.Mode)|fileKinds[attr.Type(info.Mode)].bits)
	case "b":
		number = attr.Usage(info) / attr.SectorSize
	case "B":
		number = attr.SectorSize
	case "d":
		number = 1
	case "h":
		number = int64(info.Links)
	case "i":
		number = int64(info.Inode)
	case "o":
		number = attr.BlockSize
	case "s":
		number = info.Size
	}
	return spec.AppendInt(line, number)
}

func epochSeconds(t time.Time, decimals int) string {
	if decimals < 0 {
		return itoa(t.Unix())
	}
	return calendar.Format(t, fmt.Sprintf("%%s.%%%dN", decimals))
}
