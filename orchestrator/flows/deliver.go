package flows

import (
	"context"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// Rounds is how often a stage's work goes back before a person is asked.
const Rounds = 5

// A Request is the input of [Deliver].
type Request struct {
	Item tracker.Item `json:"item"`
	// Quick is for small changes: no plan panel and one reviewer, but the same proof.
	Quick bool `json:"quick,omitempty"`
	// Auto approves in advance a plan that the panel passed. It is not consent
	// to an outward write.
	Auto bool `json:"auto,omitempty"`
}

// Kind implements [handoff.Handoff].
func (Request) Kind() string { return "request" }

// WorkItem returns the item that the run is named after.
func (r Request) WorkItem() tracker.Item { return r.Item }

// Deliver returns the flow that takes a work item to a merged pull request:
// analysis, a plan that a panel and a person approve, tests seen to fail, code
// that makes them pass, a panel's review, CI, a preview, people's fix requests,
// and after their merge a release note and documentation.
func Deliver(opts *DeliverOptions) agent.Agent[Request, Built] {
	o := opts.withDefaults()
	flow := agent.Func("deliver", func(ctx context.Context, t agent.Task[Request]) (Built, error) {
		item, ws := t.Input.Item, t.Workspace
		baseline, err := Baseline(ctx, ws)
		if err != nil {
			return Built{}, err
		}
		linked, err := ReadLinks(ctx, item)
		if err != nil {
			return Built{}, err
		}
		analysis, err := agent.Call(ctx, Analyse(o.Analyzer), agent.For(t, linked))
		if err != nil {
			return Built{}, err
		}
		private := PrivateIn(linked)
		if analysis.Summary = private.Redact(analysis.Summary); analysis.Verdict == Reject {
			return Built{}, &orchestrator.Rejection{Reason: analysis.Summary}
		}

		planning := gate.Refine("plan", o.Planner, Rounds, append(o.planGates(t.Input.Quick), ApprovePlan(t.Input.Auto))...)
		plan, err := agent.Call(ctx, planning, agent.For(t, Assignment{Item: item, Analysis: analysis, Baseline: baseline}))
		if err != nil {
			return Built{}, err
		}

		if ctx, baseline, err = WithCI(ctx, ws, baseline); err != nil {
			return Built{}, err
		}
		implement := Implement(WriteTests(o.TestWriter, o.TestGates...), o.Coder)
		build := gate.Refine("build", implement, Rounds, o.codeGates(t.Input.Quick)...)
		built, err := agent.Call(ctx, build, agent.For(t, Job{Item: item, Plan: plan, Baseline: baseline, Private: private}))
		if err != nil || built.Pull.State != tracker.Merged {
			return built, err
		}

		if err := orchestrator.Unwind(ctx, ws); err != nil {
			return built, err
		}
		delivery, err := journal.Do(ctx, "delivery", func(ctx context.Context) (Delivery, error) {
			tree, err := ws.Tree(ctx)
			if err != nil {
				return Delivery{}, err
			}
			return DeliveryOf(ctx, ws, tree, item, plan.Markdown()+"\n"+built.Markdown())
		})
		if err == nil {
			_, err = agent.Call(ctx, Document(o.Documenter, o.DocsWriter, built.Pull, private), agent.For(t, delivery))
		}
		return built, err
	})
	return orchestrator.Needing(flow, orchestrator.Needs{Checks: true, Additions: opts.additions()})
}
