package claw

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// notes tell the agent where its tools are, with what the protocol shows of each.
func (m *manifest) notes() string {
	var out strings.Builder
	out.WriteString("Your replies are read too, so put your answer to the user in the last one.\n")
	for _, name := range m.Prompt.Attachments {
		fmt.Fprintf(&out, "The user has attached %s.\n", path.Join(workdir, name))
	}
	if len(m.Endpoints) > 0 {
		out.WriteString("\nThese services are yours to call with curl. Each takes its parameters as a JSON object in the request's body.\n\n")
	}
	for _, e := range m.Endpoints {
		var t tool
		if at := slices.IndexFunc(m.Tools, func(t tool) bool { return t.Name == e.Tool }); at >= 0 {
			t = m.Tools[at]
		}
		fmt.Fprintf(&out, "- %s: %s\n  %s %s {%s}\n", e.Tool, strings.TrimSpace(t.Description), e.Method, e.URL, strings.Join(t.parameters(), ", "))
	}
	return strings.TrimSpace(out.String())
}

// parameters are in the order written.
func (t tool) parameters() (names []string) {
	properties := &t.Schema.Properties
	if properties.Alias != nil {
		properties = properties.Alias
	}
	for pair := range slices.Chunk(properties.Content, 2) {
		names = append(names, pair[0].Value)
	}
	return names
}
