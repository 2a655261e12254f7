package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tmc/langchaingo/llms"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/llm"
	"github.com/lockflight/lockflight/internal/lazy"
)

// openAnthropic speaks the Messages API.
func openAnthropic(name string) (generator, error) {
	key, keyErr := keyFrom("ANTHROPIC_API_KEY")
	base, baseErr := addressFrom("ANTHROPIC_BASE_URL", "https://api.anthropic.com")
	if err := cmp.Or(keyErr, baseErr); err != nil {
		return nil, err
	}
	w := wire{header: http.Header{"X-Api-Key": {key}, "Anthropic-Version": {"2023-06-01"}}, key: key, variable: "ANTHROPIC_API_KEY"}
	return func(ctx context.Context, messages []llms.MessageContent, opts llms.CallOptions) (*llms.ContentChoice, error) {
		request, err := anthropicRequest(messages, opts)
		if err != nil {
			return nil, err
		}
		request["model"] = name
		reply, err := w.post(ctx, under(base, "/v1").JoinPath("messages"), request)
		if err != nil {
			return nil, err
		}
		return anthropicChoice(reply)
	}, nil
}

const maxBreakpoints = 4

// anthropicRequest sets cache breakpoints where the caller asks, at the end of
// the request before, and at its own end. The second is needed because a lookup
// goes back only twenty blocks. If there are too many, the earliest give way.
func anthropicRequest(messages []llms.MessageContent, opts llms.CallOptions) (object, error) {
	type turn struct {
		Role    string   `json:"role"`
		Content []object `json:"content"`
	}
	request := object{"max_tokens": cmp.Or(opts.MaxTokens, maxTokens)}
	var system, breakpoints []object
	var turns []turn
	for _, message := range messages {
		role := "user"
		if message.Role == llms.ChatMessageTypeAI {
			role = "assistant"
		}
		for _, part := range message.Parts {
			part, breakpoint := uncached(part)
			block, err := anthropicBlock(part)
			if err != nil {
				return nil, err
			}
			if breakpoint {
				breakpoints = append(breakpoints, block)
			}
			switch last := len(turns) - 1; {
			case message.Role == llms.ChatMessageTypeSystem:
				system = append(system, block)
				request["system"] = system
			case last >= 0 && turns[last].Role == role:
				turns[last].Content = append(turns[last].Content, block)
			default:
				turns = append(turns, turn{role, []object{block}})
			}
		}
	}
	for _, i := range []int{len(turns) - 3, len(turns) - 1} {
		if i >= 0 && turns[i].Role == "user" {
			breakpoints = append(breakpoints, turns[i].Content[len(turns[i].Content)-1])
		}
	}
	for _, block := range breakpoints[max(len(breakpoints)-maxBreakpoints, 0):] {
		block["cache_control"] = object{"type": "ephemeral"}
	}
	request["messages"] = turns
	var tools []object
	for _, t := range opts.Tools {
		tools = append(tools, object{"name": t.Function.Name, "description": t.Function.Description, "input_schema": t.Function.Parameters})
		request["tools"] = tools
	}
	return request, nil
}

// notInID matches what Anthropic refuses in the id of another provider's call.
var notInID = lazy.MustCompile(`[^\w-]`)

func anthropicBlock(part llms.ContentPart) (object, error) {
	switch p := part.(type) {
	case llms.TextContent:
		return object{"type": "text", "text": p.Text}, nil
	case llms.BinaryContent:
		return object{"type": "image", "source": object{"type": "base64", "media_type": p.MIMEType, "data": p.Data}}, nil
	case llms.ThinkingContent:
		return object{"type": "thinking", "thinking": p.Thinking, "signature": p.Signature}, nil
	case llms.RedactedThinkingContent:
		return object{"type": "redacted_thinking", "data": p.Data}, nil
	case llms.ToolCall:
		return object{"type": "tool_use", "id": notInID.ReplaceAllString(p.ID, "_"), "name": p.FunctionCall.Name, "input": json.RawMessage(p.FunctionCall.Arguments)}, nil
	case llms.ToolCallResponse:
		text, failed := strings.CutPrefix(p.Content, llm.ErrorPrefix)
		return object{"type": "tool_result", "tool_use_id": notInID.ReplaceAllString(p.ToolCallID, "_"), "content": text, "is_error": failed}, nil
	}
	return nil, unsupported(part)
}

var errWrongAPI = errors.New("check the server's address")

func anthropicChoice(reply gjson.Result) (*llms.ContentChoice, error) {
	if !reply.Get("content").IsArray() {
		return nil, fmt.Errorf("the reply is not one of the Messages API; %w", errWrongAPI)
	}
	count := func(name string) int64 { return reply.Get("usage." + name).Int() }
	read, written := count("cache_read_input_tokens"), count("cache_creation_input_tokens")
	choice := newChoice(reply.Get("stop_reason").Str, agent.Usage{
		Input: count("input_tokens") + read + written, Cached: read, CacheWrite: written, Output: count("output_tokens"),
	})
	for _, block := range reply.Get("content").Array() {
		switch block.Get("type").Str {
		case "text":
			choice.Parts = append(choice.Parts, llms.TextPart(block.Get("text").Str))
		case "thinking":
			choice.Parts = append(choice.Parts, llms.ThinkingContent{Thinking: block.Get("thinking").Str, Signature: block.Get("signature").Str})
		case "redacted_thinking":
			choice.Parts = append(choice.Parts, llms.RedactedThinkingContent{Data: block.Get("data").Str})
		case "tool_use":
			choice.Parts = append(choice.Parts, toolCall(block.Get("id").Str, block.Get("name").Str, block.Get("input").Raw))
		}
	}
	return choice, nil
}
