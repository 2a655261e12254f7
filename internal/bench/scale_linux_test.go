package bench

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

// BenchmarkGrowth reports what a job takes, and how many times more that is than
// a tenth of it takes.
func BenchmarkGrowth(b *testing.B) {
	grow := func(b *testing.B, measure func(size int) footprint, size int) {
		for b.Loop() {
			tenth, whole := measure(size/10), measure(size)
			b.ReportMetric(whole.seconds, "wall-s")
			b.ReportMetric(whole.peak, "peak-MB")
			b.ReportMetric(whole.disk, "disk-MB")
			b.ReportMetric(whole.seconds/tenth.seconds, "time-×")
			b.ReportMetric(whole.cpu/tenth.cpu, "cpu-×")
			b.ReportMetric(whole.added/tenth.added, "memory-×")
			b.ReportMetric(whole.disk/tenth.disk, "disk-×")
		}
	}
	b.Run("runs=100", func(b *testing.B) {
		grow(b, func(runs int) footprint { return deliverAtOnce(b, Workload{}, runs) }, 100)
	})
	b.Run("turns=1000", func(b *testing.B) {
		grow(b, func(turns int) footprint { return deliverAtOnce(b, Workload{CoderTurns: turns}, 1) }, 1000)
	})
}

// A footprint is in seconds and megabytes.
type footprint struct {
	seconds float64
	// cpu includes that of git and the checks.
	cpu float64
	// peak is this process's resident memory at its most, and added the part that the job brought.
	peak, added float64
	// disk is what the state and the repository grew by.
	disk float64
}

func deliverAtOnce(b *testing.B, w Workload, runs int) footprint {
	dir, opts := w.Repo(b), w.Options(b)
	opts.Budget.Turns, opts.Budget.Tokens = 10_000, 1e9
	engine := Open(b, dir, opts)
	debug.FreeOSMemory()
	require.NoError(b, os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)) // which resets the peak
	memory, disk, cpu, start := peakMemory(b), diskUsed(b, dir, opts.Home), cpuUsed(b), time.Now()
	var all errgroup.Group
	for n := range runs {
		all.Go(func() error {
			_, err := Deliver(b.Context(), engine, n+1)
			return err
		})
	}
	require.NoError(b, all.Wait())
	seconds, peak := time.Since(start).Seconds(), peakMemory(b)
	return footprint{seconds, cpuUsed(b) - cpu, peak, peak - memory, diskUsed(b, dir, opts.Home) - disk}
}

func cpuUsed(b *testing.B) (seconds float64) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		require.NoError(b, syscall.Getrusage(who, &usage))
		seconds += time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
	}
	return seconds
}

func peakMemory(b *testing.B) float64 {
	status, err := os.ReadFile("/proc/self/status")
	require.NoError(b, err)
	kibibytes, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	require.NoError(b, err)
	return kibibytes * 1024 / 1e6
}

func diskUsed(b *testing.B, dirs ...string) (megabytes float64) {
	for _, dir := range dirs {
		require.NoError(b, filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			info, err := entry.Info()
			if err == nil {
				megabytes += float64(info.Size()) / 1e6
			}
			return err
		}))
	}
	return megabytes
}
