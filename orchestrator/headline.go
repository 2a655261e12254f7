package orchestrator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/handoff/journal"
)

// A Headline is as much of a [Run] as one line of a listing shows.
type Headline struct {
	ID, Title string
	State     State
	// For and Subject are those of [Run.Waiting].
	For     journal.Need
	Subject string
	Reason  string
	Usage   agent.Usage
}

// Headline returns the run's.
func (r Run) Headline() Headline {
	h := Headline{ID: r.ID, Title: r.Title, State: r.State, Reason: r.Reason, Usage: r.Usage}
	if r.Waiting != nil {
		h.For, h.Subject = r.Waiting.For, r.Waiting.Subject
	}
	return h
}

// Headlines is [Engine.Runs] for a listing. It stays quick with thousands of runs.
func (e *Engine) Headlines(ctx context.Context) ([]Headline, error) {
	lister, ok := e.store.(journal.Lister)
	if !ok {
		runs, err := e.Runs(ctx)
		all := make([]Headline, len(runs))
		for i, run := range runs {
			all[i] = run.Headline()
		}
		return all, err
	}
	lines, err := lister.Fields(ctx, headlinePaths...)
	if err != nil {
		return nil, err
	}
	all := make([]Headline, len(lines))
	for i, line := range lines {
		if all[i], err = readHeadline(line); err == nil && all[i].State == Running {
			var run Run
			if run, err = e.stored(ctx, all[i].ID); err == nil {
				run, err = e.noticeDeath(ctx, run)
			}
			all[i] = run.Headline()
		}
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

// headlinePaths are in the order in which readHeadline takes them.
var headlinePaths = []string{
	"format", "run", "title", "state", "waiting.for", "waiting.subject", "reason",
	"usage.input", "usage.cached", "usage.cache_write", "usage.output", "usage.calls", "usage.usd",
}

func readHeadline(line string) (h Headline, _ error) {
	f := fields{rest: line}
	format := int(f.integer())
	h.ID, h.Title, h.State, h.For, h.Subject, h.Reason = f.text(), f.text(), State(f.text()), journal.Need(f.text()), f.text(), f.text()
	h.Usage = agent.Usage{Input: f.integer(), Cached: f.integer(), CacheWrite: f.integer(), Output: f.integer(), Calls: int(f.integer()), USD: f.number()}
	if format > RunFormat {
		return h, newerRun(h.ID, format)
	} else if f.err != nil {
		return h, fmt.Errorf("reading a run: %w", f.err)
	}
	return h, nil
}

// fields decodes JSON values in turn. Package json would take most of a listing's time.
type fields struct {
	rest string
	err  error
}

func (f *fields) next() (value string, given bool) {
	value, f.rest, _ = strings.Cut(f.rest, "\t")
	return value, value != "null"
}

func (f *fields) text() string {
	value, given := f.next()
	if !given {
		return ""
	}
	if strings.HasPrefix(value, `"`) && !strings.Contains(value, `\`) {
		return value[1 : len(value)-1]
	}
	var text string
	f.err = errors.Join(f.err, json.Unmarshal([]byte(value), &text))
	return text
}

func (f *fields) integer() int64 {
	value, given := f.next()
	if !given {
		return 0
	}
	n, err := strconv.ParseInt(value, 10, 64)
	f.err = errors.Join(f.err, err)
	return n
}

func (f *fields) number() *float64 {
	value, given := f.next()
	if !given {
		return nil
	}
	n, err := strconv.ParseFloat(value, 64)
	f.err = errors.Join(f.err, err)
	return &n
}
