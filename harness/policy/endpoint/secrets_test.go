package endpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"skillslate/harness/policy"
	mock "skillslate/harness/policy/endpoint/endpointtest"
)

func TestKeyGoesOnlyWhereItWasGiven(t *testing.T) {
	env := map[string]string{"OPENAI_API_KEY": "default-key", "OTHER": "other-key", "LINES": "sk-secret\nsk-secret"}
	for _, test := range []struct{ spec, base, model, address, key, err string }{
		{spec: "openai:gpt", model: "gpt", address: defaultURL, key: "default-key"},
		{spec: "openai:org/m", base: "http://a/v1/", model: "org/m", address: "http://a/v1", key: "default-key"},
		{spec: "openai:m@http://b/v1", base: "http://a/v1", model: "m", address: "http://b/v1"},
		{spec: "openai:m@2024@https://u:p@b/v1/chat/completions?k=1#OTHER", model: "m@2024", address: "https://b/v1", key: "other-key"},
		{spec: "openai:m@http://b#UNSET", err: "UNSET is not set"},
		{spec: "openai:m@http://b#sk-secret", err: "not the key"},
		{spec: "openai:m", base: "localhost:8000", err: "must start with http"},
		{spec: "openai:m@host:8000/v1#OTHER", err: "must start with http"},
		{spec: "openai:m@localhost", err: "must start with http"},
		{spec: "openai:m#OTHER", err: "comes with the URL"},
		{spec: "openai:m@http://b#LINES", err: "on one line"},
		{spec: "openai:", err: "name a model"},
	} {
		s, err := ParseServer(test.spec, test.base, func(name string) string { return env[name] })
		if test.err != "" {
			if err == nil || !strings.Contains(err.Error(), test.err) || strings.Contains(err.Error(), "sk-secret") {
				t.Errorf("%s: %v, want %q", test.spec, err, test.err)
			}
		} else if err != nil || s.Model != test.model || s.Address() != test.address || s.key != test.key {
			t.Errorf("%s: %+v, %v", test.spec, s, err)
		}
	}
}

func TestRedirectIsNotFollowed(t *testing.T) {
	elsewhere := always(mock.Say("hi"))
	e, _ := connect(t, always(mock.Reply{Status: 307, Header: map[string]string{"Location": elsewhere.Start(t) + "/chat/completions"}}), Options{})
	if _, err := reply(t, e, opening); !errors.Is(err, policy.ErrRefused) || len(elsewhere.Requests()) > 0 {
		t.Errorf("%v, and %d requests went elsewhere", err, len(elsewhere.Requests()))
	}
}

func TestPlaceholderKeyLeavesRepliesAlone(t *testing.T) {
	server, err := ParseServer("openai:m", always(mock.Say("anything of 2024-10-21")).Start(t)+"?api-version=2024-10-21", keyed("anything"))
	if err != nil {
		t.Fatal(err)
	}
	if answer, err := reply(t, New(server, Options{}), opening); err != nil || answer.Message.Content != "anything of 2024-10-21" {
		t.Error(answer, err)
	}
}

func TestAKeyIsBlankedHoweverItIsEscaped(t *testing.T) {
	inJSON := func(text string) string {
		quoted, _ := json.Marshal(text) // a string always encodes
		return string(quoted[1 : len(quoted)-1])
	}
	escapes := []func(string) string{
		func(text string) string { return text }, url.QueryEscape, url.PathEscape, html.EscapeString, inJSON, strings.NewReplacer("/", `\/`, "+", `\u002B`).Replace,
		func(text string) string { return url.QueryEscape(url.PathEscape(text)) },
		func(text string) (all string) {
			for _, r := range text {
				all += fmt.Sprintf(`\u%04x`, r)
			}
			return all
		},
	}
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[a-zA-Z0-9/+=&<>"'%~é_ -]{12,20}z`).Draw(t, "secret")
		echo := inJSON("[" + rapid.SampledFrom(escapes).Draw(t, "escape")(secret) + "]")
		if got := redactor([]string{secret[:len(secret)-1], secret}, isNoWord)(echo); got != "["+redacted+"]" {
			t.Fatalf("%s became %s", echo, got)
		}
	})
}
