package story

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/tool"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/flows"
)

// A Plan is a [flows.Plan] with the story's scope and the decisions behind it.
type Plan struct {
	flows.Plan
	Scope     Scope    `json:"scope" jsonschema:"enum=backend,enum=frontend,enum=full-stack" jsonschema_description:"The item's tag if it has one. Otherwise the side that the item and your files are on."`
	Decisions []string `json:"decisions,omitempty" jsonschema_description:"Each choice that a colleague might question, with its reason."`
}

// Kind implements [handoff.Handoff].
func (Plan) Kind() string { return "story-plan" }

// Markdown returns the plan as a person approves it.
func (p Plan) Markdown() string {
	var out plain.Page
	out.Add(p.Plan.Markdown())
	out.Section("### Decisions", plain.Bullets(p.Decisions, plain.Inline))
	out.Add("Scope: **" + plain.Inline(string(p.Scope)) + "**.")
	return out.String()
}

func (p Plan) has(criterion string) bool {
	return slices.ContainsFunc(p.Criteria, func(c flows.Criterion) bool { return c.ID == criterion })
}

func checkPlan(s Story, p Plan) error {
	var faults handoff.Faults
	if tagged := TaggedScope(s.Item); tagged != "" && p.Scope != tagged {
		faults.Addf("scope", "the item is tagged %s", tagged)
	}
	if refined := s.Requirements.Refined; refined != nil && len(p.Criteria) < len(refined.Criteria) {
		faults.Addf("criteria", "there are %d refined criteria; cover each, under its own id", len(refined.Criteria))
	}
	return faults.Err()
}

func pictures(s Story) []tool.Tool { return flows.PictureTools(s.Item) }

// planning returns the stage that settles the plan. With reuse it starts from the
// one that was saved, which QE takes unasked unless it grants something.
func planning(r Request, reuse bool) agent.Agent[Story, Plan] {
	planner := agent.New(flows.Definition("plan"), &agent.Options[Story, Plan]{Check: checkPlan, ToolsFor: pictures})
	work := agent.Func("draft", func(ctx context.Context, t agent.Task[Story]) (Plan, error) {
		if reuse && t.Previous == nil {
			return t.Input.Plan, nil
		}
		return agent.Call(ctx, planner, t)
	})
	saved := func(w gate.Work[Story, Plan]) bool { return reuse && w.Input.Plan.Markdown() == w.Output.Markdown() }
	rate := unless(func(w gate.Work[Story, Plan]) bool { return !r.Auto || r.Part == QE && saved(w) }, rater[Story, Plan]("author-req"))
	return gate.Refine("planning", work, flows.Rounds, rate, gate.Func("approve-plan", func(ctx context.Context, w gate.Work[Story, Plan]) (gate.Verdict, error) {
		cautions := cautionsOf(w.Input, w.Output, saved(w))
		if cautions == nil && (r.Auto || r.Part == QE && saved(w)) {
			return gate.Decide("It needs no person."), nil
		}
		q := journal.Question{For: journal.ForApproval, Subject: "plan"}
		var p plain.Page
		p.Add(w.Output.Markdown())
		p.Section("### Read with care", plain.Bullets(cautions, plain.Inline))
		if w.Input.Baseline.Deferred {
			q.Allows = []string{orchestrator.Push}
			p.Add("Approving starts the work, and allows pushing its commits for CI to test.")
		} else {
			p.Add("Approving starts the work. Nothing is pushed yet.")
		}
		q.Text = p.String()
		return gate.Ask(ctx, q)
	}))
}

// cautionsOf returns the reasons why only a person may pass a plan.
func cautionsOf(s Story, p Plan, saved bool) []string {
	cautions := p.Cautions()
	if n := numberedIn(s.Item.Body); s.Requirements.Refined == nil && len(p.Criteria) < n {
		cautions = append(cautions, fmt.Sprintf("The item numbers %d criteria and the plan only %d, so one may go unbuilt and untested.", n, len(p.Criteria)))
	}
	if saved && len(p.Retires) > 0 {
		cautions = append(cautions, "It comes from the branch, which anyone who can push may have edited, and it retires tests.")
	}
	return cautions
}

var numbered = lazy.MustCompile(`(?m)^[^\pL\n]*AC-0*(\d+)\b`)

// numberedIn counts the criteria that begin a line of an item, from AC-001 until
// the numbering breaks off, as it does at the criteria of what is out of scope.
func numberedIn(body string) (n int) {
	for _, m := range numbered.FindAllStringSubmatch(body, -1) {
		if m[1] != strconv.Itoa(n+1) {
			break
		}
		n++
	}
	return n
}
