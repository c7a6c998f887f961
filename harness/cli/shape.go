package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"skillslate/harness/policy/local"
)

// promptFlags shape how a conversation is put to a model.
type promptFlags struct{ tools, extraBody string }

func (p *promptFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&p.extraBody, "extra-body", "",
		"a `JSON` object laid over each request; null takes a field out. A local model takes only its chat_template_kwargs")
	cmd.Flags().StringVar(&p.tools, "tools", "api", "api sends the tools field; text describes the tools in the prompt")
}

func (p promptFlags) parse() (textTools bool, extra map[string]any, err error) {
	if p.tools != "api" && p.tools != "text" {
		return false, nil, fmt.Errorf("--tools is api or text, not %q", p.tools)
	}
	if p.extraBody != "" {
		if err := json.Unmarshal([]byte(p.extraBody), &extra); err != nil {
			return false, nil, fmt.Errorf("--extra-body must be a JSON object: %w", err)
		}
	}
	for _, field := range []string{"model", "messages", "tools", "stream"} {
		if _, set := extra[field]; set {
			return false, nil, fmt.Errorf("--extra-body cannot set %q", field)
		}
	}
	return p.tools == "text", extra, nil
}

func (p promptFlags) apply(format *local.Format) error {
	textTools, extra, err := p.parse()
	format.TextTools = format.TextTools || textTools
	for field, value := range extra {
		if _, isObject := value.(map[string]any); field != "chat_template_kwargs" || !isObject && value != nil {
			return fmt.Errorf("--extra-body: a local model takes only chat_template_kwargs, as an object, and not this %q", field)
		}
		if format.Variables = nil; value != nil {
			format.Variables, err = json.Marshal(value)
		}
	}
	return err
}
