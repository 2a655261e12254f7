package provider

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/tmc/langchaingo/llms/anthropic"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/llm"
	"github.com/lockflight/lockflight/agent/tool"
	"github.com/lockflight/lockflight/handoff/journal"
)

const key = "made-up-0123456789"

// A server answers on loopback with its replies in turn, and repeats the last.
type server struct {
	*httptest.Server
	mu       sync.Mutex
	requests []*http.Request
	bodies   []gjson.Result
}

type reply struct {
	status int
	body   string
	header http.Header
}

func ok(body string) reply { return reply{status: http.StatusOK, body: body} }

// serve points every provider at a new server, with a made-up key.
func serve(t *testing.T, replies ...reply) *server {
	s := &server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/ps" {
			_, _ = io.WriteString(w, `{"models":[{"name":"m:latest","context_length":4096}]}`)
			return
		}
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		defer s.mu.Unlock()
		next := replies[min(len(s.requests), len(replies)-1)]
		s.requests, s.bodies = append(s.requests, r), append(s.bodies, gjson.ParseBytes(body))
		w.Header().Set("Content-Type", "application/json")
		for name := range next.header {
			w.Header().Set(name, next.header.Get(name))
		}
		w.WriteHeader(next.status)
		_, _ = io.WriteString(w, next.body)
	}))
	t.Cleanup(s.Close)
	setenv(t, map[string]string{
		"ANTHROPIC_API_KEY": key, "OPENAI_API_KEY": key + "\r\n", "AZURE_OPENAI_API_KEY": key, "GOOGLE_API_KEY": key,
		"ANTHROPIC_BASE_URL": s.URL, "OPENAI_BASE_URL": s.URL + "/v1/", "GOOGLE_GEMINI_BASE_URL": s.URL,
		"AZURE_OPENAI_ENDPOINT": s.URL + "/openai/deployments/m/chat/completions?api-version=1", "OLLAMA_HOST": s.Listener.Addr().String(),
	})
	return s
}

// setenv sets the given variables and empties the rest that providers read.
func setenv(t *testing.T, values map[string]string) {
	for _, name := range strings.Fields(`ANTHROPIC_API_KEY ANTHROPIC_BASE_URL OPENAI_API_KEY OPENAI_BASE_URL OPENAI_ORG_ID OPENAI_PROJECT_ID
		AZURE_OPENAI_API_KEY AZURE_OPENAI_ENDPOINT GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_GEMINI_BASE_URL OLLAMA_HOST`) {
		t.Setenv(name, values[name])
	}
}

// fixture returns two model-written replies and the request due between them.
func fixture(t *testing.T, name string) (replies []reply, secondRequest string) {
	data, err := os.ReadFile("testdata/" + name + ".json")
	require.NoError(t, err)
	for _, r := range gjson.GetBytes(data, "replies").Array() {
		replies = append(replies, ok(r.Raw))
	}
	return replies, gjson.GetBytes(data, "second_request").Raw
}

type word struct {
	Text string `json:"text"`
}

func (word) Kind() string { return "word" }

var echo = tool.New("echo", "Repeats a word.", func(_ context.Context, env tool.Env, w word) (string, error) {
	if w.Text == "bad" {
		return "", errors.New("no")
	}
	env.Show(tool.Image{MIME: "image/png", Data: []byte{1}})
	return w.Text, nil
})

func open(t *testing.T, spec string) agent.Backend {
	backend, err := Open(spec)
	require.NoError(t, err)
	return backend
}

func run(t *testing.T, backend agent.Backend, input string) (*journal.Journal, error) {
	hold, err := new(journal.Memory).Hold(t.Context(), "run")
	require.NoError(t, err)
	j, err := journal.Open(t.Context(), hold, nil)
	require.NoError(t, err)
	a := agent.New(agent.Definition{Name: "coder", Brief: "Do it."}, &agent.Options[word, word]{Backend: backend, Tools: []tool.Tool{echo}})
	out, err := agent.Call(j.Context(t.Context()), a, agent.Task[word]{Input: word{input}})
	if err == nil {
		assert.Equal(t, "done", out.Text)
	}
	return j, err
}

