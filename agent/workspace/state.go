package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/handoff/journal"
)

// State is what a record of [journal.KindTree] holds.
type State struct {
	Tree Tree `json:"tree"`
	// Open says that a step which changes files had begun and not finished.
	Open bool `json:"open,omitempty"`
	// Lent says that an agent outside the engine may be changing the files.
	Lent bool `json:"lent,omitempty"`
	// Edits lists what a person changed.
	Edits []Change `json:"edits,omitempty"`
	// Undone lists what a policy refused.
	Undone []Violation `json:"undone,omitempty"`
	// Saved is the ref that keeps what an unfinished step had done.
	Saved string `json:"saved,omitempty"`
}

// recall reads the last state from the journal.
func (w *Workspace) recall(ctx context.Context) error {
	w.state = State{Tree: w.baseTree}
	j := journal.From(ctx)
	if j == nil {
		return nil
	}
	rewound := false
	for _, r := range j.Records(journal.KindTree) {
		s, err := journal.Value[State](r)
		if err != nil {
			return err
		}
		w.seen[s.Tree] = true
		if rewound = r.Superseded; !rewound {
			w.state = s
		}
	}
	if rewound {
		// The files are those of steps that no longer count.
		w.state.Open, w.state.Lent = true, false
	}
	return nil
}

// reconcile accounts for any difference between the files and the record.
func (w *Workspace) reconcile(ctx context.Context) error {
	if w.state.Open {
		return w.rollBack(ctx, false)
	}
	if w.state.Lent {
		return nil // the borrower's policy judges it, when its task is handed in
	}
	live, err := w.work.Snapshot(ctx)
	if err != nil || live == w.state.Tree {
		return err
	}
	edits, err := w.repo.Changes(ctx, w.state.Tree, live)
	if err != nil {
		return err
	}
	return w.note(ctx, State{Tree: live, Edits: edits})
}

// rollBack saves what an unfinished step did, and undoes it.
func (w *Workspace) rollBack(ctx context.Context, open bool) error {
	live, err := w.work.Snapshot(ctx)
	if err != nil {
		return err
	}
	if w.work.users {
		return w.keepAsEdit(ctx, live, open)
	}
	s := State{Tree: w.head(), Open: open}
	if live != s.Tree {
		if s.Saved, err = w.save(ctx, live, "Files of a step that did not finish"); err != nil {
			return err
		}
		if err := w.work.restore(ctx, s.Tree); err != nil {
			return err
		}
	}
	return w.note(ctx, s)
}

// save keeps a tree as a commit on the base, and returns the ref to it.
func (w *Workspace) save(ctx context.Context, tree Tree, message string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message, string(tree)}
	if w.base != "" {
		args = append(args, "-p", w.base)
	}
	commit, err := git{dir: w.repo.Root, env: ownIdentity}.text(ctx, args...)
	if err != nil {
		return "", err
	}
	ref := w.refs + "saved/" + string(tree[:12])
	_, err = w.repo.Git(ctx, "update-ref", ref, commit)
	return ref, err
}

func (w *Workspace) note(ctx context.Context, s State) error {
	if err := w.pin(ctx, s.Tree); err != nil {
		return err
	}
	if err := journal.Note(ctx, journal.KindTree, s); err != nil {
		return err
	}
	w.adopt(s)
	return nil
}

func (w *Workspace) adopt(s State) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.state = s
}

func (w *Workspace) current() State {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.state
}

func (w *Workspace) head() Tree { return w.current().Tree }

// Tree returns the last recorded state of the files. The reading is itself a
// step, so a resumed flow gets the answer that it got the first time. A nil
// workspace has the empty Tree.
func (w *Workspace) Tree(ctx context.Context) (Tree, error) {
	if w == nil {
		return "", nil
	}
	return journal.Do(ctx, "tree", func(context.Context) (Tree, error) { return w.head(), nil })
}

// Lend says that the pass is about to end with the worktree in the hands of an
// agent outside the engine. What changes until [Workspace.Enforce] is next
// called counts as that agent's work, not as a person's edit. If the agent may
// write, the worktree is prepared for it.
func (w *Workspace) Lend(ctx context.Context, p Policy) {
	if w.prepare != nil && !p.ReadOnly() {
		_, release := w.step(ctx)
		_ = w.prepare(ctx, w.work) // the checks report a setup that fails
		release()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lending = true
}

// Close ends the pass. The files stay; see [Remove].
func (w *Workspace) Close(ctx context.Context) error {
	w.stopAgeing()
	ctx = context.WithoutCancel(ctx)
	var err error
	if s := w.current(); w.lending && !s.Lent {
		err = w.note(ctx, State{Tree: s.Tree, Lent: true})
	}
	return errors.Join(err, w.busy.Close())
}

// pin keeps a tree, and all recorded before it, from git's garbage collection.
func (w *Workspace) pin(ctx context.Context, tree Tree) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.seen[tree] {
		return nil
	}
	if w.pinned == nil {
		w.pinned = slices.Collect(maps.Keys(w.seen))
	}
	pinned := append(slices.Clip(w.pinned), tree)
	var entries strings.Builder
	for _, tree := range pinned {
		fmt.Fprintf(&entries, "040000 tree %s\t%[1]s\n", tree)
	}
	all, err := w.repo.git().input(entries.String()).text(ctx, "mktree")
	if err == nil {
		_, err = w.repo.Git(ctx, "update-ref", w.refs+"trees", all)
	}
	if err != nil {
		return err
	}
	// A long list is folded into the next, so that a pin's cost does not grow with the run.
	const long = 64
	if w.seen[tree], w.pinned = true, pinned; len(pinned) >= long {
		w.pinned = []Tree{Tree(all)}
	}
	return nil
}
