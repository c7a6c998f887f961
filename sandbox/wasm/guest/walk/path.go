package walk

import (
	"path"
	"strings"
)

// Unlike those of package path, these functions leave dots alone: links change what they mean.

// Join puts a slash between dir and name where one is needed.
func Join(dir, name string) string {
	if dir == "" || name == "" || strings.HasSuffix(dir, "/") {
		return dir + name
	}
	return dir + "/" + name
}

// Base is basename(1).
func Base(name string) string {
	if name == "" {
		return ""
	}
	return path.Base(name)
}

// Dir is dirname(1).
func Dir(name string) string {
	dir, _ := path.Split(strings.TrimRight(name, "/"))
	if dir = strings.TrimRight(dir, "/"); dir != "" {
		return dir
	}
	if path.IsAbs(name) {
		return "/"
	}
	return "."
}

// AnyTail reports whether match accepts name, or what follows any of its slashes. That is how --exclude works.
func AnyTail(name string, match func(string) bool) bool {
	for more := true; more; _, name, more = strings.Cut(name, "/") {
		if match(name) {
			return true
		}
	}
	return false
}
