package journal

import (
	"context"
	"encoding/json"
	"errors"
)

// The errors that every [Store] gives.
var (
	ErrHeld     = errors.New("another process is driving this run")
	ErrHoldLost = errors.New("this process no longer holds the run")
	ErrNoRun    = errors.New("no such run")
)

// A Store keeps the journals of many runs. It is safe for several goroutines
// and, unless it says otherwise, several processes. The journaltest package
// checks an implementation.
type Store interface {
	// Hold makes the caller the run's only driver, creating the run if it is
	// new. It returns [ErrHeld] while another live driver has it.
	Hold(ctx context.Context, run string) (Hold, error)
	// Held reports whether a live driver has the run.
	Held(ctx context.Context, run string) (bool, error)
	// Interrupt asks the run's present driver to stop; see [Hold.Interrupted].
	Interrupt(ctx context.Context, run string) error
	// Records returns the run's records, oldest first.
	Records(ctx context.Context, run string) ([]Record, error)
	// Summary returns what [Hold.SetSummary] last stored, or [ErrNoRun].
	Summary(ctx context.Context, run string) (json.RawMessage, error)
	// Summaries returns the summary of each run that has one, oldest first.
	Summaries(ctx context.Context) ([]json.RawMessage, error)
	Close() error
}

// A Hold is the right to write one run. A write is durable when it returns, and
// fails with [ErrHoldLost] once the hold has ended.
type Hold interface {
	// Driver numbers this hold among the run's, from 1.
	Driver() int
	Records(ctx context.Context) ([]Record, error)
	// Append stores the run's next record, whose Seq and Driver the caller sets.
	Append(ctx context.Context, r Record) error
	// Supersede marks the record numbered from, which exists, and all later ones.
	Supersede(ctx context.Context, from int) error
	// SetSummary stores a small description of the run, for listings.
	SetSummary(ctx context.Context, summary json.RawMessage) error
	// Confirm returns nil if the hold still stands, and renews it if it is a lease.
	// Call it before an act that cannot be taken back.
	Confirm(ctx context.Context) error
	// Interrupted reports whether [Store.Interrupt] was called during this hold.
	Interrupted(ctx context.Context) (bool, error)
	Release() error
}

// A Lister is a [Store] that can give a few fields of every summary without
// reading the rest, which keeps a listing of many runs quick.
type Lister interface {
	Store
	// Fields returns a line for each summary, oldest first. It holds the JSON
	// text at each of the paths, such as "usage.calls", with tabs between. What
	// is absent is null.
	Fields(ctx context.Context, paths ...string) ([]string, error)
}
