package bench

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/agent/llm/provider"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/internal/sample"
	"github.com/lockflight/lockflight/internal/testenv"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/flows"
)

// firstRequest returns the size of the first request about the trivial task that
// send makes to a loopback server. That refuses it, and ends send's context.
func firstRequest(t testing.TB, send func(ctx context.Context, url string) error) int {
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	first := make(chan int, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil && bytes.Contains(body, []byte(sample.Title)) {
			select {
			case first <- len(body):
			default:
			}
			cancel()
		}
		w.WriteHeader(http.StatusBadRequest)
	}))
	defer server.Close()
	err := send(journal.New().Context(ctx), server.URL)
	require.Len(t, first, 1, "nothing was sent: %v", err)
	return <-first
}

// atTheCoder delivers the smallest sample as far as its coder, and calls measure
// with what that is asked, while its workspace is open.
func atTheCoder(t testing.TB, measure func(agent.Request)) {
	testenv.Need(t, "node")
	asked, measured, ended := make(chan agent.Request), make(chan struct{}), make(chan struct{})
	scripted, opts := agenttest.Backend(sample.Script(nil)), Workload{}.Options(t)
	opts.Backend = agent.BackendFunc(func(ctx context.Context, r agent.Request) ([]byte, error) {
		if r.Definition.Name != "coder" {
			return scripted.Run(ctx, r)
		}
		asked <- r
		<-measured
		return nil, errors.New("that is far enough")
	})
	engine := Open(t, testenv.Repo(t, sample.Files(nil)), opts)
	item, err := engine.Item(t.Context(), sample.ItemFile)
	require.NoError(t, err)
	var run orchestrator.Run
	go func() {
		defer close(ended)
		run, err = orchestrator.Drive(t.Context(), engine, flows.Deliver(nil), flows.Request{Item: item, Auto: true}, nil)
	}()
	defer func() { close(measured); <-ended }()
	select {
	case r := <-asked:
		measure(r)
	case <-ended:
		t.Fatalf("the run did not reach its coder: %v, %+v", err, run)
	}
}

// clients has a model and the variables for each wire format. OpenAI's own
// service gets what Azure's does.
var clients = map[string]struct{ spec, address, key string }{
	"messages":  {"anthropic:claude-sonnet-5-5", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"},
	"responses": {"azure:gpt-6.1-sol", "AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY"},
	"chat":      {"google:gemini-3.8-flash", "GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY"},
}

func ownFirstRequest(t testing.TB, format string, r agent.Request) int {
	return firstRequest(t, func(ctx context.Context, url string) error {
		c := clients[format]
		t.Setenv(c.address, url)
		t.Setenv(c.key, madeUpKey)
		backend, err := provider.Open(c.spec)
		require.NoError(t, err)
		_, err = backend.Run(ctx, r)
		return err
	})
}

func TestTheCodersFirstRequestIsSmall(t *testing.T) {
	atTheCoder(t, func(r agent.Request) {
		require.Contains(t, r.Definition.Tools, "shell")
		for format := range clients {
			assert.LessOrEqual(t, ownFirstRequest(t, format, r), 7000, format)
		}
	})
}

func BenchmarkFirstRequest(b *testing.B) {
	atTheCoder(b, func(r agent.Request) {
		b.ReportMetric(0, "ns/op")
		for format := range clients {
			b.ReportMetric(float64(ownFirstRequest(b, format, r)), format+"-B")
		}
	})
}
