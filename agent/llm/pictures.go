package llm

import (
	"context"
	"net/http"
	"slices"

	"github.com/tmc/langchaingo/llms"

	"github.com/lockflight/lockflight/internal/lazy"
)

// No provider says beforehand which models take pictures, or has a code for it.
var pictureWords = lazy.MustCompile(`(?i)image|vision|multi-?modal`)

// generate asks the model, and once it has refused a picture, asks without them.
func (c *conversation) generate(ctx context.Context, messages []llms.MessageContent) (*llms.ContentResponse, error) {
	wordsOnly, pictured := withoutPictures(messages)
	if !c.blind {
		response, err := c.loop.generate(ctx, messages, c.offered)
		if err == nil || !pictured || statusOf(err).Status == http.StatusTooManyRequests || !pictureWords.MatchString(err.Error()) {
			return response, err
		}
		c.blind = true
	}
	return c.loop.generate(ctx, wordsOnly, c.offered)
}

func withoutPictures(messages []llms.MessageContent) (_ []llms.MessageContent, found bool) {
	messages = slices.Clone(messages)
	for i, m := range messages {
		messages[i].Parts = slices.Clone(m.Parts)
		for j, part := range m.Parts {
			if _, ok := part.(llms.BinaryContent); ok {
				messages[i].Parts[j], found = llms.TextPart("[left out: this model does not take it]"), true
			}
		}
	}
	return messages, found
}
