package flows

import (
	"context"
	"strings"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/gate/check"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

const publishGate = "publish"

// BranchOf returns the name of an item's branch, as in "feature/7-trim-slugs".
func BranchOf(item tracker.Item) string {
	id, title := workspace.Slug(item.ID), workspace.Slug(item.Title)
	if strings.HasPrefix(id+"-", title+"-") { // a file that is named after its title
		title = ""
	}
	return "feature/" + strings.Trim(id+"-"+title, "-")
}

// A Proposal is the text of a commit and of its pull request.
type Proposal struct {
	// Branch is the name to give [orchestrator.Commit].
	Branch string
	Title  string
	// Subject is the commit's title, if that is not Title.
	Subject string
	// Summary is the body of the commit's message, and Body that of the pull request.
	Summary, Body string
	// Item is the address of the work item, if it has one.
	Item     string
	Evidence []check.Evidence
	// Tree is what to commit, if not the tree that the gates saw. It is for adding
	// the engine's own records.
	Tree workspace.Tree
}

// Published is the data of the verdict of [Propose].
type Published struct {
	Head orchestrator.Head `json:"head"`
	Pull tracker.Pull      `json:"pull"`
	// Wanted is the branch's name as it was asked for.
	Wanted string `json:"wanted"`
}

// PublishedIn returns what [Propose] published, from the verdicts that follow it.
func PublishedIn(verdicts []gate.Verdict) (Published, error) {
	return gate.Data[Published](verdicts, publishGate)
}

// maxPushes bounds how often a push is tried after people's commits came in its way.
const maxPushes = 3

// Propose returns the gate that commits exactly the tree that the gates before
// it passed, and opens or updates its draft pull request.
func Propose[In, Out handoff.Handoff](write func(context.Context, gate.Work[In, Out]) (Proposal, error)) gate.Gate[In, Out] {
	return gate.Func(publishGate, func(ctx context.Context, w gate.Work[In, Out]) (gate.Verdict, error) {
		p, err := write(ctx, w)
		if err != nil {
			return gate.Verdict{}, err
		}
		if p.Tree == "" {
			p.Tree = w.Tree
		}
		for n := 1; ; n++ {
			published, failure := openDraft(ctx, p)
			if failure == nil {
				if err := orchestrator.Report(ctx, orchestrator.Result{Pull: published.Pull, Evidence: p.Evidence}); err != nil {
					return gate.Verdict{}, err
				}
				return gate.WithData(gate.Decide(published.Head.Branch), published)
			}
			if journal.Waits(failure) != nil || n == maxPushes || ends(failure) {
				return gate.Verdict{}, failure
			}
			// Someone may have pushed since the branch was last looked at.
			arrivals, err := journal.Do(ctx, "arrivals", func(ctx context.Context) (orchestrator.Arrivals, error) {
				a, err := orchestrator.Arrived(ctx, p.Branch)
				if err != nil || len(a.Commits) == 0 {
					return a, failure
				}
				return sound(ctx, w.Workspace, a)
			})
			if err != nil {
				return gate.Verdict{}, err
			}
			if v, changed, err := absorb(ctx, w, p.Branch, arrivals); changed || err != nil {
				return v, err
			}
		}
	})
}

// Publish is [Propose] for a job, with a describer's words and the engine's evidence.
func Publish(describer agent.Agent[Delivery, Description]) gate.Gate[Job, Built] {
	return Propose(func(ctx context.Context, w gate.Work[Job, Built]) (Proposal, error) {
		return ProposalOf(ctx, describer, w)
	})
}

// ProposalOf returns what [Publish] proposes, for a flow that adds to it.
func ProposalOf(ctx context.Context, describer agent.Agent[Delivery, Description], w gate.Work[Job, Built]) (p Proposal, err error) {
	run, err := orchestrator.Current(ctx)
	if err != nil {
		return p, err
	}
	report, err := check.ReportOf(w.Passed)
	if err != nil {
		return p, err
	}
	// The item has the criteria and the diff the files, so the plan's summary is enough.
	account := "## Plan\n\n" + plain.Prose(w.Input.Plan.Summary) + "\n\n" + w.Output.Markdown()
	delivery, err := DeliveryOf(ctx, w.Workspace, w.Tree, w.Input.Item, account)
	if err != nil {
		return p, err
	}
	d, err := agent.Call(ctx, describer, agent.Task[Delivery]{Input: delivery, Workspace: w.Workspace})
	private := w.Input.Private
	return Proposal{
		Branch: BranchOf(w.Input.Item), Item: w.Input.Item.URL, Evidence: report.Evidence,
		Title: private.Redact(d.Title), Summary: private.Redact(d.Summary), Body: private.Redact(pullBody(d, w, report, run.ID)),
	}, err
}

// DeliveryOf returns what a describer needs to know of the change that a tree holds.
func DeliveryOf(ctx context.Context, ws *workspace.Workspace, tree workspace.Tree, item tracker.Item, account string) (Delivery, error) {
	diff, err := gate.RenderDiff(ctx, ws.Repo(), ws.BaseTree(), tree, 1)
	if err != nil {
		return Delivery{}, err
	}
	subjects, err := ws.Repo().Git(ctx, "log", "-8", "--no-merges", "--no-show-signature", "--format=%s", ws.Base(), "--")
	return Delivery{Item: item, Account: account, Diff: diff, Subjects: strings.Split(plain.Printable(subjects), "\n")}, err
}
