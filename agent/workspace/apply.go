package workspace

import (
	"context"
	"errors"
	"sync"

	"github.com/lockflight/lockflight/handoff/journal"
)

// A turnKey finds the lock that a context's steps share. Whoever takes a lock
// gives its own steps a new one, so that they can nest.
type turnKey struct{ root *sync.Mutex }

func takeTurn(ctx context.Context, root *sync.Mutex) (context.Context, func()) {
	lock, ok := ctx.Value(turnKey{root}).(*sync.Mutex)
	if !ok {
		lock = root
	}
	lock.Lock()
	return context.WithValue(ctx, turnKey{root}, new(sync.Mutex)), lock.Unlock
}

func (w *Workspace) step(ctx context.Context) (context.Context, func()) {
	return takeTurn(ctx, &w.stepping)
}

// inStep reports whether ctx is inside an [Apply].
func (w *Workspace) inStep(ctx context.Context) bool {
	return ctx.Value(turnKey{&w.stepping}) != nil
}

// Reserve waits until no other agent that writes is at work, and keeps them out
// until release is called. Agents started with the new context may reserve too.
func (w *Workspace) Reserve(ctx context.Context) (_ context.Context, release func()) {
	return takeTurn(ctx, &w.writing)
}

// Applied is the record of a step that changed files.
type Applied[T any] struct {
	State
	Result T `json:"result"`
}

// Apply runs fn as a step that changes the worktree's files. Changes that the
// policy refuses are undone and listed in the result. If fn fails, waits or is
// killed, all that it changed is saved to a ref and rolled back, so it can run
// again from the same files.
func Apply[T any](ctx context.Context, w *Workspace, name string, p Policy, fn func(context.Context) (T, error)) (Applied[T], error) {
	nested := w.inStep(ctx)
	ctx, release := w.step(ctx)
	defer release()
	began := false
	applied, err := journal.DoKind(ctx, journal.KindTree, name, func(ctx context.Context) (a Applied[T], err error) {
		if err := w.note(ctx, State{Tree: w.head(), Open: true}); err != nil {
			return a, err
		}
		began = true
		if a.Result, err = fn(ctx); err != nil {
			return a, err
		}
		ctx = context.WithoutCancel(ctx)
		if a.State, err = w.judge(ctx, p, w.work.looks.Load()); err != nil {
			return a, err
		}
		a.Open = nested
		return a, w.pin(ctx, a.Tree)
	})
	switch {
	case began && err != nil:
		err = errors.Join(err, w.rollBack(context.WithoutCancel(ctx), nested))
	case began:
		w.adopt(applied.State)
	}
	return applied, err
}

// Adopt makes the worktree's files those of tree, as a step. It is for the
// engine's own changes, such as a formatter's, and no policy applies. In the
// user's checkout, what they have changed meanwhile stays, as yet unrecorded.
func (w *Workspace) Adopt(ctx context.Context, name string, tree Tree) error {
	_, err := Apply(ctx, w, name, Policy{adopted: tree}, func(ctx context.Context) (struct{}, error) {
		if w.work.users {
			return struct{}{}, w.adoptHere(ctx, tree)
		}
		return struct{}{}, w.work.restore(ctx, tree)
	})
	return err
}

// Enforce holds whatever has changed since the last recorded tree to a policy,
// and records the outcome. It is not a step: call it inside one.
func (w *Workspace) Enforce(ctx context.Context, p Policy) (State, error) {
	nested, look := w.inStep(ctx), w.work.looks.Load()
	ctx, release := w.step(context.WithoutCancel(ctx))
	defer release()
	was := w.current()
	s, err := w.judge(ctx, p, look)
	if err != nil || s.Tree == was.Tree && len(s.Undone) == 0 && !was.Lent {
		return s, err
	}
	s.Open = nested
	return s, w.note(ctx, s)
}

// judge undoes the changes that the policy refuses, and returns what is left.
// It goes by a snapshot later than the one numbered look.
func (w *Workspace) judge(ctx context.Context, p Policy, look int64) (State, error) {
	if p.adopted != "" {
		return State{Tree: p.adopted}, nil
	}
	head := w.head()
	live, err := w.work.snapshotAfter(ctx, look)
	if err != nil {
		return State{}, err
	}
	changes, err := w.repo.Changes(ctx, head, live)
	if err != nil {
		return State{}, err
	}
	s := State{Tree: live}
	var refused []string
	for _, c := range changes {
		why := p.Check(c)
		if why == nil {
			if why, err = w.beyondLines(ctx, p, c, live); err != nil {
				return State{}, err
			}
		}
		if w.inSubmodule(c.Path) {
			why = errSubmodule
		}
		if why != nil {
			s.Undone, refused = append(s.Undone, Violation{Change: c, Why: why.Error()}), append(refused, c.Path)
		}
	}
	if len(refused) == 0 {
		return s, nil
	}
	saved, err := w.save(ctx, live, "Files before a forbidden change was undone")
	if err != nil {
		return s, err
	}
	for i := range s.Undone {
		s.Undone[i].Saved, s.Undone[i].Kept = saved, w.work.users
	}
	if s.Tree, err = w.repo.Overlay(ctx, live, head, refused); err != nil {
		return s, err
	}
	if w.work.users {
		s.Lent = true // or the next pass would take the change for a person's
		return s, nil
	}
	return s, w.work.restore(ctx, s.Tree)
}
