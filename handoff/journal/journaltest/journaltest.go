// Package journaltest checks that a [journal.Store] keeps the interface's
// promises. What only several processes can show, such as the end of a dead
// driver's hold, is left to the store's own tests.
//
// Call [Run] from one test of the store's package.
package journaltest

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/handoff/journal"
)

// Run runs the suite as subtests of t. Each calls open for an empty store, and
// closes it.
func Run(t *testing.T, open func(*testing.T) journal.Store) {
	for name, check := range map[string]func(*testing.T, journal.Store){
		"an unknown run is empty":       unknownRun,
		"records come back as written":  records,
		"one driver holds a run":        oneDriver,
		"an ended hold writes nothing":  endedHold,
		"superseded records stay":       supersede,
		"summaries are listed in order": summaries,
		"an interrupt is for one hold":  interrupt,
		"runs are written in parallel":  parallel,
	} {
		t.Run(name, func(t *testing.T) {
			store := open(t)
			t.Cleanup(func() { assert.NoError(t, store.Close()) })
			check(t, store)
		})
	}
}

func take(t *testing.T, s journal.Store, run string) journal.Hold {
	t.Helper()
	h, err := s.Hold(t.Context(), run)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, h.Release(), "releasing twice is harmless") })
	return h
}

func record(h journal.Hold, seq int) journal.Record {
	started := time.Date(2026, 1, 2, 3, 4, seq, 1000, time.UTC)
	return journal.Record{
		Seq: seq, Name: fmt.Sprint("step#", seq), Kind: journal.KindStep, Value: json.RawMessage(`1`),
		Driver: h.Driver(), Started: started, Ended: started.Add(time.Millisecond),
	}
}

func read(t *testing.T, s journal.Store, run string) []journal.Record {
	t.Helper()
	all, err := s.Records(t.Context(), run)
	require.NoError(t, err)
	return inUTC(all)
}

func inUTC(all []journal.Record) []journal.Record {
	for i, r := range all {
		all[i].Started, all[i].Ended = r.Started.UTC(), r.Ended.UTC()
	}
	return all
}

func held(t *testing.T, s journal.Store, run string) bool {
	t.Helper()
	is, err := s.Held(t.Context(), run)
	require.NoError(t, err)
	return is
}

func unknownRun(t *testing.T, s journal.Store) {
	assert.Empty(t, read(t, s, "run"))
	assert.False(t, held(t, s, "run"))
	require.NoError(t, s.Interrupt(t.Context(), "run"))
	_, err := s.Summary(t.Context(), "run")
	assert.ErrorIs(t, err, journal.ErrNoRun)
}

func records(t *testing.T, s journal.Store) {
	const run = `../Run 'é' ?#%`
	h := take(t, s, run)
	var want []journal.Record
	for i, value := range []string{`null`, `{"b": 1.0,  "a":"\u0000é"}`, `"` + strings.Repeat("x", 1<<20) + `"`} {
		r := record(h, i+1)
		r.Name, r.Kind, r.Value = "a'é/"+r.Name, "own", json.RawMessage(value)
		require.NoError(t, h.Append(t.Context(), r))
		want = append(want, r)
	}
	assert.Equal(t, want, read(t, s, run))
	assert.Empty(t, read(t, s, strings.ToLower(run)))

	require.NoError(t, h.Release())
	got, err := take(t, s, run).Records(t.Context())
	require.NoError(t, err)
	assert.Equal(t, want, inUTC(got))
}

func oneDriver(t *testing.T, s journal.Store) {
	var wg sync.WaitGroup
	winners := make(chan journal.Hold, 4)
	for range cap(winners) {
		wg.Go(func() {
			if h, err := s.Hold(t.Context(), "run"); err == nil {
				winners <- h
			} else {
				assert.ErrorIs(t, err, journal.ErrHeld)
			}
		})
	}
	wg.Wait()
	require.Len(t, winners, 1)
	first := <-winners
	assert.Equal(t, 1, first.Driver())
	assert.True(t, held(t, s, "run"))
	assert.Equal(t, 1, take(t, s, "other").Driver())

	require.NoError(t, first.Release())
	assert.False(t, held(t, s, "run"))
	assert.Equal(t, 2, take(t, s, "run").Driver())
	require.NoError(t, first.Release())
	assert.True(t, held(t, s, "run"), "an ended hold cannot release the next")
}

