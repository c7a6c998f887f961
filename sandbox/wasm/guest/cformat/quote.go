package cformat

import "strings"

// ShellWord puts word in single quotes if a shell would not take it as it stands, as GNU's messages do.
func ShellWord(word string) string {
	if strings.ContainsAny(word, " \t!\"$&()*;<=>?[\\^`|") {
		return "'" + word + "'"
	}
	return word
}
