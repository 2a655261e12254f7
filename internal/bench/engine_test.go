package bench

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/internal/testenv"
)

// BenchmarkEngine reports the time in which a run waited for the engine alone,
// as a share of the time in which a model or a command was at work.
func BenchmarkEngine(b *testing.B) {
	for _, files := range []int{200, 20_000} {
		b.Run(fmt.Sprint("files=", files), func(b *testing.B) { timeEngine(b, Workload{Files: files}) })
	}
}

func timeEngine(b *testing.B, w Workload) {
	const reply = 2 * time.Second
	dir := w.Repo(b)
	testenv.Git(b, dir, "gc", "--quiet") // as a clone is
	box, err := sandbox.Auto()
	require.NoError(b, err)
	for n := 1; b.Loop(); n++ {
		others := new(stopwatch)
		opts := w.Options(b)
		opts.Sandbox, opts.Backend = timedSandbox{box, others}, timedModel(w.Script(), reply, others)
		start := time.Now()
		_, err := Deliver(b.Context(), Open(b, dir, opts), n)
		engine := time.Since(start) - others.total
		require.NoError(b, err)
		b.ReportMetric(engine.Seconds(), "engine-s")
		b.ReportMetric(others.total.Seconds(), "model+commands-s")
		b.ReportMetric(100*engine.Seconds()/others.total.Seconds(), "engine-%")
	}
}

// A stopwatch runs for as long as anything that it times does.
type stopwatch struct {
	mu      sync.Mutex
	running int
	since   time.Time
	total   time.Duration
}

func (s *stopwatch) time() (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running++; s.running == 1 {
		s.since = time.Now()
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.running--; s.running == 0 {
			s.total += time.Since(s.since)
		}
	}
}

type timedSandbox struct {
	sandbox.Sandbox
	watch *stopwatch
}

func (s timedSandbox) Run(ctx context.Context, c sandbox.Command) (int, error) {
	defer s.watch.time()()
	return s.Sandbox.Run(ctx, c)
}

func timedModel(script agenttest.Script, reply time.Duration, watch *stopwatch) agent.Backend {
	for _, attempts := range script {
		for i, turn := range attempts[0] {
			attempts[0][i] = agenttest.Func(func(agenttest.Request) agenttest.Turn {
				defer watch.time()()
				time.Sleep(reply)
				return turn
			})
		}
	}
	return agenttest.Backend(script)
}