func endedHold(t *testing.T, s journal.Store) {
	old := take(t, s, "run")
	require.NoError(t, old.Append(t.Context(), record(old, 1)))
	require.NoError(t, old.Confirm(t.Context()))
	require.NoError(t, old.Release())
	refused := func() {
		assert.ErrorIs(t, old.Confirm(t.Context()), journal.ErrHoldLost)
		assert.ErrorIs(t, old.Append(t.Context(), record(old, 2)), journal.ErrHoldLost)
		assert.ErrorIs(t, old.Supersede(t.Context(), 1), journal.ErrHoldLost)
		assert.ErrorIs(t, old.SetSummary(t.Context(), json.RawMessage(`1`)), journal.ErrHoldLost)
	}
	refused()
	take(t, s, "run")
	refused()
	assert.Equal(t, []journal.Record{record(old, 1)}, read(t, s, "run"))
}

func supersede(t *testing.T, s journal.Store) {
	h, other := take(t, s, "run"), take(t, s, "other")
	for seq := 1; seq <= 3; seq++ {
		require.NoError(t, h.Append(t.Context(), record(h, seq)))
		require.NoError(t, other.Append(t.Context(), record(other, seq)))
	}
	require.NoError(t, h.Supersede(t.Context(), 2))
	again := record(h, 4)
	again.Name = record(h, 2).Name
	require.NoError(t, h.Append(t.Context(), again))

	for run, want := range map[string][]bool{"run": {false, true, true, false}, "other": {false, false, false}} {
		var got []bool
		for _, r := range read(t, s, run) {
			got = append(got, r.Superseded)
		}
		assert.Equal(t, want, got, run)
	}
}

func summaries(t *testing.T, s journal.Store) {
	z, _, a := take(t, s, "z"), take(t, s, "none"), take(t, s, "a")
	require.NoError(t, a.SetSummary(t.Context(), json.RawMessage(`"a"`)))
	for _, summary := range []string{`"old"`, `"z"`, `"z"`} {
		require.NoError(t, z.SetSummary(t.Context(), json.RawMessage(summary)))
	}
	require.NoError(t, z.Release())
	take(t, s, "z")

	all, err := s.Summaries(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []json.RawMessage{[]byte(`"z"`), []byte(`"a"`)}, all)
	one, err := s.Summary(t.Context(), "a")
	require.NoError(t, err)
	assert.Equal(t, `"a"`, string(one))
	_, err = s.Summary(t.Context(), "none")
	assert.ErrorIs(t, err, journal.ErrNoRun)
}

func interrupt(t *testing.T, s journal.Store) {
	interrupted := func(h journal.Hold) bool {
		is, err := h.Interrupted(t.Context())
		require.NoError(t, err)
		return is
	}
	h, other := take(t, s, "run"), take(t, s, "other")
	assert.False(t, interrupted(h))
	require.NoError(t, s.Interrupt(t.Context(), "run"))
	assert.True(t, interrupted(h))
	assert.False(t, interrupted(other))
	require.NoError(t, h.Append(t.Context(), record(h, 1)), "a driver records what it has finished before it stops")
	require.NoError(t, h.Release())
	assert.False(t, interrupted(take(t, s, "run")))
}

func parallel(t *testing.T, s journal.Store) {
	const steps = 10
	runs := []string{"a", "b", "c"}
	var wg sync.WaitGroup
	for _, run := range runs {
		j, err := journal.Open(t.Context(), take(t, s, run), nil)
		require.NoError(t, err)
		ctx := j.Context(t.Context())
		for i := range steps {
			wg.Go(func() {
				_, err := journal.Do(ctx, fmt.Sprint(i), func(context.Context) (string, error) { return run, nil })
				assert.NoError(t, err)
			})
		}
	}
	wg.Wait()
	for _, run := range runs {
		all := read(t, s, run)
		assert.Len(t, all, steps)
		for i, r := range all {
			assert.Equal(t, i+1, r.Seq)
			assert.Equal(t, `"`+run+`"`, string(r.Value))
		}
	}
}
