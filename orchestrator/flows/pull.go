package flows

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// openDraft commits a proposal's tree, and gives the commit to [OpenPull].
func openDraft(ctx context.Context, p Proposal) (Published, error) {
	run, err := orchestrator.Current(ctx)
	if err != nil {
		return Published{}, err
	}
	title := plain.Defuse(plain.Line(p.Title))
	head, err := orchestrator.Commit(ctx, p.Tree, p.Branch, cmp.Or(plain.Line(p.Subject), title)+"\n\n"+p.Summary)
	if err != nil {
		return Published{}, err
	}
	pull, err := OpenPull(ctx, head, tracker.Pull{Base: run.Base.Branch, Title: title, Body: p.Body, Item: p.Item, Draft: true})
	return Published{head, pull, p.Branch}, err
}

// OpenPull pushes a commit of [orchestrator.Commit], and opens a pull request from
// its branch or updates the one that is open. With the local tracker, or in a dry
// run, the text goes to a file instead. As a gate, that is [Propose].
func OpenPull(ctx context.Context, head orchestrator.Head, want tracker.Pull) (tracker.Pull, error) {
	run, err := orchestrator.Current(ctx)
	if err != nil {
		return want, err
	}
	if want.Branch = head.Branch; run.Tracker.Remote != "" {
		if _, err := journal.Do(ctx, "still-open", func(ctx context.Context) (bool, error) { return true, stillOpen(ctx, run, head) }); err != nil {
			return want, err
		}
		if err := Push(ctx, head); err != nil {
			return want, err
		}
		kind := "pull request"
		if want.Draft {
			kind = "draft " + kind
		}
		open := orchestrator.Outward{Action: orchestrator.OpenPull, What: "open or update a " + kind + " against " + want.Base, Detail: "# " + want.Title + "\n\n" + want.Body}
		opened, err := orchestrator.Write(ctx, open, func(ctx context.Context, _ string) (tracker.Pull, error) {
			// The first look may be long past, and a second pull request must not follow one that ended.
			if err := stillOpen(ctx, run, head); err != nil {
				return want, err
			}
			return put(ctx, run.Tracker.Pulls, head, want)
		})
		if err != nil || opened.ID != "" {
			return opened, err
		}
	}
	return journal.Do(ctx, "pull-request-file", func(ctx context.Context) (tracker.Pull, error) { return put(ctx, run.Local.Pulls, head, want) })
}

// Push pushes a commit to its branch on the remote. It never forces.
func Push(ctx context.Context, head orchestrator.Head) error {
	run, err := orchestrator.Current(ctx)
	if err != nil {
		return err
	}
	remote := run.Tracker.Remote
	push := orchestrator.Outward{Action: orchestrator.Push, What: fmt.Sprintf("push %s (%.12s) to %s", head.Branch, head.Commit, remote)}
	_, err = orchestrator.Write(ctx, push, func(ctx context.Context, _ string) (string, error) {
		return run.Repo.Git(ctx, "push", "--quiet", "--no-follow-tags", "--", remote, head.Commit+":refs/heads/"+head.Branch)
	})
	return err
}

// stillOpen ends a run whose pull request was closed or merged while it worked.
func stillOpen(ctx context.Context, run orchestrator.Info, head orchestrator.Head) error {
	last, err := orchestrator.Reported(ctx)
	if err != nil || !last.Pull.Hosted() || last.Pull.Branch != head.Branch {
		return err
	}
	pull, err := run.Tracker.Pulls.Pull(ctx, last.Pull.ID)
	switch {
	case err != nil:
		return err
	case pull.State == tracker.Closed:
		return closed(pull)
	case pull.State == tracker.Merged:
		return &orchestrator.Rejection{Reason: fmt.Sprintf("%s was merged before its next change was ready. That change is on the local branch %s.", pull.URL, head.Branch)}
	}
	return nil
}

func closed(pull tracker.Pull) error {
	return &orchestrator.Cancellation{Reason: pull.URL + " was closed without being merged."}
}

// ends reports whether an error is the end of the run, and no failure.
func ends(err error) bool {
	_, rejected := errors.AsType[*orchestrator.Rejection](err)
	return rejected || errors.Is(err, orchestrator.ErrCancelled)
}

// put opens the pull request, or updates the branch's. The branch is its marker.
func put(ctx context.Context, pulls tracker.Pulls, head orchestrator.Head, want tracker.Pull) (tracker.Pull, error) {
	found, err := pulls.FindPull(ctx, want.Branch)
	ended := found.State == tracker.Closed || found.State == tracker.Merged
	switch {
	case errors.Is(err, tracker.ErrNotFound), ended && found.Head != head.Commit: // an earlier branch had the name
		found, err = pulls.OpenPull(ctx, want)
	case err == nil && !ended:
		found.Title, found.Body = want.Title, want.Body
		err = pulls.UpdatePull(ctx, found)
	}
	found.Body = want.Body // the service may have cut it
	return found, err
}

// MarkReady takes a pull request out of draft.
func MarkReady(ctx context.Context, pull tracker.Pull) error {
	return editPull(ctx, pull, orchestrator.Outward{Action: orchestrator.MarkReady, What: "mark " + pull.URL + " ready for review"},
		func(p *tracker.Pull) { p.Draft = false })
}

// editPull changes a pull request as it is now, since people may have edited it.
func editPull(ctx context.Context, pull tracker.Pull, o orchestrator.Outward, edit func(*tracker.Pull)) error {
	run, err := orchestrator.Current(ctx)
	if err != nil {
		return err
	}
	update := func(ctx context.Context, pulls tracker.Pulls) (bool, error) {
		was, err := pulls.Pull(ctx, pull.ID)
		now := was
		if edit(&now); err != nil || now == was || was.State != tracker.Open {
			return false, err
		}
		return true, pulls.UpdatePull(ctx, now)
	}
	if run.Tracker.Remote == "" {
		_, err = journal.Do(ctx, o.Action, func(ctx context.Context) (bool, error) { return update(ctx, run.Local.Pulls) })
		return err
	}
	_, err = orchestrator.Write(ctx, o, func(ctx context.Context, _ string) (bool, error) { return update(ctx, run.Tracker.Pulls) })
	return err
}
