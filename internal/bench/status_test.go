package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/handoff/journal/sqlite"
	"github.com/lockflight/lockflight/internal/testenv"
	"github.com/lockflight/lockflight/orchestrator"
)

// BenchmarkStatus reports the median time of the command with 10,000 runs, over
// that of a Node process that does nothing.
func BenchmarkStatus(b *testing.B) {
	const runs = 10_000
	program := filepath.Join(b.TempDir(), "lockflight.exe")
	out, err := exec.CommandContext(b.Context(), "go", "build", "-o", program, filepath.Join(testenv.Root(b), "cmd", "lockflight")).CombinedOutput()
	require.NoError(b, err, "%s", out)

	var w Workload
	dir, opts := w.Repo(b), w.Options(b)
	engine := Open(b, dir, opts)
	run, err := Deliver(b.Context(), engine, 1)
	require.NoError(b, err)
	copyRun(b, engine.Dir(), run, runs-1)

	output := filepath.Join(b.TempDir(), "output")
	timed := func(args ...string) time.Duration {
		stdout, err := os.Create(output)
		require.NoError(b, err)
		cmd := exec.CommandContext(b.Context(), args[0], args[1:]...)
		// Some variables, such as NODE_EXTRA_CA_CERTS, would slow Node's start.
		cmd.Dir, cmd.Stdout, cmd.Env = dir, stdout, []string{"PATH=" + os.Getenv("PATH"), "LOCKFLIGHT_HOME=" + opts.Home}
		start := time.Now()
		err = cmd.Run()
		took := time.Since(start)
		require.NoError(b, err)
		require.NoError(b, stdout.Close())
		return took
	}
	timed(program, "status") // the first one makes the index
	listing, err := os.ReadFile(output)
	require.NoError(b, err)
	require.Equal(b, runs, bytes.Count(listing, []byte(run.Title)))

	for name, args := range map[string][]string{"list": {}, "one": {run.ID}, "json": {"--json"}} {
		b.Run(name, func(b *testing.B) {
			var ours, node []time.Duration
			for b.Loop() {
				for range 31 {
					node = append(node, timed(testenv.Need(b, "node"), "-e", "0"))
					ours = append(ours, timed(append([]string{program, "status"}, args...)...))
				}
			}
			b.ReportMetric(median(ours), "status-ms")
			b.ReportMetric(median(node), "node-ms")
			b.ReportMetric(median(ours)/median(node), "status/node")
		})
	}
}

// copyRun stores a run's summary under more ids, in the store in dir.
func copyRun(b *testing.B, dir string, run orchestrator.Run, copies int) {
	store, err := sqlite.Open(b.Context(), dir)
	require.NoError(b, err)
	for n := range copies {
		run.ID = fmt.Sprint("deliver-", n+2)
		summary, err := json.Marshal(run)
		require.NoError(b, err)
		hold, err := store.Hold(b.Context(), run.ID)
		require.NoError(b, err)
		require.NoError(b, hold.SetSummary(b.Context(), summary))
		require.NoError(b, hold.Release())
	}
	require.NoError(b, store.Close())
}

// median returns milliseconds.
func median(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
}
