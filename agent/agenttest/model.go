package agenttest

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tmc/langchaingo/llms"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/llm"
	"github.com/lockflight/lockflight/handoff/journal"
)

// Name is the spec under which a [Model]'s calls are recorded. It has no price.
const Name = "scripted"

// A Model is an [llms.Model] that plays a [Script]. It is safe for concurrent
// use. It finds its place from the conversation and the run's journal, so a new
// Model goes on where another left off, and one Model can serve many runs.
// With no journal it counts attempts itself.
type Model struct {
	// Usage is what each reply reports. Set it before the first call.
	Usage agent.Usage

	script Script
	loop   *llm.Loop

	mu       sync.Mutex
	requests []Request
	begun    map[string]int // attempts by agent, where there is no journal
}

// New returns a model that reports 1,000 input and 100 output tokens a call.
func New(script Script) *Model {
	m := &Model{Usage: agent.Usage{Input: 1000, Output: 100}, script: script, begun: map[string]int{}}
	m.loop = llm.New(m, &llm.Options{Name: Name})
	return m
}

// Backend returns the built-in loop on a new model.
func Backend(script Script) agent.Backend { return New(script).Backend() }

// Backend returns the built-in loop on m.
func (m *Model) Backend() agent.Backend { return m.loop }

// Requests returns the requests so far, oldest first, of the agents whose names
// match a pattern such as "coder" or "*".
func (m *Model) Requests(pattern string) []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(m.requests), func(r Request) bool {
		ok, _ := path.Match(pattern, r.Agent)
		return !ok
	})
}

// callID holds a call's attempt, turn and place in the turn.
const callID = "call_%d_%d_%d"

// GenerateContent plays the next turn of the agent that ctx is inside.
func (m *Model) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	var opts llms.CallOptions
	for _, set := range options {
		set(&opts)
	}
	choice, err := m.Play(ctx, Request{Agent: agent.Current(ctx), Messages: messages, Tools: opts.Tools})
	if err != nil {
		return nil, err
	}
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{choice}}, nil
}

// Play plays the next turn of the agent that r names, as a server that stands in
// for a provider does. It works out the attempt and the turn itself.
func (m *Model) Play(ctx context.Context, r Request) (*llms.ContentChoice, error) {
	m.mu.Lock()
	begun := m.begun[r.Agent]
	if j := journal.From(ctx); j != nil && !slices.ContainsFunc(r.Messages, hasOwnCall) {
		begun = recordedAttempts(j, r.Agent)
	}
	r.Attempt, r.Turn = place(r.Messages, begun)
	m.requests = append(m.requests, r)
	m.mu.Unlock()

	turn := m.script.turn(r)
	if turn.Err != nil {
		return nil, turn.Err
	}
	m.mu.Lock()
	m.begun[r.Agent] = max(m.begun[r.Agent], r.Attempt+1)
	m.mu.Unlock()
	choice := &llms.ContentChoice{Content: turn.Text, StopReason: turn.Stop, GenerationInfo: map[string]any{llm.UsageKey: m.Usage}}
	for i, call := range turn.Calls {
		choice.ToolCalls = append(choice.ToolCalls, llms.ToolCall{
			ID: fmt.Sprintf(callID, r.Attempt, r.Turn, i), Type: "function",
			FunctionCall: &llms.FunctionCall{Name: call.Tool, Arguments: call.Arguments},
		})
	}
	return choice, nil
}

// Call answers a lone prompt with the words of the next turn.
func (m *Model) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, m, prompt, options...)
}

// place reads the attempt and the turn from the conversation. One that has no
// call yet is the agent's next attempt if it is new, and its latest otherwise.
func place(messages []llms.MessageContent, begun int) (attempt, turn int) {
	attempt, first := begun, true
	for _, message := range messages {
		if message.Role != llms.ChatMessageTypeAI {
			continue
		}
		if first {
			attempt, first = max(begun-1, 0), false
		}
		submitted := false
		for _, part := range message.Parts {
			if call, ok := part.(llms.ToolCall); ok {
				_, _ = fmt.Sscanf(call.ID, callID, &attempt, &turn, new(int)) // another model's id leaves the count as it is
				submitted = submitted || call.FunctionCall.Name == llm.Submit
			}
		}
		if turn++; submitted {
			attempt, turn = attempt+1, 0
		}
	}
	return attempt, turn
}

// hasOwnCall reports whether a message holds a call whose id says its place.
func hasOwnCall(message llms.MessageContent) bool {
	return slices.ContainsFunc(message.Parts, func(part llms.ContentPart) bool {
		call, _ := part.(llms.ToolCall)
		_, err := fmt.Sscanf(call.ID, callID, new(int), new(int), new(int))
		return err == nil
	})
}

// recordedAttempts counts the attempts of an agent that have had a reply.
func recordedAttempts(j *journal.Journal, name string) (begun int) {
	open := map[string]bool{} // the conversations that are within an attempt
	for _, r := range j.Records(journal.KindModel) {
		var reply llm.Reply
		paid, err := journal.Value[agent.Paid](r)
		if err != nil || r.Superseded || paid.Agent != name || json.Unmarshal(paid.Reply, &reply) != nil || reply.Stop == llm.Overflow {
			continue
		}
		conversation := path.Dir(r.Name)
		if !open[conversation] {
			begun++
		}
		open[conversation] = !slices.ContainsFunc(reply.Calls(), func(c llm.Call) bool { return c.Tool == llm.Submit })
	}
	return begun
}

// A Request is what the model was sent.
type Request struct {
	Agent string
	// Attempt and Turn count from 0.
	Attempt, Turn int
	Messages      []llms.MessageContent
	Tools         []llms.Tool
}

// Text returns all the words, calls and results in the messages.
func (r Request) Text() string {
	var lines []string
	for _, message := range r.Messages {
		for _, part := range message.Parts {
			if cached, ok := part.(llms.CachedContent); ok {
				part = cached.ContentPart
			}
			switch p := part.(type) {
			case llms.TextContent:
				lines = append(lines, p.Text)
			case llms.ToolCall:
				lines = append(lines, p.FunctionCall.Name+" "+p.FunctionCall.Arguments)
			case llms.ToolCallResponse:
				lines = append(lines, p.Content)
			}
		}
	}
	return strings.Join(lines, "\n")
}

// Results returns the results of the tool calls so far, oldest first.
func (r Request) Results() []string {
	var results []string
	for _, message := range r.Messages {
		for _, part := range message.Parts {
			if result, ok := part.(llms.ToolCallResponse); ok {
				results = append(results, result.Content)
			}
		}
	}
	return results
}

// ToolNames returns the names of the tools that were offered, in order.
func (r Request) ToolNames() []string {
	var names []string
	for _, t := range r.Tools {
		names = append(names, t.Function.Name)
	}
	return names
}
