// Package curl is the curl command, for the services of a task. It speaks HTTP/1.1 through
// [proc.Proc.Request], since package net/http would double the guest's start-up.
package curl

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"skillslate/sandbox/wasm/guest/proc"
)

// Programs are this package's commands.
var Programs = map[string]proc.Program{"curl": curl}

const (
	version = "7.88.1"

	spec = `s|silent S|show-error v|verbose X|request: H|header: A|user-agent: e|referer: u|user: oauth2-bearer:
		d|data|data-ascii: data-raw: data-binary: data-urlencode: json: G|get url-query: F|form: form-string:
		T|upload-file: b|cookie: c|cookie-jar: o|output: O|remote-name output-dir: create-dirs i|include I|head
		D|dump-header: w|write-out: f|fail fail-with-body L|location max-redirs: g|globoff compressed url:
		retry: retry-delay: retry-max-time: retry-all-errors retry-connrefused m|max-time: connect-timeout: V|version
		k|insecure N|no-buffer 4|ipv4 q|disable #|progress-bar no-progress-meter http1.1 basic noproxy:`
)

// The exit statuses of curl.
const (
	statusProtocol  = 1
	statusUsage     = 2
	statusURL       = 3
	statusResolve   = 6
	statusConnect   = 7
	statusReply     = 8
	statusHTTP      = 22
	statusWrite     = 23
	statusRead      = 26
	statusTLS       = 35
	statusRedirects = 47
	statusEncoding  = 61
)

// A failure ends one transfer.
type failure struct {
	status  int
	message string
}

func (f *failure) Error() string { return "(" + strconv.Itoa(f.status) + ") " + f.message }

func fail(status int, format string, args ...any) error {
	return &failure{status, fmt.Sprintf(format, args...)}
}

// asFailure words any error, or none, as curl reports it.
func asFailure(err error) failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return *f
	} else if err != nil {
		return failure{statusUsage, err.Error()}
	}
	return failure{}
}

// A client is one run of curl.
type client struct {
	p       *proc.Proc
	opts    proc.Options
	numbers map[string]float64 // the numeric options
	payload payload
	headers []string // from -H
	format  string   // from -w
	jar     jar
	dump    []byte // the headers so far, for -D
}

func curl(p *proc.Proc) error {
	opts, err := p.Parse(spec)
	if err != nil {
		return proc.WithStatus(statusUsage, err)
	}
	if opts.Has("V") {
		p.Stdout.Print("curl ", version, "\nProtocols: http\n")
		return nil
	}
	c := &client{p: p, opts: opts}
	if err := c.configure(); err != nil {
		return proc.WithStatus(asFailure(err).status, err)
	}
	return c.run()
}

func (c *client) configure() (err error) {
	c.numbers = map[string]float64{
		"connect-timeout": 0, "m": 0, "max-redirs": 50, "retry": 0, "retry-delay": 0, "retry-max-time": 0,
	}
	for _, name := range slices.Sorted(maps.Keys(c.numbers)) {
		for _, value := range c.opts.Values(name) {
			if c.numbers[name], err = strconv.ParseFloat(value, 64); err != nil {
				return fmt.Errorf("option %s: expected a proper numerical parameter", name)
			}
		}
	}
	for _, header := range c.opts.Values("H") {
		lines, err := c.expand(header)
		if err != nil {
			return err
		}
		c.headers = append(c.headers, strings.FieldsFunc(lines, func(r rune) bool { return r == '\r' || r == '\n' })...)
	}
	if c.format, err = c.expand(c.opts.Value("w", "")); err != nil {
		return err
	}
	c.loadCookies()
	c.payload, err = c.buildPayload()
	return err
}

// expand returns the contents of the file that @NAME means, and any other value as it is.
func (c *client) expand(value string) (string, error) {
	if name, ok := strings.CutPrefix(value, "@"); ok {
		return c.read(name)
	}
	return value, nil
}

func (c *client) read(name string) (string, error) {
	data, err := c.p.ReadInput(name)
	if err != nil {
		return "", fail(statusRead, "Failed to open/read local data from %v", err)
	}
	return string(data), nil
}

// run makes each transfer. The last one gives the exit status.
func (c *client) run() error {
	patterns := append(c.opts.Values("url"), c.opts.Operands...)
	if len(patterns) == 0 {
		return proc.WithStatus(statusUsage, errors.New("no URL specified"))
	}
	outputs := slices.DeleteFunc(slices.Clone(c.opts.List), func(o proc.Option) bool { return o.Name != "o" && o.Name != "O" })
	var status int
	for i, pattern := range patterns {
		targets := slices.Values([]target{{url: pattern}})
		if !c.opts.Has("g") {
			var err error
			if targets, err = expandGlobs(pattern); err != nil {
				return proc.Exit(c.report(err))
			}
		}
		for target := range targets {
			c.p.Checkpoint()
			t := &transfer{client: c, given: target.url, start: time.Now()}
			if i < len(outputs) {
				t.output, t.remoteName = target.fill(outputs[i].Value), outputs[i].Name == "O"
			}
			err := t.perform()
			status = c.report(err)
			t.writeOut(asFailure(err))
		}
	}
	if name := c.opts.Value("c", ""); name != "" {
		c.report(c.write(name, c.jar.marshal()))
	}
	return proc.Exit(status)
}

// report prints err unless curl is silenced, and returns its exit status.
func (c *client) report(err error) int {
	if err != nil && (!c.opts.Has("s") || c.opts.Has("S")) {
		c.p.Eprintf("curl: %v\n", err)
	}
	return asFailure(err).status
}

// write replaces a file, or adds to standard output for "-" or no name.
func (c *client) write(name string, data []byte) error {
	if name == "" || name == "-" {
		c.p.Stdout.Bytes(data)
		return nil
	}
	c.p.Stdout.Flush() // the name may be /dev/stdout
	if err := c.p.WriteFile(name, data); err != nil {
		return fail(statusWrite, "Failed to open the file %s: %v", name, err)
	}
	return nil
}
