// Package audit keeps a trail of security events: sign-ins, approvals and
// refusals, outward writes, policy violations, changes of configuration, and
// budgets and breakers that trip. Each is an OCSF 1.8.0 event on one line of a
// file that is only appended to, by any number of processes.
//
//	trail, err := audit.Open("audit.jsonl", nil)
//	opts.AddObserver(trail.Observe)
//
// What a run's journal has is derived from its records, under an id that never
// changes. If a process dies before it has written such an event, the next one
// that takes a run of that repository writes it.
//
// Events hold ids and counts. A person appears as a [UserID].
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// Options are the optional settings of [Open].
type Options struct {
	// Logger is told when the file cannot be written. The default is [slog.Default].
	Logger *slog.Logger
}

// A Trail writes events to one file. It is safe for concurrent use.
type Trail struct {
	file   file
	logger *slog.Logger

	mu sync.Mutex
	// through holds, by [orchestrator.Run.Key], how many records have their events written.
	through map[string]int
	// recovered holds the engines whose dead processes have been made up for.
	recovered map[*orchestrator.Engine]bool
	// denials counts the requests that were turned away in minute.
	denials int
	minute  time.Time
}

// Open returns the trail at path, or why that cannot be written. It keeps its
// own notes in a folder beside the file, and needs no closing.
func Open(path string, opts *Options) (*Trail, error) {
	t := &Trail{
		file: file(path), logger: cmp.Or(cmp.Or(opts, new(Options)).Logger, slog.Default()),
		through: map[string]int{}, recovered: map[*orchestrator.Engine]bool{},
	}
	f, err := t.file.open()
	if err != nil {
		return nil, fmt.Errorf("the audit trail cannot be written: %w", err)
	}
	return t, f.Close()
}

// Observe takes an engine's events; see [orchestrator.Options.AddObserver]. If the
// file cannot be written, that is logged and the run goes on.
func (t *Trail) Observe(e orchestrator.Event) {
	if e.Hold != nil {
		t.complain(t.held(e))
		return
	}
	t.complain(t.file.append(eventsOf(e)))
}

// held writes whatever the journal has and the file lacks. While a run is held,
// a marker says that this may be needed.
func (t *Trail) held(e orchestrator.Event) error {
	folder := t.file.note("held", filepath.Base(e.Engine.Dir()))
	marker := filepath.Join(folder, e.Hold.Run)
	if !e.Hold.Done {
		return errors.Join(t.recover(e.Engine, folder), os.MkdirAll(folder, 0o700), os.WriteFile(marker, nil, 0o600), t.catchUp(e))
	}
	if err := t.catchUp(e); err != nil {
		return err
	}
	return os.RemoveAll(marker)
}

func (t *Trail) catchUp(e orchestrator.Event) error {
	if e.Run.ID == "" {
		return nil // it has yet to begin
	}
	key, records := e.Run.Key(), e.Hold.Records
	t.mu.Lock()
	from := min(t.through[key], len(records))
	t.mu.Unlock()
	if err := t.file.append(derive(e.Engine, e.Run, records[from:])); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.through[key] = len(records); e.Run.State.Ended() {
		delete(t.through, key)
	}
	return nil
}

// recover catches up with the runs that have markers, once for each engine. A
// marker stays, since its process may be alive.
func (t *Trail) recover(e *orchestrator.Engine, folder string) (err error) {
	t.mu.Lock()
	done := t.recovered[e]
	t.recovered[e] = true
	t.mu.Unlock()
	if done {
		return nil
	}
	markers, _ := os.ReadDir(folder) // at first there is no such folder
	for _, marker := range markers {
		events, fault := derived(context.Background(), e, marker.Name())
		if _, neverBegan := errors.AsType[*orchestrator.Refusal](fault); !neverBegan {
			err = errors.Join(err, fault, t.file.append(events))
		}
	}
	return err
}

// SignIn records a sign-in to a tracker. An engine reports those of its flows;
// for others, give this method to [tracker.WithSignIns].
func (t *Trail) SignIn(s tracker.SignIn) { t.complain(t.file.append([]Event{trackerSignIn(s)})) }

// maxDenials bounds the events that strangers can cause in a minute.
const maxDenials = 120

// Visit records a request to the web view from a network address. It was let in
// for user, unless denial says why not.
func (t *Trail) Visit(user, address, denial string) {
	e := signIn("lockflight web view", denial)
	e.User = person(user)
	if from, err := netip.ParseAddrPort(address); err == nil {
		e.Source = &Endpoint{IP: from.Addr().WithZone("").String()}
	}
	if denial != "" {
		t.mu.Lock()
		if now := time.Now(); now.Sub(t.minute) >= time.Minute {
			t.minute, t.denials = now, 0
		}
		t.denials++
		n := t.denials
		t.mu.Unlock()
		if n > maxDenials+1 {
			return
		} else if n > maxDenials {
			e = finding("trip.denials", "The web view turned away too many requests to list in this minute")
		}
	}
	t.complain(t.file.append([]Event{e}))
}

func (t *Trail) complain(err error) {
	if err != nil {
		t.logger.Error("the audit trail cannot be written", "error", err)
	}
}
