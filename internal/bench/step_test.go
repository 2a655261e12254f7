package bench

import (
	"context"
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/journal/sqlite"
	"github.com/lockflight/lockflight/internal/testenv"
)

const steps = 2000

var payload = strings.Repeat("x", 1000)

// BenchmarkStep reports the time of a durable step, and of one of LangGraph's,
// over that of a bare insert of the same value with the same settings.
func BenchmarkStep(b *testing.B) {
	b.Run("lockflight", func(b *testing.B) {
		store, err := sqlite.Open(b.Context(), b.TempDir())
		require.NoError(b, err)
		hold, err := store.Hold(b.Context(), "run")
		require.NoError(b, err)
		j, err := journal.Open(b.Context(), hold, nil)
		require.NoError(b, err)
		ctx, insert := j.Context(b.Context()), bareInsert(b)
		var durable, bare time.Duration
		for b.Loop() {
			for range steps {
				bare += insert()
				start := time.Now()
				_, err := journal.Do(ctx, "step", func(context.Context) (string, error) { return payload, nil })
				durable += time.Since(start)
				require.NoError(b, err)
			}
		}
		require.NoError(b, hold.Release())
		require.NoError(b, store.Close())
		reportSteps(b, durable, bare)
	})
	b.Run("LangGraph", func(b *testing.B) {
		modules := os.Getenv("LOCKFLIGHT_BENCH_LANGGRAPH")
		if modules == "" {
			testenv.Missing(b, "LangGraph is not installed; .ci/bench does that")
		}
		insert := bareInsert(b)
		var durable, bare time.Duration
		for b.Loop() {
			for range steps {
				bare += insert()
			}
			node := exec.CommandContext(b.Context(), testenv.Need(b, "node"), "testdata/langgraph.cjs", filepath.Join(b.TempDir(), "graph.db"), strconv.Itoa(steps), payload)
			node.Env, node.Stderr = []string{"NODE_PATH=" + modules}, os.Stderr
			out, err := node.Output()
			require.NoError(b, err)
			took, err := time.ParseDuration(strings.TrimSpace(string(out)))
			require.NoError(b, err)
			durable += took
		}
		reportSteps(b, durable, bare)
	})
}

func reportSteps(b *testing.B, durable, bare time.Duration) {
	b.ReportMetric(float64(durable.Microseconds())/float64(b.N*steps), "step-µs")
	b.ReportMetric(float64(bare.Microseconds())/float64(b.N*steps), "insert-µs")
	b.ReportMetric(float64(durable)/float64(bare), "step/insert")
}

// bareInsert returns a function that times one insert, as durable as the journal's.
func bareInsert(b *testing.B) func() time.Duration {
	db, err := sql.Open("sqlite", filepath.Join(b.TempDir(), "bare.db")+"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=fullfsync(1)")
	require.NoError(b, err)
	b.Cleanup(func() { require.NoError(b, db.Close()) })
	_, err = db.ExecContext(b.Context(), "CREATE TABLE bare (id INTEGER PRIMARY KEY, value BLOB)")
	require.NoError(b, err)
	insert, err := db.PrepareContext(b.Context(), "INSERT INTO bare (value) VALUES (?)")
	require.NoError(b, err)
	value := []byte(payload)
	return func() time.Duration {
		start := time.Now()
		_, err := insert.ExecContext(context.Background(), value)
		took := time.Since(start)
		require.NoError(b, err)
		return took
	}
}