func TestTwoTurnsWithParallelCallsAndCost1(t *testing.T) {
	for _, c := range []struct {
		spec, fixture, path, header, value string
		written                            int64
	}{
		{"anthropic:m", "anthropic", "/v1/messages", "X-Api-Key", key, 50},
		{"openai", "responses", "/v1/responses", "Authorization", "Bearer " + key, 50},
		{"azure:m", "responses", "/openai/v1/responses", "Api-Key", key, 50},
		{"openai:m", "chat", "/v1/chat/completions", "Authorization", "Bearer " + key, 0},
		{"google:m", "google", "/v1beta/openai/chat/completions", "Authorization", "Bearer " + key, 0},
		{"ollama:m", "chat", "/v1/chat/completions", "Authorization", "", 0},
	} {
		t.Run(c.spec, func(t *testing.T) {
			replies, want := fixture(t, c.fixture)
			s := serve(t, replies...)
			if c.spec == "openai" { // the server stands in for OpenAI's own
				was := openAIHost
				openAIHost, c.spec = s.Listener.Addr().String(), "openai:m"
				t.Cleanup(func() { openAIHost = was })
			}
			j, err := run(t, open(t, c.spec), "input")
			require.NoError(t, err)
			require.Len(t, s.requests, 2)
			for _, r := range s.requests {
				assert.Equal(t, c.path, r.RequestURI)
				assert.Equal(t, c.value, r.Header.Get(c.header))
				assert.Equal(t, "coder", r.Header.Get("X-Lockflight-Agent"))
				assert.Equal(t, "application/json", r.Header.Get("Content-Type"))
				assert.Equal(t, strings.Count(c.value, key), strings.Count(r.Header.Get("Authorization")+r.Header.Get("Api-Key")+r.Header.Get("X-Api-Key"), key))
			}
			entries, err := llm.Conversation(j.Records(), "coder")
			require.NoError(t, err)
			prompt, inner := entries[0].Prompt, func(s string) string {
				quoted, _ := json.Marshal(s)
				return string(quoted[1 : len(quoted)-1])
			}
			assert.JSONEq(t, strings.NewReplacer(
				"$SYSTEM", inner(prompt.System), "$SHARED", inner(prompt.Shared+"\n\n"), "$OWN", inner(prompt.Own), "$KEY", s.bodies[0].Get("prompt_cache_key").Str,
			).Replace(want), s.bodies[1].Raw)

			paid, err := agent.PaidCalls(j.Records())
			require.NoError(t, err)
			assert.InDelta(t, 0.0058, agent.Price{Input: 10, Cached: 1, Output: 30}.Cost(paid[0].Usage), 1e-12)
			assert.Equal(t, agent.Usage{Input: 1000, Cached: 800, CacheWrite: c.written, Output: 100, Calls: 1}, paid[1].Usage)
		})
	}
}

func TestTheLoopRunsOnLangchaingosOwnClients(t *testing.T) {
	replies, _ := fixture(t, "anthropic")
	s := serve(t, replies...)
	claude, err := anthropic.New(anthropic.WithBaseURL(s.URL), anthropic.WithToken(key))
	require.NoError(t, err)
	_, err = run(t, llm.New(claude, &llm.Options{CacheBreakpoint: true}), "input")
	require.NoError(t, err)
	assert.Equal(t, "c2ln", s.bodies[1].Get("messages.1.content.0.signature").Str)

	replies, _ = fixture(t, "chat")
	s = serve(t, replies...)
	gpt, err := openai.New(openai.WithBaseURL(s.URL), openai.WithToken(key))
	require.NoError(t, err)
	_, err = run(t, llm.New(gpt, nil), "input")
	require.NoError(t, err)
	assert.Contains(t, s.bodies[0].Get("messages.1.content.0.text").Str, "input")
}

func TestARunMovesToAnotherProvider(t *testing.T) {
	for from, spec := range map[string]string{"anthropic": "anthropic:m", "responses": "azure:m"} {
		first, _ := fixture(t, from)
		second, _ := fixture(t, "google")
		s := serve(t, first[0], reply{status: http.StatusPaymentRequired}, second[1])
		j, err := run(t, open(t, spec), "input")
		require.ErrorAs(t, err, new(*llm.QuotaError))
		a := agent.New(agent.Definition{Name: "coder", Brief: "Do it."}, &agent.Options[word, word]{Backend: open(t, "google:m"), Tools: []tool.Tool{echo}})
		_, err = agent.Call(j.Context(t.Context()), a, agent.Task[word]{})
		require.NoError(t, err)
		assert.NotContains(t, s.bodies[2].Raw, "b3BhcXVl")
		assert.Equal(t, `["skip_thought_signature_validator"]`, s.bodies[2].Get("messages.2.tool_calls.#.extra_content.google.thought_signature").Raw)
	}
}

func TestRepliesThatEndEarly(t *testing.T) {
	for _, c := range []struct{ spec, body, why string }{
		{"anthropic:m", `{"content":[],"stop_reason":"refusal"}`, "declined"},
		{"anthropic:m", `{"content":[{"type":"new_kind"},{"type":"tool_use","id":"c","name":"echo","input":{}}],"stop_reason":"max_tokens"}`, "cut off"},
		{"anthropic:m", `{"content":[],"stop_reason":"model_context_window_exceeded"}`, "context limit"},
		{"openai:m", `{"choices":[{"message":{"refusal":"Not this."},"finish_reason":"stop"}]}`, "Not this."},
		{"openai:m", `{"choices":[{"message":{"tool_calls":[{"function":{"name":"echo","arguments":"{\"te"}}]},"finish_reason":"length"}]}`, "cut off"},
		{"azure:m", `{"output":[{"type":"message","content":[{"type":"refusal","refusal":"Not this."}]}]}`, "Not this."},
		{"azure:m", `{"incomplete_details":{"reason":"max_output_tokens"},"output":[{"type":"function_call","call_id":"c","name":"echo","arguments":"{\"te"}]}`, "cut off"},
	} {
		s := serve(t, ok(c.body))
		_, err := run(t, open(t, c.spec), "input")
		require.Len(t, journal.Waits(err), 1, "%v", err)
		assert.Contains(t, journal.Waits(err)[0].Text, c.why)
		assert.NotContains(t, s.bodies[len(s.bodies)-1].Raw, `{\"te`)
	}
}

