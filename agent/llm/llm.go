// Package llm is the built-in backend: a loop that gives a model an agent's
// brief and tools, and runs its calls until it submits a valid handoff.
//
// Any langchaingo [llms.Model] will do; the provider package opens the usual
// ones. The prompt, each reply and each tool's result is a step of the journal,
// so a resumed run rebuilds the same conversation and pays for nothing twice.
// [Conversation] reads those steps back.
//
// Start with [New], which gives a backend for [agent.WithBackend] or an engine. The
// other types are what the journal holds, and the errors by which a model tells
// the loop when to try again.
package llm

import (
	"cmp"
	"context"
	"time"

	"github.com/tmc/langchaingo/llms"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/tool"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/plain"
)

// The values of [Options] whose fields are zero.
const (
	DefaultMaxTokens = 16384
	DefaultTimeout   = 15 * time.Minute
)

// Options are the optional settings of [New].
type Options struct {
	// Name is the model's spec, such as "openai:gpt-5", by which its price is
	// found and its calls are recorded. The default is "custom".
	Name string
	// MaxTokens bounds the output of one call.
	MaxTokens int
	// Timeout bounds one try of a call.
	Timeout time.Duration
	// CacheBreakpoint wraps the shared part of the prompt in up to three
	// [llms.CachedContent]. Leave it off for a model that does not know that
	// type: langchaingo's OpenAI client drops its text.
	CacheBreakpoint bool
}

// A Loop is an [agent.Backend] on one model. It is safe for concurrent use.
// Agents that share a prompt should share a Loop, which warms the provider's
// cache for them.
type Loop struct {
	model llms.Model
	opts  Options
	cache warmth
}

// New returns a loop on the model.
func New(model llms.Model, opts *Options) *Loop {
	o := *cmp.Or(opts, &Options{})
	o.Name, o.MaxTokens, o.Timeout = cmp.Or(o.Name, "custom"), cmp.Or(o.MaxTokens, DefaultMaxTokens), cmp.Or(o.Timeout, DefaultTimeout)
	return &Loop{model: model, opts: o}
}

// thrift is for the loop's own agents, since each reply sends the whole conversation again.
const thrift = "\nMake calls that do not depend on each other together, in one reply."

// Name returns the model's spec.
func (l *Loop) Name() string { return l.opts.Name }

// Run holds one conversation. A model that gets nowhere ends it in
// [*agent.Stuck], and a provider that has nothing left to give in [*QuotaError].
func (l *Loop) Run(ctx context.Context, r agent.Request) ([]byte, error) {
	c := &conversation{
		loop: l, request: r, env: tool.Env{Workspace: r.Workspace, Policy: r.Policy},
		notes: map[string]bool{}, repeats: map[[32]byte]int{},
	}
	err := c.offerTools()
	if err != nil {
		return nil, err
	}
	c.history.prompt, err = journal.DoKind(ctx, KindPrompt, "prompt", func(context.Context) (Prompt, error) {
		return Prompt{System: agent.Ground + thrift, Shared: plain.Mask(r.Shared()), Own: plain.Mask(r.Own())}, nil
	})
	if err != nil {
		return nil, err
	}
	return c.run(ctx)
}
