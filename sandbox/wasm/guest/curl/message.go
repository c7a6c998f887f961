package curl

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// A request is one message to send.
type request struct {
	payload
	url     *url.URL
	trusted bool // credentials stay with the host that the user named
}

func (c *client) method(r request) string { return c.opts.Value("X", r.method) }

// head returns the request line and the headers.
func (c *client) head(r request) []string {
	lines := []string{c.method(r) + " " + r.url.RequestURI() + " HTTP/1.1"}
	add := func(name, value string) {
		overridden := slices.ContainsFunc(c.headers, func(line string) bool { return isHeader(line, name) })
		if value != "" && !overridden {
			lines = append(lines, name+": "+value)
		}
	}
	add("Host", r.url.Host)
	add("Authorization", c.authorization(r))
	add("User-Agent", c.opts.Value("A", "curl/"+version))
	if c.opts.Has("json") {
		add("Accept", "application/json")
		r.contentType = "application/json"
	} else {
		add("Accept", "*/*")
	}
	if c.opts.Has("compressed") {
		add("Accept-Encoding", "gzip")
	}
	add("Referer", c.opts.Value("e", ""))
	add("Cookie", c.jar.header(r))
	for _, line := range c.headers {
		name, value, hasColon := strings.Cut(line, ":")
		switch {
		case !r.trusted && (isHeader(line, "Authorization") || isHeader(line, "Cookie")):
		case strings.TrimSpace(value) != "":
			lines = append(lines, line)
		case !hasColon && strings.HasSuffix(name, ";"):
			lines = append(lines, name[:len(name)-1]+":")
		}
	}
	if r.hasBody() {
		add("Content-Length", strconv.Itoa(len(r.body)))
		add("Content-Type", r.contentType)
	}
	return lines
}

func isHeader(line, name string) bool {
	end := strings.IndexAny(line, ":;")
	return end >= 0 && strings.EqualFold(line[:end], name)
}

func (c *client) authorization(r request) string {
	var login string
	if user := r.url.User; user != nil {
		password, _ := user.Password()
		login = user.Username() + ":" + password
	}
	if r.trusted {
		if token := c.opts.Value("oauth2-bearer", ""); token != "" {
			return "Bearer " + token
		}
		login = c.opts.Value("u", login)
	}
	if login == "" {
		return ""
	}
	if !strings.Contains(login, ":") {
		login += ":"
	}
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(login))
}

// A response is one message received. The zero value stands for none.
type response struct {
	code int
	head string // with the empty line that ends it
	body []byte
}

func parseResponse(message []byte) (response, error) {
	const blank = "\r\n\r\n"
	head, body, complete := bytes.Cut(message, []byte(blank))
	if words := bytes.Fields(head); complete && len(words) >= 2 && bytes.HasPrefix(head, []byte("HTTP/")) {
		if code, err := strconv.Atoi(string(words[1])); err == nil {
			return response{code, string(head) + blank, body}, nil
		}
	}
	return response{}, fail(statusReply, "Weird server reply")
}

func (r response) lines() []string {
	return strings.Split(strings.TrimSuffix(r.head, "\r\n\r\n"), "\r\n")
}

func (r response) headers(name string) (values []string) {
	for _, line := range r.lines() {
		if isHeader(line, name) {
			values = append(values, strings.TrimSpace(line[len(name)+1:]))
		}
	}
	return values
}

func (r response) header(name string) string { return cmp.Or(r.headers(name)...) }

// decoded returns the body without its content encoding.
func (r response) decoded() (body []byte, err error) {
	if r.header("Content-Encoding") != "gzip" || len(r.body) == 0 {
		return r.body, nil
	}
	reader, err := gzip.NewReader(bytes.NewReader(r.body))
	if err == nil {
		body, err = io.ReadAll(reader)
	}
	if err != nil {
		return nil, fail(statusEncoding, "Error while processing content unencoding: %v", err)
	}
	return body, nil
}
