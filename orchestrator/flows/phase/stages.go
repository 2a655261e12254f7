package phase

import (
	"context"
	"fmt"
	"slices"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/gate/check"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/flows"
)

// The nine agents. Each one's file in the log has its name.
const (
	researcher = "researcher"
	architect  = "architect"
	planner    = "planner"
	designer   = "designer"
	builder    = "builder"
	tester     = "tester"
	quality    = "quality"
	validator  = "validator"
	decider    = "orchestrator"
)

type (
	judge      = gate.Gate[flows.Job, flows.Built]
	work       = gate.Work[flows.Job, flows.Built]
	submission = gate.Submission[flows.Job, flows.Built]
)

func stock[Out handoff.Handoff](name string) agent.Agent[Dossier, Out] {
	return agent.New[Dossier, Out](flows.Definition(name), nil)
}

// recalled ends the name of an agent whose first handoff comes from the log.
const recalled = "-from-log"

// recall returns an agent whose first try is the logged handoff, if there is one.
func recall[In, Out handoff.Handoff](a agent.Agent[In, Out], logged *Out) agent.Agent[In, Out] {
	if logged == nil {
		return a
	}
	return agent.Func(a.Name()+recalled, func(ctx context.Context, t agent.Task[In]) (Out, error) {
		if t.Previous == nil {
			return *logged, nil
		}
		return agent.Call(ctx, a, t)
	})
}

// answered returns the gate that puts the researcher's questions to a person.
func answered() gate.Gate[Dossier, Research] {
	return gate.Func("questions", func(ctx context.Context, w gate.Work[Dossier, Research]) (gate.Verdict, error) {
		if len(w.Output.Questions) == 0 {
			return gate.Decide(""), nil
		}
		return gate.Ask(ctx, journal.Question{
			For: journal.ForEscalation, Subject: researcher, Text: w.Output.Markdown() + "\nReply with the answers, or approve to go on without them.\n",
		})
	})
}

// leavesRecords returns the gate that sends back a plan to change the engine's files.
func leavesRecords() gate.Gate[Dossier, flows.Plan] {
	return gate.Func("files", func(_ context.Context, w gate.Work[Dossier, flows.Plan]) (gate.Verdict, error) {
		policy := workspace.Allow("**").Without(records...)
		var findings handoff.Findings
		for _, path := range w.Output.Paths() {
			if err := policy.Allow(workspace.Change{Path: path}); err != nil {
				findings = append(findings, handoff.Blockf("Leave %s out of the plan: %v.", path, err))
			}
		}
		return gate.Decide("", findings...), nil
	})
}

// approve returns the one stop, at which a person approves the plan and the
// phase's outward writes.
func approve(inAdvance bool, unmerged []string) gate.Gate[Dossier, flows.Plan] {
	return gate.Func("approve-plan", func(ctx context.Context, w gate.Work[Dossier, flows.Plan]) (gate.Verdict, error) {
		cautions := w.Output.Cautions()
		if inAdvance && cautions == nil {
			return gate.Decide("Approved in advance."), nil
		}
		run, err := orchestrator.Current(ctx)
		if err != nil {
			return gate.Verdict{}, err
		}
		for _, branch := range unmerged {
			cautions = append(cautions, fmt.Sprintf("%s is not merged into %s, so this phase starts without its code and its knowledge.", plain.Code(branch), plain.Code(run.Base.Branch)))
		}
		var p plain.Page
		p.Section("## Objective", plain.Prose(w.Input.Phase.Objective))
		p.Add(w.Input.Architecture.Markdown())
		p.Add(w.Output.Markdown())
		p.Section("### Read with care", plain.Bullets(cautions, plain.Line))
		q, branch := journal.Question{For: journal.ForApproval, Subject: "plan"}, plain.Code(w.Input.Phase.Branch())
		if run.Tracker.Remote == "" {
			p.Add("Approving starts the work on the local branch " + branch + ". Nothing is pushed.")
		} else {
			q.Allows = []string{orchestrator.Push, orchestrator.OpenPull, orchestrator.MarkReady}
			p.Add("Approving starts the work. It allows pushing " + branch + ", and a pull request against " + plain.Code(run.Base.Branch) + " that is marked ready once CI agrees.")
		}
		if run.Tracker.ItemForum != nil {
			q.Allows = append(q.Allows, orchestrator.CreateItem)
			p.Add("It also allows an issue for each escalation.")
		}
		q.Text = p.String()
		return gate.Ask(ctx, q)
	})
}

