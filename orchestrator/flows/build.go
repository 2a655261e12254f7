package flows

import (
	"context"
	"fmt"
	"slices"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/gate/check"
	"github.com/lockflight/lockflight/gate/driftgate"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/plain"
)

// TestWriter returns the stock agent that writes a job's tests.
func TestWriter() agent.Agent[Job, Tests] {
	return agent.New(Definition("test-writer"), &agent.Options[Job, Tests]{Check: coversCriteria})
}

// coversCriteria catches in the same conversation what red would send back.
func coversCriteria(j Job, t Tests) error {
	var faults handoff.Faults
	for i, test := range t.Tests {
		if !slices.ContainsFunc(j.Plan.Criteria, func(c Criterion) bool { return c.ID == test.Criterion }) {
			faults.Addf(fmt.Sprintf("tests[%d].criterion", i), "the plan has no criterion %q", test.Criterion)
		}
	}
	for _, c := range j.Plan.Criteria {
		if c.Proof != check.Manual && !slices.ContainsFunc(t.Tests, func(test check.Test) bool { return test.Criterion == c.ID }) {
			faults.Addf("tests", "%s has no test", c.ID)
		}
	}
	return faults.Err()
}

// Coder returns the stock agent that makes a job's tests pass.
func Coder() agent.Agent[Job, Change] { return agent.New[Job, Change](Definition("coder"), nil) }

// WriteTests returns the stage in which a writer, held to test files, works
// until the engine has seen each named test fail.
func WriteTests(writer agent.Agent[Job, Tests], added ...gate.Gate[Job, Tests]) agent.Agent[Job, Tests] {
	writer = agent.Writing(writer, Job.TestPolicy)
	red := check.Red(func(j Job, t Tests) check.Proof { return j.Proof(t.Tests) })
	return gate.Refine("tests", writer, Rounds, joined([]gate.Gate[Job, Tests]{check.Install[Job, Tests](), red}, added)...)
}

// Implement returns the agent for one round of building. The first round has the
// tests written, and every round runs the coder, which cannot change them. A
// test that it disputes, or a criterion that it draws from a person's request,
// goes through the test stage again, and then the coder has another turn.
func Implement(tests agent.Agent[Job, Tests], coder agent.Agent[Job, Change]) agent.Agent[Job, Built] {
	return agent.Func("implement", func(ctx context.Context, t agent.Task[Job]) (b Built, err error) {
		stale, err := driftgate.Mendable(ctx, t.Workspace, t.Feedback)
		if err != nil {
			return b, err
		}
		coder := agent.Writing(coder, func(j Job) workspace.Policy {
			policy := j.CodePolicy()
			policy.Lines = stale
			return policy
		})
		writeTests := func(feedback handoff.Findings) error {
			job := t.Input.With(b)
			if !slices.ContainsFunc(job.Plan.Criteria, func(c Criterion) bool { return c.Proof != check.Manual }) && feedback == nil {
				return nil
			}
			written, err := agent.Call(ctx, tests, agent.Task[Job]{Input: job, Workspace: t.Workspace, Feedback: feedback, Replies: t.Replies})
			b.Tests = written.Tests
			return err
		}
		code := func(remarks string) (Change, error) {
			if b.Summary != "" {
				remarks = "# Where you left off\n\nYour earlier work is in the files. You said of it:\n\n" + plain.Prose(b.Summary) + "\n\n" + remarks
			}
			change, err := agent.Call(ctx, coder, agent.Task[Job]{Input: t.Input.With(b), Workspace: t.Workspace, Feedback: t.Feedback, Replies: t.Replies, Remarks: remarks})
			b.Summary = change.Summary
			return change, err
		}

		if t.Previous == nil {
			err = writeTests(nil)
		} else {
			b, err = handoff.Decode[Built](t.Previous)
		}
		if err != nil {
			return b, err
		}
		change, err := code("")
		if err != nil {
			return b, err
		}
		forWriter := b.take(change, t.Input.Plan, len(t.Replies))
		if forWriter == nil {
			return b, nil
		}
		if err := writeTests(forWriter); err != nil {
			return b, err
		}
		_, err = code("The tests have been back to their writer, and now stand as they are. Read them again and make them pass.")
		return b, err
	})
}

// take adds what a coder raised to b, and returns it as findings for the test writer.
func (b *Built) take(change Change, plan Plan, replies int) handoff.Findings {
	var findings handoff.Findings
	for _, d := range change.Disputes {
		b.Disputes = append(b.Disputes, d)
		findings = append(findings, handoff.Blockf("The coder disputes %s Mend or add the test if the coder is right by the plan. Otherwise leave it as it is.", d.line()))
	}
	if replies > b.Heard {
		for _, c := range change.Criteria {
			added := Criterion{ID: criterionID(len(plan.Criteria) + len(b.Added)), Text: c.Text, Scenario: c.Scenario, Proof: check.ByTest}
			b.Added = append(b.Added, added)
			findings = append(findings, handoff.Blockf("%s is new, at a person's request, and needs a test.", added.ID))
		}
	}
	b.Heard = replies
	return findings
}

// Checks returns the gates that need no model, cheapest first: something
// changed, dependencies, green, lint and hooks, drift, and the tests' strength.
func Checks() []gate.Gate[Job, Built] {
	proofOf := func(j Job, b Built) check.Proof { return j.With(b).Proof(b.Tests) }
	changed := gate.Func("changed", func(_ context.Context, w gate.Work[Job, Built]) (gate.Verdict, error) {
		if w.Tree == w.Workspace.BaseTree() {
			return gate.Decide("Nothing has changed.", handoff.Blockf("No file differs from the base. Make the change that the plan describes.")), nil
		}
		return gate.Decide(""), nil
	})
	return []gate.Gate[Job, Built]{changed, check.Install[Job, Built](), check.Green(proofOf), check.Lint[Job, Built](), driftgate.New[Job, Built](), check.Strength(proofOf)}
}

const codePanel = "review"

// CodePanel returns the eight stock reviewers of a change, with any others.
// They judge the files, so any flow's handoffs will do.
func CodePanel[In, Out handoff.Handoff](added ...gate.Gate[In, Out]) gate.Gate[In, Out] {
	stock := reviewers[In, Out]("review-correctness", "review-architecture", "review-performance", "review-errors",
		"review-integration", "review-security", "review-quality", "review-devils-advocate")
	return gate.Panel(codePanel, joined(stock, added), &gate.PanelOptions{Demotable: []string{"review-devils-advocate"}})
}

// soleReviewer stands in for the whole panel.
func soleReviewer() gate.Gate[Job, Built] {
	d := Definition("review-correctness")
	d.Brief = withShared(d.Brief, "sole")
	return gate.Reviewer[Job, Built, gate.Review](d)
}
