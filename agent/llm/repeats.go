package llm

import (
	"strings"

	"github.com/tmc/langchaingo/llms"
)

// minRepeat is the size from which a result is not worth sending twice.
const minRepeat = 512

const sameAsBefore = "[The result is the same as when you last made this call.]"

// dropRepeats replaces each long result that is what the same call last gave, as
// when a file is read again. What it does to a message depends only on the
// earlier ones, so a cached prefix stays as it was.
func dropRepeats(messages []llms.MessageContent) []llms.MessageContent {
	calls, latest := map[string]llms.FunctionCall{}, map[llms.FunctionCall]string{}
	for _, message := range messages {
		for i, part := range message.Parts {
			switch p := part.(type) {
			case llms.ToolCall:
				calls[p.ID] = *p.FunctionCall
			case llms.ToolCallResponse:
				call := calls[p.ToolCallID]
				repeated := len(p.Content) >= minRepeat && latest[call] == p.Content
				if latest[call] = p.Content; repeated {
					failed := strings.HasPrefix(p.Content, ErrorPrefix)
					if p.Content = sameAsBefore; failed {
						p.Content = ErrorPrefix + sameAsBefore
					}
					message.Parts[i] = p
				}
			}
		}
	}
	return messages
}
