package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

// attempt runs the agent once, and compares the files with its policy.
func (c call[In, Out]) attempt(ctx context.Context, t Task[In]) (Outcome, []workspace.Violation, error) {
	name, ws := c.frame.name, t.Workspace
	work := func(ctx context.Context) (Outcome, error) {
		out, err := c.agent.Run(ctx, t)
		if err != nil {
			return Outcome{}, err
		}
		data, err := encodeMasked(out)
		if err != nil {
			return Outcome{}, fmt.Errorf("%s: invalid handoff: %w", name, err)
		}
		return Outcome{name, out.Kind(), data}, nil
	}
	if ws == nil {
		outcome, err := work(ctx)
		return outcome, nil, err
	}
	// A backend makes a step of each change, so that a crash loses only one.
	_, stepwise := c.agent.(defined[In, Out])
	if !stepwise && !c.frame.policy.ReadOnly() {
		return c.apply(ctx, ws, work)
	}
	outcome, err := work(ctx)
	// The files may be on loan to an editor, unless only the agent's own code ran.
	interrupted := journal.Waits(err) != nil || ctx.Err() != nil
	if err != nil && (c.frame.delegated.Load() || stepwise && interrupted) {
		return outcome, nil, err
	}
	state, enforceErr := ws.Enforce(ctx, c.frame.policy)
	switch {
	case enforceErr != nil:
		return outcome, nil, enforceErr
	case len(state.Undone) > 0 && c.frame.delegated.Load():
		// Running a whole flow again would pay for all its agents again.
		return outcome, nil, forbidden(name, state.Undone)
	}
	return outcome, state.Undone, err
}

// apply makes one step of all that a custom agent writes. Being stuck is a
// result of that step, so the files stay for the person who is asked.
func (c call[In, Out]) apply(ctx context.Context, ws *workspace.Workspace, work func(context.Context) (Outcome, error)) (Outcome, []workspace.Violation, error) {
	type result struct {
		Outcome Outcome `json:"outcome,omitzero"`
		Stuck   string  `json:"stuck,omitempty"`
	}
	applied, err := workspace.Apply(ctx, ws, "work", c.frame.policy, func(ctx context.Context) (result, error) {
		outcome, err := work(ctx)
		if stuck, ok := errors.AsType[*Stuck](err); ok {
			return result{Stuck: stuck.told()}, nil
		}
		return result{Outcome: outcome}, err
	})
	if err == nil && applied.Result.Stuck != "" {
		err = &Stuck{applied.Result.Stuck}
	}
	return applied.Result.Outcome, applied.Undone, err
}

// settleCaller holds what the calling agent has written to its own policy, so
// that the agent it calls is not judged for it.
func settleCaller(ctx context.Context, ws *workspace.Workspace) error {
	caller := frameOf(ctx)
	if caller == nil {
		return nil
	}
	_, err := journal.Do(ctx, "start", func(ctx context.Context) (workspace.Tree, error) {
		state, err := ws.Enforce(ctx, caller.policy)
		if err == nil && len(state.Undone) > 0 {
			err = forbidden(caller.name, state.Undone)
		}
		return state.Tree, err
	})
	return err
}

func forbidden(agent string, undone []workspace.Violation) error {
	return fmt.Errorf("files changed outside any step while %s ran: %s (the files as they were are in %s)", agent, undone[0], undone[0].Saved)
}

var jsonString = lazy.MustCompile(`"(?:[^"\\]|\\.)*"`)

// encodeMasked masks each string as it reads, not as JSON escapes it.
func encodeMasked[T handoff.Handoff](h T) (json.RawMessage, error) {
	data, err := handoff.Encode(h)
	if err != nil {
		return nil, err
	}
	changed := false
	data = jsonString.ReplaceAllFunc(data, func(literal []byte) []byte {
		var text string
		_ = json.Unmarshal(literal, &text) // Encode wrote it
		if masked := plain.Mask(text); masked != text {
			changed = true
			literal, _ = json.Marshal(masked) // any string has a JSON form
		}
		return literal
	})
	if changed {
		_, err = handoff.Decode[T](data)
	}
	return data, err
}
