// Package phase is the flow that takes one phase of a project through nine
// agents: researcher, architect, planner, designer, builder, tester, quality,
// validator and orchestrator.
//
// Each handoff is kept as a file on the phase's branch, under docs/log, so
// another clone can go on with the phase ([Flow]) or check it ([Replay]). What
// the phase learns goes into docs/kb/knowledge.yaml, from which the next starts.
//
// Give Flow and a [Request] to [orchestrator.Drive]. Most other types are the agents'
// handoffs, which [handoff.Load] reads from a phase's [Phase.Folder].
package phase

import (
	"context"
	"reflect"
	"slices"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/flows"
)

// Flow returns the flow. It stops once, for the approval of its plan, and ends
// with a pull request that is ready for review.
func Flow() agent.Agent[Request, flows.Built] {
	flow := agent.Func("phase", func(ctx context.Context, t agent.Task[Request]) (flows.Built, error) {
		return fromLog(ctx, t, chain)
	})
	return orchestrator.Needing(flows.Escalating(flow), orchestrator.Needs{Checks: true})
}

// chain runs the nine agents, or those whose handoffs the log lacks.
func chain(ctx context.Context, t agent.Task[Request], l log) (built flows.Built, err error) {
	ws, had := t.Workspace, l.Had
	d := Dossier{Phase: l.Phase, Knowledge: l.Knowledge}
	if d.Baseline, err = flows.Baseline(ctx, ws); err != nil {
		return built, err
	}

	research := gate.Refine("research", recall(stock[Research](researcher), had.Research), flows.Rounds, answered())
	if d.Research, err = agent.Call(ctx, research, agent.For(t, d)); err != nil {
		return built, err
	}
	if d.Architecture, err = agent.Call(ctx, recall(stock[Architecture](architect), had.Architecture), agent.For(t, d)); err != nil {
		return built, err
	}

	planning := gate.Refine("plan", recall(stock[flows.Plan](planner), had.Plan), flows.Rounds, leavesRecords(), approve(t.Input.Approved, l.Unmerged))
	if d.Plan, err = agent.Call(ctx, planning, agent.For(t, d)); err != nil {
		return built, err
	}
	if had.Plan == nil || !reflect.DeepEqual(d.Plan, *had.Plan) {
		had = handoffs{} // what followed was for another plan
	}
	if err := l.checkpoint(ctx); err != nil {
		return built, err
	}

	designing := gate.Refine("design", recall(stock[Design](designer), had.Design), flows.Rounds, coversPlan(), mapsEvents())
	design, err := agent.Call(ctx, designing, agent.For(t, d))
	if err != nil {
		return built, err
	}
	if err := l.checkpoint(ctx); err != nil {
		return built, err
	}

	if ctx, d.Baseline, err = flows.WithCI(ctx, ws, d.Baseline); err != nil {
		return built, err
	}
	build := gate.Refine("build", recall(buildThenTest(), had.Built), flows.Rounds, slices.Concat(
		[]judge{l.unedited(), flows.Sync[flows.Job, flows.Built](func(flows.Job) string { return d.Phase.Branch() })},
		flows.Checks(),
		[]judge{qualityThenValidator(), goNoGo(), l.publish(), flows.CI[flows.Job, flows.Built]()},
	)...)
	if built, err = agent.Call(ctx, build, agent.For(t, d.job(design))); err != nil {
		return built, err
	}
	return built, flows.MarkReady(ctx, built.Pull)
}
