package orchestrator_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/journal/sqlite"
	o "github.com/lockflight/lockflight/orchestrator"
)

func TestHeadlinesAgreeWithRuns(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	store, err := sqlite.Open(ctx, t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, store.Close()) })
	put := func(run o.Run) {
		summary, err := json.MarshalIndent(run, "", "\t")
		require.NoError(t, err)
		hold, err := store.Hold(ctx, run.ID)
		require.NoError(t, err)
		require.NoError(t, hold.SetSummary(ctx, summary))
		require.NoError(t, hold.Release())
	}
	e := s.open(o.Options{Store: store})
	agree := func(count int) {
		runs, err := e.Runs(ctx)
		require.NoError(t, err)
		require.Len(t, runs, count)
		want := []o.Headline{}
		for _, run := range runs {
			want = append(want, run.Headline())
		}
		got, err := e.Headlines(ctx)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	kinds := []o.Run{
		{State: o.Done, Title: "null", Usage: agent.Usage{Input: 1 << 40, Cached: 2, CacheWrite: 3, Output: 4, Calls: 5, USD: new(1.25e-7)}},
		{State: o.Waiting, Title: "\"Größe\" <b> \\ 日本", Waiting: &journal.Question{For: journal.ForApproval, Subject: "plan", Text: "Long."}},
		{State: o.Failed, Reason: "two\nlines\tand a tab"},
		{State: o.Running, Title: "Its driver died"},
	}
	agree(0)
	// Enough for the store to make its index.
	for i := range 200 {
		run := kinds[i%len(kinds)]
		run.ID = fmt.Sprint("run-", 200-i)
		put(run)
	}
	agree(200)
	put(o.Run{ID: "run-200", State: o.Cancelled})
	put(o.Run{ID: "later", State: o.Done})
	agree(201)

	put(o.Run{ID: "newer", Format: o.RunFormat + 1})
	_, err = e.Headlines(ctx)
	assert.ErrorContains(t, err, "run newer has format 2")
}
