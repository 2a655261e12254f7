package llm_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/llms"

	"github.com/lockflight/lockflight/agent/llm"
)

// A signer is a model whose reasoning holds only after the tools and messages
// that it was written after, as Anthropic's does. It counts five times and submits.
type signer struct {
	llms.Model
	failAt int
	// kept has, for each request that it answered, the pieces of reasoning in it.
	kept    []int
	refused int
}

func (s *signer) GenerateContent(_ context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	var opts llms.CallOptions
	for _, set := range options {
		set(&opts)
	}
	sign := func(before []llms.MessageContent) string {
		text, _ := json.Marshal([]any{opts.Tools, before})
		return fmt.Sprintf("%x", sha256.Sum256(text))
	}
	turn, kept := 0, 0
	for i, m := range messages {
		if m.Role == llms.ChatMessageTypeAI {
			turn++
		}
		if thought, ok := m.Parts[0].(llms.ThinkingContent); ok {
			if kept++; thought.Signature != sign(messages[:i]) {
				s.refused++
				return nil, &llm.StatusError{Status: http.StatusBadRequest, Message: "messages.1.content.0: Invalid `signature` in `thinking` block."}
			}
		}
	}
	if turn == s.failAt {
		return nil, errors.New("stopped")
	}
	s.kept = append(s.kept, kept)
	call := llms.ToolCall{FunctionCall: &llms.FunctionCall{Name: "count"}}
	if turn == 5 {
		call.FunctionCall = &llms.FunctionCall{Name: llm.Submit, Arguments: `{"text":"done"}`}
	}
	thought := llms.ThinkingContent{Thinking: "Hm.", Signature: sign(messages)}
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{{Parts: []llms.ContentPart{thought, call}, ToolCalls: []llms.ToolCall{call}}}}, nil
}

func TestAConversationGoesOnAfterItsToolsAreReworded(t *testing.T) {
	t.Parallel()
	r, model := newRig(t), &signer{failAt: 2}
	_, err := r.pass(t.Context(), llm.New(model, nil))
	require.ErrorContains(t, err, "stopped")

	r.tools[0].Description, model.failAt = "As a later release has it.", 4
	_, err = r.pass(t.Context(), llm.New(model, nil))
	require.ErrorContains(t, err, "stopped")

	model.failAt = -1
	out, err := r.pass(t.Context(), llm.New(model, nil))
	require.NoError(t, err)
	assert.Equal(t, "done", out.Text)
	assert.Equal(t, []int{0, 1, 0, 1, 0, 1}, model.kept, "no turn is paid for twice, and new reasoning is kept")
	assert.Equal(t, 2, model.refused, "once in each later pass")
	assert.EqualValues(t, 5, r.counted.Load())
}
