package bench

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/tmc/langchaingo/llms"

	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/agent/llm/provider"
	"github.com/lockflight/lockflight/orchestrator"
)

const madeUpKey = "made-up-model-key"

// A sending is one request, as the server saw it.
type sending struct {
	agent string
	// attempt and turn count from 0.
	attempt, turn int
	// cached is the part of the body's bytes that was read from the cache.
	bytes, cached int
	arrived       time.Time
}

type sendings []sending

func (all sendings) where(keep func(sending) bool) sendings {
	return slices.DeleteFunc(slices.Clone(all), func(s sending) bool { return !keep(s) })
}

// by returns the requests of the agents whose names match a pattern.
func (all sendings) by(pattern string) sendings {
	return all.where(func(s sending) bool { ok, _ := path.Match(pattern, s.agent); return ok })
}

func (all sendings) sent() (bytes float64) {
	for _, s := range all {
		bytes += float64(s.bytes)
	}
	return bytes
}

func (all sendings) repeated() (bytes float64) {
	for _, s := range all {
		bytes += float64(s.cached)
	}
	return bytes
}

func (all sendings) fresh() float64 { return all.sent() - all.repeated() }

// A vendor plays a script behind the Messages API, and bills as that does.
type vendor struct {
	model *agenttest.Model
	cache cache

	mu   sync.Mutex
	seen sendings
}

type object = map[string]any

func (v *vendor) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply, err := v.answer(r)
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		reply = object{"error": object{"message": err.Error()}}
	}
	_ = json.NewEncoder(w).Encode(reply) // the run reports a broken reply
}

func (v *vendor) answer(r *http.Request) (object, error) {
	s := sending{agent: r.Header.Get("X-Lockflight-Agent"), arrived: time.Now()}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	request := gjson.ParseBytes(body)
	prefixes, err := prefixesOf(request)
	if err != nil {
		return nil, err
	}
	s.bytes, s.cached = len(body), v.cache.read(prefixes)
	choice, err := v.model.Play(r.Context(), agenttest.Request{Agent: s.agent, Messages: callsIn(request)})
	if err != nil {
		return nil, err
	}
	played := v.model.Requests(s.agent)
	s.attempt, s.turn = played[len(played)-1].Attempt, played[len(played)-1].Turn
	var content []object
	output := 0
	for _, call := range choice.ToolCalls {
		f := call.FunctionCall
		content, output = append(content, object{"type": "tool_use", "id": call.ID, "name": f.Name, "input": json.RawMessage(f.Arguments)}), output+len(f.Name+f.Arguments)
	}
	written := max(v.cache.write(prefixes)-s.cached, 0)
	v.mu.Lock()
	defer v.mu.Unlock()
	v.seen = append(v.seen, s)
	return object{"content": content, "stop_reason": "tool_use", "usage": object{
		"input_tokens": (s.bytes - s.cached - written) / bytesPerToken, "output_tokens": output / bytesPerToken,
		"cache_read_input_tokens": s.cached / bytesPerToken, "cache_creation_input_tokens": written / bytesPerToken,
	}}, nil
}

// callsIn returns the model's earlier replies, by which a script finds its place.
func callsIn(request gjson.Result) (replies []llms.MessageContent) {
	for _, message := range request.Get(`messages.#(role=="assistant")#`).Array() {
		reply := llms.MessageContent{Role: llms.ChatMessageTypeAI}
		for _, call := range message.Get("content").Array() {
			reply.Parts = append(reply.Parts, llms.ToolCall{ID: call.Get("id").Str, FunctionCall: &llms.FunctionCall{Name: call.Get("name").Str}})
		}
		replies = append(replies, reply)
	}
	return replies
}

// overTheWire delivers the workload with a script, through the real client for
// Anthropic and its default models, and returns what that sent.
func overTheWire(t testing.TB, script agenttest.Script) (sendings, orchestrator.Log) {
	v := &vendor{model: agenttest.New(script)}
	server := httptest.NewServer(v)
	defer server.Close()
	t.Setenv("ANTHROPIC_BASE_URL", server.URL)
	t.Setenv("ANTHROPIC_API_KEY", madeUpKey)
	models, _ := provider.Detect()
	var w Workload
	opts := w.Options(t)
	opts.Models, opts.OpenModel = orchestrator.Models{Deep: models.Deep, Standard: models.Standard, Light: models.Light}, provider.Open
	engine := Open(t, w.Repo(t), opts)
	run, err := Deliver(t.Context(), engine, 41)
	require.NoError(t, err)
	log, err := engine.Log(t.Context(), run.ID)
	require.NoError(t, err)
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.seen, log
}
