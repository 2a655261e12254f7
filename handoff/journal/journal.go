// Package journal makes an ordinary Go function durable by recording its steps.
//
// [Do] returns the recorded result of a named step, or runs the step and
// records it. [Ask] returns a recorded answer, or an error that unwinds the
// function until someone gives one. To resume, call the function again from the
// top with the same journal in its context. With no journal in the context,
// steps simply run.
//
// Names nest, as in "build/round-2/review-security", and a repeat within one
// parent is numbered, as in "model#3". Steps that run in parallel need only
// distinct names, and a release that adds a step still resumes old runs.
//
// One rule follows: between steps, decide on recorded values only. The clock,
// a file or a variable that a step's function set may differ on the next pass.
//
// The author of a flow needs only [Do] and [Ask], since an engine of package
// orchestrator puts each run's journal in the context. Without an engine, [New]
// gives a journal in memory, and [Open] one in a [Store]. Packages sqlite and
// postgres are stores, and journaltest checks one of your own.
package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
)

// A Journal is the records of one run, held by one driver.
type Journal struct {
	hold     Hold
	observe  func(Event)
	appendMu sync.Mutex // keeps the order in memory the order in the store

	mu      sync.Mutex
	records []Record
	live    map[string]int // name to index, for records that are not superseded
	shared  map[string]*sync.Mutex
	opened  time.Time
}

// Options are the optional settings of [Open].
type Options struct {
	// Observe is told when a step starts and ends. Recorded steps are not
	// reported again. It is called from the step's goroutine.
	Observe func(Event)
}

// An Event reports the start or the end of a step.
type Event struct {
	// Record has no Value and no Ended time until the step has succeeded.
	Record
	// Done is false at the start.
	Done bool
	// Err is why the step did not finish, which may be a wait.
	Err error
}

// Open reads a held run's records. The caller releases the hold.
func Open(ctx context.Context, hold Hold, opts *Options) (*Journal, error) {
	records, err := hold.Records(ctx)
	if err != nil {
		return nil, err
	}
	j := &Journal{
		hold: hold, records: records, opened: time.Now(),
		live: map[string]int{}, shared: map[string]*sync.Mutex{}, observe: func(Event) {},
	}
	if opts != nil && opts.Observe != nil {
		j.observe = opts.Observe
	}
	for i, r := range records {
		if !r.Superseded {
			j.live[r.Name] = i
		}
	}
	return j, nil
}

// Context returns a context whose steps are recorded in j, starting at the top.
func (j *Journal) Context(ctx context.Context) context.Context {
	return context.WithValue(ctx, scopeKey{}, &scope{journal: j})
}

// Records returns the records of the given kinds, or all of them, oldest first.
// Superseded ones are included, and marked.
func (j *Journal) Records(kinds ...Kind) []Record {
	j.mu.Lock()
	defer j.mu.Unlock()
	return OfKind(j.records, kinds...)
}

// Elapsed returns how long drivers have worked on the run, this one included.
func (j *Journal) Elapsed() time.Duration {
	j.mu.Lock()
	defer j.mu.Unlock()
	earlier := len(j.records)
	for earlier > 0 && j.records[earlier-1].Driver == j.hold.Driver() {
		earlier--
	}
	return Elapsed(j.records[:earlier]) + time.Since(j.opened)
}

// ErrNoSuchStep is what [Journal.Rewind] returns for a name that is not recorded.
var ErrNoSuchStep = errors.New("no such step")

// Rewind supersedes the named step and everything recorded after it began, so
// that the next pass runs them again. The records stay in the store.
func (j *Journal) Rewind(ctx context.Context, step string) error {
	j.appendMu.Lock()
	defer j.appendMu.Unlock()
	j.mu.Lock()
	defer j.mu.Unlock()
	for from, r := range j.records {
		if r.Superseded || r.Name != step && !strings.HasPrefix(r.Name, step+"/") {
			continue
		}
		if err := j.hold.Supersede(ctx, r.Seq); err != nil {
			return err
		}
		for i := from; i < len(j.records); i++ {
			if !j.records[i].Superseded {
				j.records[i].Superseded = true
				delete(j.live, j.records[i].Name)
			}
		}
		return nil
	}
	return fmt.Errorf("%w: %s", ErrNoSuchStep, step)
}

func (j *Journal) lookup(name string) (json.RawMessage, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	i, ok := j.live[name]
	if !ok {
		return nil, false
	}
	return j.records[i].Value, true
}

// append stores r, even if ctx has been cancelled: finished work is recorded.
// A record with no name is named after its kind and place.
func (j *Journal) append(ctx context.Context, r Record) (Record, error) {
	j.appendMu.Lock()
	defer j.appendMu.Unlock()
	j.mu.Lock()
	r.Seq = len(j.records) + 1
	j.mu.Unlock()
	if r.Name == "" {
		r.Name = fmt.Sprintf("@%s#%d", r.Kind, r.Seq)
	}
	if _, twice := j.lookup(r.Name); twice {
		return r, fmt.Errorf("journal: step %s is already recorded", r.Name)
	}
	r.Driver, r.Ended = j.hold.Driver(), time.Now()
	if err := j.hold.Append(context.WithoutCancel(ctx), r); err != nil {
		return r, fmt.Errorf("recording %s: %w", r.Name, err)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.live[r.Name] = len(j.records)
	j.records = append(j.records, r)
	return r, nil
}

// turn returns the lock that callers of Once share for one name.
func (j *Journal) turn(name string) *sync.Mutex {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.shared[name] == nil {
		j.shared[name] = new(sync.Mutex)
	}
	return j.shared[name]
}
