package endpoint

import (
	"strings"
	"testing"

	mock "skillslate/harness/policy/endpoint/endpointtest"
)

// Such text could make three times the tokens that this server counts.
func TestLikePromptsAreSeldomChecked(t *testing.T) {
	const questions = 20
	server := always(mock.Say("OK"))
	e, _ := connect(t, server, Options{})
	for i := range questions {
		if _, err := e.Ask(t.Context(), Question{System: "Be brief.", User: strings.Repeat("广告费 42 ", 100+i), MaxTokens: 100}); err != nil {
			t.Fatal(err)
		}
	}
	if checks := len(server.Requests()) - questions; checks < 1 || checks > 4 {
		t.Errorf("%d checks", checks)
	}
}
