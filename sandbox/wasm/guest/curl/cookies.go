package curl

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

type cookie struct {
	host, path, name, value string
	expires                 int64 // in Unix seconds, or 0 for never
}

func (c cookie) expired() bool { return c.expires != 0 && c.expires <= time.Now().Unix() }

// A jar holds the cookies of -b, and those that responses set if a cookie file was named.
type jar struct {
	literal []string
	cookies []cookie
	active  bool
}

// loadCookies reads -b, whose files are in Netscape's format and need not exist.
func (c *client) loadCookies() {
	c.jar.active = c.opts.Has("c")
	for _, value := range c.opts.Values("b") {
		if strings.Contains(value, "=") {
			c.jar.literal = append(c.jar.literal, value)
			continue
		}
		c.jar.active = true
		text, _ := c.read(value)
		for line := range strings.Lines(text) {
			fields := strings.Split(strings.TrimRight(strings.TrimPrefix(line, "#HttpOnly_"), "\r\n"), "\t")
			if len(fields) == 7 {
				expires, _ := strconv.ParseInt(fields[4], 10, 64)
				c.jar.set(cookie{strings.TrimPrefix(fields[0], "."), fields[2], fields[5], fields[6], expires})
			}
		}
	}
}

func (j *jar) set(fresh cookie) {
	j.cookies = slices.DeleteFunc(j.cookies, func(old cookie) bool {
		return old.host == fresh.host && old.path == fresh.path && old.name == fresh.name
	})
	if !fresh.expired() {
		j.cookies = append(j.cookies, fresh)
	}
}

func (j *jar) receive(from *url.URL, r response) {
	for _, line := range r.headers("Set-Cookie") {
		pair, attributes, _ := strings.Cut(line, ";")
		name, value, ok := strings.Cut(pair, "=")
		if !ok || !j.active {
			continue
		}
		fresh := cookie{host: from.Hostname(), path: path.Dir(from.Path), name: name, value: value}
		for attribute := range strings.SplitSeq(attributes, ";") {
			switch key, value, _ := strings.Cut(strings.TrimSpace(attribute), "="); strings.ToLower(key) {
			case "path":
				fresh.path = value
			case "max-age":
				if seconds, err := strconv.ParseInt(value, 10, 32); err == nil {
					fresh.expires = time.Now().Unix() + seconds
				}
			case "expires":
				if when, err := time.Parse(time.RFC1123, value); err == nil {
					fresh.expires = cmp.Or(fresh.expires, when.Unix(), 1)
				}
			}
		}
		j.set(fresh)
	}
}

// header returns the value of a request's Cookie header.
func (j *jar) header(r request) string {
	var pairs []string
	for _, c := range slices.Backward(j.cookies) {
		within := strings.HasPrefix(r.url.Path+"/", strings.TrimSuffix(c.path, "/")+"/")
		if c.host == r.url.Hostname() && within && !c.expired() {
			pairs = append(pairs, c.name+"="+c.value)
		}
	}
	if r.trusted {
		pairs = append(pairs, j.literal...)
	}
	return strings.Join(pairs, "; ")
}

func (j *jar) marshal() []byte {
	text := []byte("# Netscape HTTP Cookie File\n\n")
	for _, c := range j.cookies {
		text = fmt.Appendf(text, "%s\tFALSE\t%s\tFALSE\t%d\t%s\t%s\n", c.host, c.path, c.expires, c.name, c.value)
	}
	return text
}
