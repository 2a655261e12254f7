package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/flows"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// An Opening is the input of [Open].
type Opening struct {
	Change Change `json:"change"`
	Draft  bool   `json:"draft,omitempty"`
}

// Kind implements [handoff.Handoff].
func (Opening) Kind() string { return "opening" }

// WorkItem names the run after the branch and its commit.
func (o Opening) WorkItem() tracker.Item { return o.Change.item(o.Draft) }

// Open returns the flow that describes a local branch, shows a person the text,
// and on their yes pushes the branch as it is and opens its pull request. One that
// is already open gets the new text. A reply goes to the describer.
func Open() agent.Agent[Opening, flows.Description] {
	return agent.Func("pr", func(ctx context.Context, t agent.Task[Opening]) (none flows.Description, _ error) {
		ws := t.Workspace
		seen, err := visit(ctx, ws, t.Input.Change)
		if err != nil {
			return none, err
		}
		about, err := journal.Do(ctx, "surroundings", func(ctx context.Context) (surroundings, error) { return survey(ctx, ws, seen) })
		if err != nil {
			return none, err
		}
		pullOf := func(d flows.Description) tracker.Pull {
			return tracker.Pull{Base: seen.Pull.Base, Title: plain.Defuse(plain.Line(d.Title)), Body: about.body(d, seen), Item: about.Delivery.Item.URL, Draft: t.Input.Draft}
		}
		approve := gate.Func("approve-description", func(ctx context.Context, w gate.Work[flows.Delivery, flows.Description]) (gate.Verdict, error) {
			allows := []string{orchestrator.Push, orchestrator.OpenPull}
			if orchestrator.Unasked(ctx, allows...) {
				return gate.Decide("No approval is needed."), nil
			}
			pull := pullOf(w.Output)
			return gate.Ask(ctx, journal.Question{
				For: journal.ForApproval, Subject: "description", Allows: allows,
				Text: "# " + plain.Inline(pull.Title) + "\n\n" + pull.Body + "\n" + about.Consequence + "\n",
			})
		})
		d, err := agent.Call(ctx, gate.Refine("describe", flows.Describer(), flows.Rounds, approve), agent.For(t, about.Delivery))
		if err != nil {
			return none, err
		}
		pull, err := flows.OpenPull(ctx, orchestrator.Head{Branch: seen.Pull.Branch, Commit: seen.Pull.Head}, pullOf(d))
		if err != nil {
			return none, err
		}
		return d, orchestrator.Report(ctx, orchestrator.Result{Pull: pull})
	})
}

// surroundings is what is known of a branch besides its commits.
type surroundings struct {
	Delivery flows.Delivery     `json:"delivery"`
	Files    []workspace.Change `json:"files"`
	// Consequence says what approving does.
	Consequence string `json:"consequence"`
}

// itemInBranch matches the id in a name such as feature/7-trim-slugs.
var itemInBranch = lazy.MustCompile(`^[a-z]+/(\d+)(?:-|$)`)

func survey(ctx context.Context, ws *workspace.Workspace, seen sight) (s surroundings, err error) {
	run, err := orchestrator.Current(ctx)
	if err != nil {
		return s, err
	}
	branch, remote := seen.Pull.Branch, run.Tracker.Remote
	item := tracker.Item{ID: cmp.Or(workspace.Slug(branch), "branch"), Title: branch, Body: "The branch names no work item."}
	if m := itemInBranch.FindStringSubmatch(branch); m != nil && remote != "" {
		if found, err := run.Tracker.Items.Item(ctx, m[1]); err == nil { // the number may be something else
			item = found
		}
	}
	s.Consequence = "Approving writes this to a file. Nothing is pushed."
	if remote != "" {
		s.Consequence = fmt.Sprintf("Approving pushes %s (%.12s) to %s, and ", plain.Code(branch), seen.Pull.Head, plain.Code(remote))
		switch open, err := run.Tracker.Pulls.FindPull(ctx, branch); {
		case err == nil && open.State == tracker.Open:
			s.Consequence += "**replaces the title and description** of " + plain.Code(open.URL) + "."
		case err == nil || errors.Is(err, tracker.ErrNotFound):
			s.Consequence += "opens this pull request against " + plain.Code(seen.Pull.Base) + "."
		default:
			return s, err
		}
	}
	if s.Files, err = run.Repo.Changes(ctx, ws.BaseTree(), seen.Tree); err != nil {
		return s, err
	}
	s.Delivery, err = flows.DeliveryOf(ctx, ws, seen.Tree, item, seen.account().Text)
	return s, err
}

const maxFiles = 30

func (s surroundings) body(d flows.Description, seen sight) string {
	var p plain.Page
	p.Section("## Summary", plain.Prose(d.Summary))
	p.Section("## Commits", plain.Bullets(seen.Commits, plain.Code))
	files := plain.Bullets(s.Files[:min(len(s.Files), maxFiles)], func(c workspace.Change) string { return plain.Code(c.Path) + ", " + string(c.Op) })
	if more := len(s.Files) - maxFiles; more > 0 {
		files += fmt.Sprintf("- and %d more\n", more)
	}
	p.Section("## Files", files)
	item := ""
	if url := s.Delivery.Item.URL; url != "" {
		item = "Work item: <" + url + ">. "
	}
	p.Add("---\n" + item + "A model wrote the summary from the diff. lockflight ran no tests.")
	return p.String()
}
