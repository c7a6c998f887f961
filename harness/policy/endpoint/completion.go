package endpoint

import (
	"math"

	"skillslate/harness/policy/wire"
	"skillslate/results/record"
)

type completion struct {
	Model       string
	Fingerprint any `json:"system_fingerprint"`
	Choices     []struct {
		Message      *wire.Received
		FinishReason string `json:"finish_reason"`
	}
	Usage struct {
		PromptTokens     int `json:"prompt_tokens"`
		CompletionTokens int `json:"completion_tokens"`
	}
}

// whole is false for a reply that the server itself gave up on, that has no message, or whose counts cannot be true.
func (c completion) whole() bool {
	plausible := func(tokens int) bool { return 0 <= tokens && tokens < math.MaxInt32 }
	return len(c.Choices) > 0 && c.Choices[0].Message != nil && c.Choices[0].FinishReason != "abort" && c.Choices[0].FinishReason != "error" &&
		plausible(c.Usage.PromptTokens) && plausible(c.Usage.CompletionTokens)
}

func (c completion) message() record.Message {
	message := c.Choices[0].Message.Record()
	message.Role, message.CutOff = "", c.Choices[0].FinishReason == "length"
	return message
}
