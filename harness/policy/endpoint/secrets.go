package endpoint

import (
	"encoding/base64"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const redacted = "[redacted]"

var secretName = regexp.MustCompile(`(?i)key|secret|password|auth|token$|^sig|^code$`)

// secrets returns the key, the URL's credentials, and whatever in its query or in a request's extra fields is named like a key.
func (s Server) secrets(extraBody map[string]any) []string {
	secrets := append(secretsIn("", extraBody), s.key)
	if user := s.url.User; user != nil {
		password, hasPassword := user.Password()
		secrets = append(secrets, password, base64.RawStdEncoding.EncodeToString([]byte(user.Username()+":"+password))) // as it is sent
		if !hasPassword {
			secrets = append(secrets, user.Username())
		}
	}
	for name, values := range s.url.Query() {
		if secretName.MatchString(name) {
			secrets = append(secrets, values...)
		}
	}
	return secrets
}

func secretsIn(name string, value any) (secrets []string) {
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			secrets = append(secrets, secretsIn(name, inner)...)
		}
	case []any:
		for _, inner := range value {
			secrets = append(secrets, secretsIn(name, inner)...)
		}
	case string:
		if secretName.MatchString(name) {
			secrets = []string{value, strings.TrimPrefix(value, "Bearer ")}
		}
	}
	return secrets
}

// mayBeSecret leaves out only the shortest placeholders, such as "x" and "EMPTY".
func mayBeSecret(key string) bool { return len(key) > 6 }

// isNoWord leaves out placeholders such as "anything" too, which a model may well write in a command of its own.
func isNoWord(key string) bool {
	return len(key) >= 12 || mayBeSecret(key) && strings.ContainsAny(key, "0123456789")
}

// redactor returns a function that blanks out the secrets that pass a test, however they are escaped. It leaves JSON valid.
func redactor(secrets []string, wanted func(secret string) bool) func(string) string {
	secrets = slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool { return !wanted(secret) })
	if len(secrets) == 0 {
		return func(text string) string { return text }
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) }) // one may start with another
	patterns := make([]string, len(secrets))
	for i, secret := range secrets {
		for _, r := range secret {
			patterns[i] += spellings(r)
		}
	}
	anySecret := regexp.MustCompile(strings.Join(patterns, "|"))
	return func(text string) string {
		// Megabytes of embeddings have no escapes, and are spared the slow search.
		if !strings.ContainsAny(text, `\%&+`) && !slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(text, secret) }) {
			return text
		}
		return anySecret.ReplaceAllLiteralString(text, redacted)
	}
}

// spellings is a pattern for a character as it is, and as JSON, a URL or HTML has it. A call's arguments are JSON in JSON.
func spellings(r rune) string {
	const ampersand = `(?:&|\\+u0026)`
	plain, inURL := regexp.QuoteMeta(string(r)), ""
	for _, b := range []byte(string(r)) {
		inURL += fmt.Sprintf("%%(?:25)*%02x", b)
	}
	escapes := []string{inURL, fmt.Sprintf(`\\+u%04x|%s#(?:%d|x%[1]x);`, r, ampersand, r)}
	switch {
	case r == ' ':
		escapes = append(escapes, `\+`)
	case r == '"':
		escapes = append(escapes, ampersand+"quot;")
	case strings.ContainsRune("&<>", r):
		escapes = append(escapes, ampersand+html.EscapeString(string(r))[1:])
	}
	if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
		plain = `\\*` + plain
	}
	return "(?:(?i:" + strings.Join(escapes, "|") + ")|" + plain + ")"
}
