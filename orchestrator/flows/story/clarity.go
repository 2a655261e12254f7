package story

import (
	"context"
	"encoding/json"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/flows"
	"github.com/lockflight/lockflight/orchestrator/flows/requirements"
)

// Requirements is what the requirements agent made of a story.
type Requirements struct {
	// Revision is that of the item's text.
	Revision string                `json:"revision"`
	Analysis requirements.Analysis `json:"analysis"`
	// Refined is set if the criteria were rewritten. The item itself is not changed.
	Refined *requirements.Refinement `json:"refined,omitempty"`
}

// Kind implements [handoff.Handoff].
func (Requirements) Kind() string { return "story-requirements" }

// Validate holds refined criteria to their own rules.
func (r Requirements) Validate() error {
	if r.Refined == nil {
		return nil
	}
	return r.Refined.Validate()
}

// Markdown returns the refined criteria if there are any, and else the analysis.
func (r Requirements) Markdown() string {
	var p plain.Page
	if r.Refined != nil {
		p.Section("## Refined criteria, which replace the item's own", r.Refined.Markdown())
	} else if r.Analysis.Summary != "" {
		p.Section("## Requirements", r.Analysis.Markdown())
	}
	return p.String()
}

// clarify returns the stage that analyses a story, and refines it each time that
// a person or author-req sends it back.
func clarify(auto bool) agent.Agent[requirements.Input, Requirements] {
	work := agent.Func("clarify", func(ctx context.Context, t agent.Task[requirements.Input]) (r Requirements, err error) {
		private := flows.PrivateIn(t.Input.Item)
		if t.Previous == nil {
			r.Revision = revisionOf(t.Input.Item)
			if r.Analysis, err = agent.Call(ctx, requirements.Analyst(), t); err != nil {
				return r, err
			}
			return redacted(r, private)
		}
		if r, err = handoff.Decode[Requirements](t.Previous); err != nil {
			return r, err
		}
		if t.Previous, t.Remarks = nil, "# Your analysis of it\n\n"+r.Analysis.Markdown(); r.Refined != nil {
			if t.Previous, err = handoff.Encode(*r.Refined); err != nil {
				return r, err
			}
		}
		refined, err := agent.Call(ctx, requirements.Refiner(), t)
		if r.Refined = &refined; err != nil {
			return r, err
		}
		return redacted(r, private)
	})
	if auto {
		return gate.Refine("clarity", work, flows.Rounds, rater[requirements.Input, Requirements]("author-req"))
	}
	return gate.Refine("clarity", work, flows.Rounds, gate.Func("approve-requirements", approveRequirements))
}

// approveRequirements lets a clear story through, since its criteria are approved
// with the plan. It warns of one that is not, and offers to have it refined.
func approveRequirements(ctx context.Context, w gate.Work[requirements.Input, Requirements]) (gate.Verdict, error) {
	r := w.Output
	if r.Refined != nil {
		text := r.Markdown() + "\nApproving has the story planned from these criteria. The item itself is not changed.\n"
		return gate.Ask(ctx, journal.Question{For: journal.ForApproval, Subject: "requirements", Text: text})
	} else if r.Analysis.Clear() {
		return gate.Decide("The story is clear."), nil
	}
	v, err := gate.Ask(ctx, journal.Question{
		For: journal.ForApproval, Subject: "clarity", Waivable: true,
		Text: r.Analysis.Markdown() + "\nApprove to have it refined, or reply with answers to refine it by. Waive to build it as it stands.\n",
	})
	if err == nil && !v.Answer.Waive {
		v.Outcome, v.Summary, v.Findings = gate.Revise, "A person asked for it to be refined.", r.Analysis.Findings()
	}
	return v, err
}

var jsonString = lazy.MustCompile(`"(?:[^"\\]|\\.)*"`)

// redacted takes customers' words out of each of r's texts, which go on the branch.
func redacted(r Requirements, private flows.Private) (Requirements, error) {
	data, err := handoff.Encode(r)
	if err != nil {
		return r, err
	}
	return handoff.Decode[Requirements](jsonString.ReplaceAllFunc(data, func(quoted []byte) []byte {
		var text string
		_ = json.Unmarshal(quoted, &text)              // it was just encoded
		quoted, _ = json.Marshal(private.Redact(text)) // any string can be
		return quoted
	}))
}
