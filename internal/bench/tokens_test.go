package bench

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const reviewers = "review-*"

func (all sendings) round(n int) sendings {
	return all.where(func(s sending) bool { return s.attempt == n-1 })
}

func (all sendings) openings() sendings {
	return all.where(func(s sending) bool { return s.turn == 0 })
}

// alone returns the fresh bytes of the mean member of a panel, had it been the
// only one: its first request would have found what the panel's first did.
func alone(panel sendings) float64 {
	openings := panel.openings()
	first := slices.MinFunc(openings, func(a, b sending) int { return a.arrived.Compare(b.arrived) })
	return (panel.fresh()+openings.repeated())/float64(len(openings)) - float64(first.cached)
}

func reportBytes(b *testing.B, all sendings) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(all)), "calls")
	b.ReportMetric(all.fresh(), "fresh-B")
	b.ReportMetric(all.repeated(), "repeated-B")
}

func BenchmarkTokens(b *testing.B) {
	all, log := overTheWire(b, Workload{}.Script())
	panel := all.by(reviewers)
	b.Run("run", func(b *testing.B) {
		reportBytes(b, all)
		b.ReportMetric(100*all.repeated()/all.sent(), "%repeated")
		b.ReportMetric(*log.Run.Usage.USD, "USD")
		b.ReportMetric(*log.Run.Usage.USD+log.SavedUSD, "USD-with-no-cache")
	})
	for _, part := range []struct {
		name string
		sent sendings
	}{{"panel", panel}, {"panel-openings", panel.openings()}} {
		b.Run(part.name, func(b *testing.B) {
			reportBytes(b, part.sent)
			b.ReportMetric(alone(part.sent), "one-reviewer-B")
			b.ReportMetric(part.sent.fresh()/alone(part.sent), "x-one-reviewer")
		})
	}
	b.Run("second-round", func(b *testing.B) {
		twice, _ := overTheWire(b, Workload{SecondRound: true}.Script())
		reportBytes(b, twice.round(2))
	})
}

// TestTheBytesStayInBounds holds the figures of docs/performance.md. The bounds
// on whole bytes keep padding from improving a ratio.
func TestTheBytesStayInBounds(t *testing.T) {
	all, log := overTheWire(t, Workload{}.Script())
	panel := all.by(reviewers)
	require.Len(t, all.by("coder"), CoderTurns)
	require.Len(t, panel, 8*5)
	assert.GreaterOrEqual(t, all.repeated()/all.sent(), 0.85)
	assert.LessOrEqual(t, panel.openings().fresh()/alone(panel.openings()), 1.6)
	assert.Less(t, panel.fresh(), 85e3)
	assert.Less(t, all.fresh(), 230e3)
	assert.Less(t, all.sent(), 2e6)
	assert.InDelta(t, all.repeated()/bytesPerToken, log.Run.Usage.Cached, float64(len(all)), "the log has what the vendor reported")
}
