package endpoint

import (
	"skillslate/harness/policy/wire"
	"skillslate/results/record"
)

type completion struct {
	Model   string
	Choices []struct {
		Message      wire.Received
		FinishReason string `json:"finish_reason"`
	}
	Usage struct {
		PromptTokens     int `json:"prompt_tokens"`
		CompletionTokens int `json:"completion_tokens"`
	}
}

// whole is false for a reply that the server itself gave up on.
func (c completion) whole() bool {
	return len(c.Choices) > 0 && c.Choices[0].FinishReason != "abort" && c.Choices[0].FinishReason != "error"
}

func (c completion) message() record.Message {
	message := c.Choices[0].Message.Record()
	message.Role, message.CutOff = "", c.Choices[0].FinishReason == "length"
	return message
}
