// Package wire is what the host and a container's keeper agree on.
//
// They share one connection, the keeper's standard streams, which carries a stream for each request:
// a gob Request and then its input, answered by gob Replies up to one that is Done.
// The keeper opens a stream for each connection to a service, and first writes the port and a newline.
package wire

import (
	"io"
	"io/fs"
	"time"

	"github.com/hashicorp/yamux"
)

// Where a container has the keeper.
const (
	Dir     = "/.skillslate"
	Program = Dir + "/keeper"
)

// Config returns the settings of the connection. It has no deadlines: the host sets one for each request.
func Config() *yamux.Config {
	config := yamux.DefaultConfig()
	config.EnableKeepAlive, config.LogOutput = false, io.Discard
	config.ConnectionWriteTimeout, config.StreamOpenTimeout, config.StreamCloseTimeout = 24*time.Hour, 0, 0
	return config
}

// A Request has one field set.
type Request struct {
	Begin     *Begin
	Exec      *Exec
	Put       *Put
	Get       string
	Freeze    bool
	Interrupt uint32 // ends the request on this stream
}

// Begin readies a container for its trial.
type Begin struct {
	Workdir, User string
	Env           []string
	Watch         []string // folders whose reads are reported
	Ports         []string // of the host's services
	KeepServers   bool
	Disk          int64 // the bytes that the container may write; zero for any
	Entry         Entry
}

// An Entry point runs beside the commands, if it has Args.
type Entry struct {
	Args      []string
	Dir, User string
}

// Exec runs a script.
type Exec struct {
	Script, User         string
	Env                  []string
	Fresh, Daemon, Stdin bool
	Merged               bool // stderr goes to stdout, so that their order is kept
	Timeout              time.Duration
	MaxOutput            int64
}

// Put writes files into a folder. Its input is the contents of the regular ones, end to end.
type Put struct {
	Dir   string
	Empty bool   // it first
	Files []File // a folder comes before what it holds
}

// A File is a regular file, a folder or a link.
type File struct {
	Name, Link string
	Size       int64 // of a regular file, in a Put
	Mode       fs.FileMode
	ModTime    time.Time
}

// MaxGet bounds the bytes of one Get. A file that does not fit comes without them, as an irregular file.
const MaxGet = 1 << 30

// A Reply is a piece of an answer.
type Reply struct {
	Stdout, Stderr []byte
	File           *File // of a Get; the Stdout since the last one is its contents

	Done     bool
	Error    string
	ExitCode int
	Limit    string
	NewShell bool
	Opened   []string
}

// The limits that end a command, as package sandbox names them.
const (
	TimeLimit   = "time"
	MemoryLimit = "memory"
	OutputLimit = "output"
	DiskLimit   = "disk"
)
