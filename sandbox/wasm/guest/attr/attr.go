// Package attr words a file's attributes, and reads its modes, as the GNU tools do.
package attr

import (
	"io/fs"
	"time"

	"skillslate/sandbox/posix"
)

// Files appear to take up whole blocks, as on ext4, which stat counts in sectors.
const (
	BlockSize  = 4096
	SectorSize = 512
)

// Usage returns the bytes that a file takes up.
func Usage(info posix.Info) int64 {
	if info.IsLink() {
		return 0
	}
	return CeilDiv(info.Size, BlockSize) * BlockSize
}

// CeilDiv counts the units that size needs.
func CeilDiv(size, unit int64) int64 { return (size + unit - 1) / unit }

// Same reports whether two descriptions are of one file. Devices have no identity.
func Same(a, b posix.Info) bool { return a.Inode == b.Inode && a.Inode != 0 }

// Type returns the letter that find -type has for a mode.
func Type(mode fs.FileMode) byte {
	switch {
	case mode.IsDir():
		return 'd'
	case mode&fs.ModeSymlink != 0:
		return 'l'
	case mode&fs.ModeCharDevice != 0:
		return 'c'
	}
	return 'f'
}

var specialBits = [...]struct {
	mode    fs.FileMode
	octal   uint32
	letters string // without and with permission to execute
}{{fs.ModeSetuid, 0o4000, "Ss"}, {fs.ModeSetgid, 0o2000, "Ss"}, {fs.ModeSticky, 0o1000, "Tt"}}

// Octal returns the twelve permission bits of mode, as Linux numbers them.
func Octal(mode fs.FileMode) uint32 {
	octal := uint32(mode.Perm())
	for _, bit := range specialBits {
		if mode&bit.mode != 0 {
			octal |= bit.octal
		}
	}
	return octal
}

func fromOctal(octal uint32) fs.FileMode {
	mode := fs.FileMode(octal).Perm()
	for _, bit := range specialBits {
		if octal&bit.octal != 0 {
			mode |= bit.mode
		}
	}
	return mode
}

// Symbolic returns mode as ls -l shows it.
func Symbolic(mode fs.FileMode) string {
	text := []byte(mode.Perm().String())
	if !mode.IsRegular() {
		text[0] = Type(mode)
	}
	for i, bit := range specialBits {
		if mode&bit.mode != 0 {
			text[3+3*i] = bit.letters[mode>>(6-3*i)&1]
		}
	}
	return string(text)
}

// Owner is the name of the one user and the one group, whose number is 0.
const Owner = "root"

// IsOwner reports whether a name or a number means [Owner].
func IsOwner(name string) bool { return name == Owner || name == "0" }

// IsRecent reports whether a listing shows t with its time of day, and not its year.
func IsRecent(t time.Time) bool {
	const sixMonths = 31556952 * time.Second / 2
	age := time.Since(t)
	return -time.Minute < age && age < sixMonths
}

// The strftime formats of a listing.
const (
	RecentFormat = "%b %e %H:%M"
	OldFormat    = "%b %e  %Y"
)
