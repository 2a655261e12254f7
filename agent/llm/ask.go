package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"github.com/lockflight/lockflight/agent"
)

// UsageKey is where a model may put an [agent.Usage] in the GenerationInfo of
// its first choice. Without it, the keys of langchaingo's own clients are read.
const UsageKey = "LockflightUsage"

// bytesPerToken errs low for prose and code, so that estimates err high.
const bytesPerToken = 3

// ask makes one paid call, or returns its record. An overflow is a reply, not
// an error, so that a later pass shrinks the history at the same place.
func (c *conversation) ask(ctx context.Context) (Reply, error) {
	opts := c.loop.opts
	messages := dropRepeats(c.history.messages(opts))
	tools, err := json.Marshal(c.offered)
	if err != nil {
		return Reply{}, fmt.Errorf("a tool's schema is not JSON: %w", err)
	}
	estimate := agent.Usage{Input: int64(len(tools)+size(messages)) / bytesPerToken, Output: int64(opts.MaxTokens)}
	return agent.Spend(ctx, agent.ModelCall{Model: opts.Name, Estimate: estimate}, func(ctx context.Context) (Reply, agent.Usage, error) {
		var err error
		if len(c.history.exchanges) == 0 {
			done := c.loop.cache.await(ctx, string(tools)+c.history.prompt.System+c.history.prompt.Shared)
			defer func() { done(err) }()
		}
		response, err := c.generate(ctx, messages)
		if staleReasoning(err) {
			c.history.dropReasoning()
			response, err = c.generate(ctx, dropRepeats(c.history.messages(opts)))
		}
		if overflowed(err) {
			return Reply{Model: opts.Name, Stop: Overflow, Parts: []Part{{Text: err.Error()}}}, agent.Usage{}, nil
		} else if err != nil {
			return Reply{}, agent.Usage{}, err
		}
		reply := c.replyOf(response)
		usage := usageOf(response.Choices[0].GenerationInfo)
		if usage.Tokens() == 0 {
			// A server that reports nothing must not slip past the budget.
			usage.Input, usage.Output = estimate.Input, int64(size([]llms.MessageContent{exchange{reply: reply}.messages("")[0]}))/bytesPerToken
		}
		return reply, usage, nil
	})
}

func (c *conversation) replyOf(response *llms.ContentResponse) Reply {
	reply := Reply{Model: c.loop.opts.Name, Stop: stopOf(response.Choices[0].StopReason)}
	var used []string
	for _, x := range c.history.exchanges {
		for _, r := range x.results {
			used = append(used, r.ID)
		}
	}
	for _, part := range response.AssistantMessage().Parts {
		switch p := part.(type) {
		case llms.TextContent:
			if strings.TrimSpace(p.Text) != "" {
				reply.Parts = append(reply.Parts, Part{Text: p.Text})
			}
		case llms.ThinkingContent:
			reply.Parts = append(reply.Parts, Part{Reasoning: &Reasoning{Text: p.Thinking, Signature: p.Signature}})
		case llms.RedactedThinkingContent:
			reply.Parts = append(reply.Parts, Part{Reasoning: &Reasoning{Opaque: p.Data}})
		case llms.ToolCall:
			// Some servers leave ids out, or give the same one to every call.
			for n := len(used); p.ID == "" || slices.Contains(used, p.ID); n++ {
				p.ID = fmt.Sprintf("call%05d", n)
			}
			used = append(used, p.ID)
			function := cmp.Or(p.FunctionCall, &llms.FunctionCall{})
			reply.Parts = append(reply.Parts, Part{Call: &Call{ID: p.ID, Tool: cmp.Or(function.Name, "unnamed"), Arguments: function.Arguments}})
		}
	}
	return reply
}

func stopOf(reason string) Stop {
	switch strings.ToLower(reason) {
	case "length", "max_tokens", "max_output_tokens":
		return CutOff
	case "refusal", "content_filter":
		return Refused
	case "model_context_window_exceeded":
		return Overflow
	}
	return ""
}

// usageOf counts cached tokens as part of the input, however they are reported.
func usageOf(info map[string]any) agent.Usage {
	if usage, ok := info[UsageKey].(agent.Usage); ok {
		return usage
	}
	count := func(key string) int64 {
		switch n := info[key].(type) {
		case int:
			return int64(n)
		case int32:
			return int64(n)
		case int64:
			return n
		}
		return 0
	}
	if _, inclusive := info["PromptTokens"]; inclusive {
		return agent.Usage{Input: count("PromptTokens"), Cached: max(count("PromptCachedTokens"), count("CachedTokens")), Output: count("CompletionTokens")}
	}
	read, written := count("CacheReadInputTokens"), count("CacheCreationInputTokens")
	return agent.Usage{Input: count("InputTokens") + read + written, Cached: read, CacheWrite: written, Output: count("OutputTokens")}
}