// coversPlan returns the gate that requires a unit for each criterion with a new test.
func coversPlan() gate.Gate[Dossier, Design] {
	return gate.Func("coverage", func(_ context.Context, w gate.Work[Dossier, Design]) (gate.Verdict, error) {
		var findings handoff.Findings
		criteria := w.Input.Plan.Criteria
		for _, u := range w.Output.Units {
			for _, id := range u.Criteria {
				if !slices.ContainsFunc(criteria, func(c flows.Criterion) bool { return c.ID == id }) {
					findings = append(findings, handoff.Blockf("The unit %s cites %s, which is not a criterion of the plan.", plain.Code(u.Path), plain.Code(id)))
				}
			}
		}
		for _, c := range criteria {
			if c.Proof == check.ByTest && !slices.ContainsFunc(w.Output.Units, func(u Unit) bool { return slices.Contains(u.Criteria, c.ID) }) {
				findings = append(findings, handoff.Blockf("No unit serves %s. Design the part that meets it.", c.ID))
			}
		}
		return gate.Decide("", findings...), nil
	})
}

// buildThenTest returns the agent for one round of building. In the first, the
// tester follows the builder. Later ones are the builder's, who may dispute a test.
func buildThenTest() agent.Agent[flows.Job, flows.Built] {
	build := agent.Writing(agent.New[flows.Job, flows.Change](flows.Definition(builder), nil), flows.Job.CodePolicy)
	test := flows.WriteTests(agent.New[flows.Job, flows.Tests](flows.Definition(tester), nil))
	mend := flows.Implement(test, build)
	return agent.Func("work", func(ctx context.Context, t agent.Task[flows.Job]) (flows.Built, error) {
		if t.Previous != nil {
			return agent.Call(ctx, mend, t)
		}
		change, err := agent.Call(ctx, build, t)
		if err != nil {
			return flows.Built{}, err
		}
		t.Remarks = "# What the builder says\n\n" + plain.Prose(change.Summary) + "\n\n" + plain.Bullets(change.Disputes, func(d flows.Dispute) string {
			return "It disputes " + plain.Code(d.Test) + ": " + plain.Inline(d.Why)
		})
		tests, err := agent.Call(ctx, test, t)
		return flows.Built{Summary: change.Summary, Tests: tests.Tests, Disputes: change.Disputes}, err
	})
}

// qualityThenValidator lets quality mend tests as well as code. Whatever it
// changes is proved again.
func qualityThenValidator() judge {
	mender := agent.Writing(agent.New(flows.Definition(quality), &agent.Options[submission, gate.Quality]{ToolsFor: submission.Tools}), func(s submission) workspace.Policy {
		job := s.Input.With(s.Output)
		code, tests := job.CodePolicy(), job.TestPolicy()
		return workspace.Policy{
			Summary: "You may change the code, the tests that this work added, and the tests that the plan names.", Named: code.Named,
			Allow: func(c workspace.Change) error {
				if code.Allow(c) == nil {
					return nil
				}
				return tests.Allow(c)
			},
		}
	})
	return gate.QualityThenValidator(mender, gate.Reviewer[flows.Job, flows.Built, gate.Validation](flows.Definition(validator)),
		"coding standards", "dead code", "security", "test integrity")
}

func goNoGo() judge {
	return gate.Reviewer[flows.Job, flows.Built, Decision](flows.Definition(decider))
}
