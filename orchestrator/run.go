package orchestrator

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/gate/check"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/journal"
)

// State is where a run stands.
type State string

// The states of a run.
const (
	Running   State = "running"
	Waiting   State = "waiting"
	Delivered State = "delivered" // the pull request is open; a fix request or the merge moves it on
	Done      State = "done"
	Rejected  State = "rejected"
	Failed    State = "failed" // it can be resumed
	Cancelled State = "cancelled"
)

// Ended reports whether the run has nothing more to do.
func (s State) Ended() bool { return s == Done || s == Rejected || s == Cancelled }

// A run that waits on one of these subjects is [Delivered].
const (
	SubjectDraft = "draft"
	SubjectMerge = "merge"
)

// RunFormat is the version of what the engine stores about a run.
const RunFormat = 1

// A Run is one flow at work on one input.
type Run struct {
	ID    string `json:"run"`
	Flow  string `json:"flow"`
	State State  `json:"state"`
	// Waiting is the first open question, without its data.
	Waiting *journal.Question `json:"waiting"`
	// Reason says why the run failed or was rejected.
	Reason string `json:"reason,omitempty"`
	// Retry is set if the run failed for a cause that passes by itself, such as a
	// quota. It is the earliest time to resume it.
	Retry time.Time `json:"retry,omitzero"`
	// Queued says that a running run waits for a driver; see [Settings.Queue].
	Queued bool `json:"queued,omitempty"`

	Title string `json:"title,omitempty"`
	// Item is the work item's address or path, and Local says that it is a file.
	Item  string `json:"item,omitempty"`
	Local bool   `json:"local,omitempty"`
	// ItemID and PullID are set for those that are on a hosted tracker.
	ItemID string `json:"item_id,omitempty"`
	PullID string `json:"pull_id,omitempty"`

	Base        workspace.Base   `json:"base"`
	Branch      string           `json:"branch"`
	PullRequest string           `json:"pull_request"`
	Evidence    []check.Evidence `json:"evidence"`
	// Summary, Findings and Items are those of the last [Result].
	Summary  string           `json:"summary,omitempty"`
	Findings handoff.Findings `json:"findings,omitempty"`
	Items    []string         `json:"items,omitempty"`
	// Skipped lists the outward writes that a dry run left out.
	Skipped []string    `json:"skipped,omitempty"`
	Usage   agent.Usage `json:"usage"`
	// Worktree is where the run's files are. People may edit them while it waits.
	Worktree string `json:"worktree,omitempty"`
	// Checkout is the user's, while the run works there. See [Settings.Here].
	Checkout string `json:"checkout,omitempty"`

	Settings Settings `json:"settings"`
	// Additions lists what the program added to the flow; see [Needs].
	Additions []string  `json:"additions,omitempty"`
	Started   time.Time `json:"started"`
	Updated   time.Time `json:"updated"`
	Format    int       `json:"format"`
}

// Status returns a run.
func (e *Engine) Status(ctx context.Context, id string) (Run, error) {
	run, err := e.stored(ctx, id)
	if err != nil {
		return run, err
	}
	if run, err = e.noticeDeath(ctx, run); err != nil || run.State.Ended() {
		return run, err
	}
	return e.seenHere(ctx, run), nil
}

// Runs returns the repository's runs, oldest first.
func (e *Engine) Runs(ctx context.Context) ([]Run, error) {
	summaries, err := e.store.Summaries(ctx)
	if err != nil {
		return nil, err
	}
	runs := make([]Run, len(summaries))
	for i, summary := range summaries {
		if runs[i], err = decodeRun(summary); err != nil {
			return nil, err
		}
		if runs[i], err = e.noticeDeath(ctx, runs[i]); err != nil {
			return nil, err
		}
	}
	return runs, nil
}

// Records returns a run's journal, oldest first.
func (e *Engine) Records(ctx context.Context, id string) ([]journal.Record, error) {
	if _, err := e.stored(ctx, id); err != nil {
		return nil, err
	}
	return e.store.Records(ctx, id)
}

func (e *Engine) stored(ctx context.Context, id string) (Run, error) {
	summary, err := e.store.Summary(ctx, id)
	if errors.Is(err, journal.ErrNoRun) {
		return Run{}, Refusef("%w: %q; `lockflight status` lists this repository's runs", err, id)
	} else if err != nil {
		return Run{}, err
	}
	return decodeRun(summary)
}

func decodeRun(summary json.RawMessage) (Run, error) {
	var run Run
	err := json.Unmarshal(summary, &run)
	if run.Format > RunFormat {
		return Run{}, newerRun(run.ID, run.Format)
	}
	if err != nil {
		return Run{}, fmt.Errorf("reading a run: %w", err)
	}
	return run, nil
}

func newerRun(id string, format int) error {
	return Refusef("run %s has format %d and this lockflight reads %d; upgrade lockflight", id, format, RunFormat)
}

// noticeDeath reports a run whose driver died as failed, or as queued if a worker will take it.
func (e *Engine) noticeDeath(ctx context.Context, run Run) (Run, error) {
	if run.State != Running || run.Queued {
		return run, nil
	}
	held, err := e.store.Held(ctx, run.ID)
	if err != nil || held {
		return run, err
	}
	// It may have finished between the two looks.
	if run, err = e.stored(ctx, run.ID); run.State == Running && e.handsOver(run) {
		run.Queued = true
	} else if run.State == Running && !run.Queued {
		run.State, run.Reason, run.Retry = Failed, "the process that drove it ended", run.Updated
	}
	return run, err
}

// The kinds of record that the engine adds to a journal.
const (
	kindInput   journal.Kind = "input"
	kindCommit  journal.Kind = "commit"
	kindResult  journal.Kind = "result"
	kindLineage journal.Kind = "lineage"
	kindUndo    journal.Kind = "undo"
	kindUndone  journal.Kind = "undone"
)

func live(records []journal.Record) []journal.Record {
	return slices.DeleteFunc(slices.Clone(records), func(r journal.Record) bool { return r.Superseded })
}

// latest returns the value of the last record of a kind, or the zero value.
func latest[T any](records []journal.Record, kind journal.Kind) (T, error) {
	for _, r := range slices.Backward(records) {
		if r.Kind == kind {
			return journal.Value[T](r)
		}
	}
	var zero T
	return zero, nil
}
