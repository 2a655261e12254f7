// Package provider opens the built-in loop on a hosted or a local model, by a
// spec such as "anthropic:claude-sonnet-5-5". Keys and addresses come from each
// provider's usual environment variables.
//
// [Open] gives a backend for [agent.WithBackend], and fits an engine's OpenModel as
// it is. [Detect] picks models by the key that is set. The vendors' clients are
// here and not in package llm, so a program with its own model compiles none.
package provider

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"strings"
	"unicode"

	"github.com/tmc/langchaingo/llms"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/llm"
	"github.com/lockflight/lockflight/handoff/plain"
)

var providers = map[string]func(name string) (generator, error){
	"anthropic": openAnthropic, "openai": openOpenAI, "azure": openAzure, "google": openGoogle, "ollama": openOllama,
}

// maxTokens bounds a reply where a provider demands a bound. Anthropic's SDKs
// refuse much more for a call that is not streamed.
const maxTokens = 20_000

// Open returns the built-in loop on the model that spec names: anthropic:NAME,
// openai:NAME, azure:DEPLOYMENT, google:NAME or ollama:NAME. It makes no network
// call. Open a spec once and share the result, so that agents share its cache.
func Open(spec string) (agent.Backend, error) {
	model, err := Model(spec)
	if err != nil {
		return nil, err
	}
	return llm.New(model, &llm.Options{Name: strings.TrimSpace(spec), MaxTokens: maxTokens, CacheBreakpoint: true}), nil
}

// Model returns the model under [Open], to be wrapped or given other
// [llm.Options]. Of the call options, it heeds tools and, for Anthropic, the
// most tokens. It does not stream or retry.
func Model(spec string) (llms.Model, error) {
	kind, name, _ := strings.Cut(strings.TrimSpace(spec), ":")
	open, known := providers[kind]
	switch {
	case !known:
		return nil, fmt.Errorf("the model %q has no known provider; write anthropic:NAME, openai:NAME, azure:DEPLOYMENT, google:NAME or ollama:NAME, or else claude-code, codex, copilot or ide", spec)
	case name == "" || strings.ContainsFunc(name, unicode.IsSpace):
		return nil, fmt.Errorf("%q names no model; write it as %s:NAME, with no spaces", spec, kind)
	}
	generate, err := open(name)
	if err != nil {
		return nil, fmt.Errorf("%s:%s cannot be used: %w", kind, name, err)
	}
	return generate, nil
}

// Defaults are the models to use when none is configured.
type Defaults struct {
	// Deep, Standard and Light are a spec for each [agent.Tier].
	Deep, Standard, Light string
	// Variable is the one whose key chose them.
	Variable string
}

var defaults = []Defaults{
	{"anthropic:claude-opus-5-5", "anthropic:claude-sonnet-5-5", "anthropic:claude-haiku-5-5", "ANTHROPIC_API_KEY"},
	{"openai:gpt-6.1-sol", "openai:gpt-6.1-sol", "openai:gpt-6-luna", "OPENAI_API_KEY"},
	{"google:gemini-4-argon", "google:gemini-3.8-flash", "google:gemini-3.5-flash-lite", "GEMINI_API_KEY"},
	{"google:gemini-4-argon", "google:gemini-3.8-flash", "google:gemini-3.5-flash-lite", "GOOGLE_API_KEY"},
}

// Detect returns the defaults of the first of Anthropic, OpenAI and Google
// whose key is set. Azure, Ollama and a server at OPENAI_BASE_URL have none,
// since their models' names are the user's own.
func Detect() (Defaults, bool) {
	for _, d := range defaults {
		if getenv(d.Variable) != "" && (d.Variable != "OPENAI_API_KEY" || !compatibleServer()) {
			return d, true
		}
	}
	return Defaults{}, false
}

// A generator is one provider's way from messages to a reply.
type generator func(context.Context, []llms.MessageContent, llms.CallOptions) (*llms.ContentChoice, error)

func (g generator) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	var opts llms.CallOptions
	for _, set := range options {
		set(&opts)
	}
	choice, err := g(ctx, messages, opts)
	if err != nil {
		return nil, err
	}
	for _, part := range choice.Parts {
		switch p := part.(type) {
		case llms.TextContent:
			choice.Content += p.Text
		case llms.ToolCall:
			choice.ToolCalls = append(choice.ToolCalls, p)
		}
	}
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{choice}}, nil
}

func (g generator) Call(ctx context.Context, prompt string, options ...llms.CallOption) (string, error) {
	return llms.GenerateFromSinglePrompt(ctx, g, prompt, options...)
}

func newChoice(stop string, usage agent.Usage) *llms.ContentChoice {
	return &llms.ContentChoice{StopReason: stop, GenerationInfo: map[string]any{llm.UsageKey: usage}}
}

func toolCall(id, name, arguments string) llms.ToolCall {
	return llms.ToolCall{ID: id, Type: "function", FunctionCall: &llms.FunctionCall{Name: name, Arguments: arguments}}
}

// uncached returns a part without its wrapper, and whether it ends a prefix to cache.
func uncached(part llms.ContentPart) (_ llms.ContentPart, breakpoint bool) {
	if cached, ok := part.(llms.CachedContent); ok {
		return cached.ContentPart, true
	}
	return part, false
}

func unsupported(part llms.ContentPart) error {
	return fmt.Errorf("a message part of type %T cannot be sent to this provider", part)
}

// getenv drops the line end that a value read from a file often has.
func getenv(name string) string { return strings.TrimSpace(os.Getenv(name)) }

// keyFrom returns the key in the first of the variables that is set.
func keyFrom(variables ...string) (string, error) {
	for _, name := range variables {
		key := getenv(name)
		if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return "", fmt.Errorf("%s holds a space or a character that no key has; set it to the key alone", name)
		}
		if key != "" {
			plain.Hide(key)
			return key, nil
		}
	}
	return "", fmt.Errorf("%s is not set; set it to your API key, or choose another model", variables[0])
}

// addressFrom returns the address in a variable, or the default.
func addressFrom(variable, fallback string) (*url.URL, error) {
	u, err := url.Parse(cmp.Or(getenv(variable), fallback))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("%s is not set to a web address; give it one that starts with https:// or http://", variable)
	}
	u.Path = strings.TrimRight(u.Path, "/")
	return u, nil
}

// under returns the address with a path at its end, whether or not it was there.
func under(u *url.URL, path string) *url.URL {
	with := *u
	with.Path = strings.TrimSuffix(u.Path, path) + path
	return &with
}