func TestCallsWithNoIDAndArgumentsAsAnObject(t *testing.T) {
	replies, _ := fixture(t, "chat")
	call := `{"function":{"name":"echo","arguments":{"text":"a"}}}`
	s := serve(t, ok(`{"choices":[{"message":{"tool_calls":[`+call+`,`+call+`]}}]}`), replies[1])
	_, err := run(t, open(t, "openai:m"), "input")
	require.NoError(t, err)
	assert.Equal(t, `["call00000","call00001"]`, s.bodies[1].Get("messages.#.tool_call_id").Raw)
	assert.Equal(t, "a", s.bodies[1].Get("messages.3.content").Str)
}

func TestWhatADeploymentRefusesIsLeftOut(t *testing.T) {
	replies, _ := fixture(t, "responses")
	s := serve(t,
		reply{status: 400, body: `{"error":{"message":"prompt_cache_breakpoint is not supported on this model"}}`},
		reply{status: 400, body: `{"error":{"message":"Encrypted content is not supported with this model.","param":"include"}}`},
		replies[0], replies[1])
	_, err := run(t, open(t, "azure:m"), "input")
	require.NoError(t, err)
	require.Len(t, s.bodies, 4)
	assert.NotContains(t, s.bodies[3].Raw, "breakpoint")
	assert.False(t, s.bodies[3].Get("include").Exists())
}

func TestOllamasSilentTruncationIsAnOverflow(t *testing.T) {
	replies, _ := fixture(t, "chat")
	serve(t, replies[1])
	_, err := run(t, open(t, "ollama:m"), strings.Repeat("word ", 4000))
	require.Len(t, journal.Waits(err), 1, "%v", err)
	assert.Contains(t, journal.Waits(err)[0].Text, "OLLAMA_CONTEXT_LENGTH")
}

func TestOllamaAddress(t *testing.T) {
	for host, want := range map[string]string{
		"": "http://127.0.0.1:11434", "0.0.0.0": "http://127.0.0.1:11434", ":80": "http://127.0.0.1:80",
		"box": "http://box:11434", "[::1]:9": "http://[::1]:9", "https://box.example/": "https://box.example",
	} {
		got, err := ollamaAddress(host)
		require.NoError(t, err)
		assert.Equal(t, want, got.String())
	}
}

func TestOpenSaysWhatIsMissing(t *testing.T) {
	for _, c := range []struct {
		spec, want string
		env        map[string]string
	}{
		{"anthropic:m", "ANTHROPIC_API_KEY is not set", nil},
		{"openai:m", "OPENAI_API_KEY is not set", nil},
		{"google:m", "GEMINI_API_KEY is not set", nil},
		{"azure:m", "AZURE_OPENAI_ENDPOINT is not set", map[string]string{"AZURE_OPENAI_API_KEY": key}},
		{"openai:m", "OPENAI_BASE_URL is not set to a web address", map[string]string{"OPENAI_BASE_URL": "localhost:80/" + key}},
		{"openai:m", "OPENAI_API_KEY holds a space", map[string]string{"OPENAI_API_KEY": "Bearer " + key}},
		{"gpt-5", "no known provider", nil},
		{"openai:", "names no model", nil},
	} {
		setenv(t, c.env)
		_, err := Open(c.spec)
		require.ErrorContains(t, err, c.want)
		assert.NotRegexp(t, `\n|`+key, err.Error())
	}
}

func TestDetect(t *testing.T) {
	for _, want := range defaults {
		setenv(t, map[string]string{want.Variable: key})
		got, found := Detect()
		require.True(t, found)
		assert.Equal(t, want, got)
		for _, spec := range []string{got.Deep, got.Standard, got.Light} {
			open(t, spec)
			assert.NoError(t, agent.Budget{USD: 1}.Allows(nil, spec, nil))
		}
	}
	setenv(t, map[string]string{"OPENAI_API_KEY": key, "OPENAI_BASE_URL": "http://127.0.0.1:1"})
	_, found := Detect()
	assert.False(t, found, "another server need not have OpenAI's models")
}

func TestAnthropicGetsNoMoreBreakpointsThanItTakes(t *testing.T) {
	replies, _ := fixture(t, "anthropic")
	s, backend, filler := serve(t, replies...), open(t, "anthropic:m"), strings.Repeat("words ", 100)
	_, err := run(t, agent.BackendFunc(func(ctx context.Context, r agent.Request) ([]byte, error) {
		r.Context, r.Input = filler, filler+"\n\n# The work\n\nA diff."
		return backend.Run(ctx, r)
	}), "input")
	require.NoError(t, err)
	for i, rulesMarked := range []bool{true, false} {
		assert.Equal(t, 4, strings.Count(s.bodies[i].Raw, "cache_control"))
		assert.Equal(t, rulesMarked, s.bodies[i].Get("messages.0.content.0.cache_control").Exists())
	}
}
