// Package review holds the flows for a change that people made: [Flow] reviews a
// branch or a pull request, and [Open] describes a branch and opens its pull request.
//
//	change, err := review.OfBranch(ctx, engine.Repo(), "", "")
//	run, err := review.Start(ctx, engine, review.Request{Change: change}, nil)
//
// The run is rejected if a finding blocks. Either way it has the findings.
//
// Agents' rules come from the engine's extensions. If the checkout may be on the
// change under review, read them from what [Untouched] gives.
package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/flows"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// A Request is the input of [Flow].
type Request struct {
	Change Change `json:"change"`
	// Panel asks the eight stock reviewers and Members, in place of code-review.
	Panel   bool     `json:"panel,omitempty"`
	Members []Member `json:"members,omitempty"`
	// Post puts the findings on the change's pull request.
	Post bool `json:"post,omitempty"`
}

// A Member is a reviewer's [agent.Definition], as a run records it.
type Member struct {
	Name        string     `json:"name"`
	Description string     `json:"description,omitempty"`
	Brief       string     `json:"brief"`
	Tier        agent.Tier `json:"tier,omitempty"`
	Tools       []string   `json:"tools,omitempty"`
	Writes      []string   `json:"-"`
	MaxTurns    int        `json:"max_turns,omitempty"`
}

// Kind implements [handoff.Handoff].
func (Request) Kind() string { return "review-request" }

// WorkItem names the run, so that an unfinished one goes on only for the same
// commit and the same request.
func (r Request) WorkItem() tracker.Item { return r.Change.item(r.Panel, r.Post) }

// Start drives a review. That of a branch stays off the hosted tracker unless it
// is to be posted, and Post is consent to that write.
func Start(ctx context.Context, e *orchestrator.Engine, r Request, s *orchestrator.Settings) (orchestrator.Run, error) {
	own, pull := *cmp.Or(s, new(orchestrator.Settings)), r.Change.Pull
	if r.Post && pull.ID == "" {
		return orchestrator.Run{}, orchestrator.Refusef("%s has no open pull request to post on; open one with `lockflight pr`", pull.Branch)
	} else if r.Post {
		own.Consent = append(slices.Clip(own.Consent), orchestrator.Annotate)
	}
	own.Base, own.Local = cmp.Or(own.Base, pull.Base), !pull.Hosted()
	return orchestrator.Drive(ctx, e, Flow(), r, &own)
}

// Flow returns the flow that reviews a change. It runs none of the change's code,
// and no agent in it can write.
func Flow() agent.Agent[Request, gate.Review] {
	return agent.Func("review", func(ctx context.Context, t agent.Task[Request]) (gate.Review, error) {
		r := t.Input
		seen, err := visit(ctx, t.Workspace, r.Change)
		if err != nil {
			return gate.Review{}, err
		}
		v, err := gate.Check(ctx, r.reviewers(), gate.Work[handoff.Text, handoff.Text]{
			Input: seen.setting(), Output: seen.account(), Workspace: t.Workspace, Tree: seen.Tree,
		})
		if err != nil {
			return gate.Review{}, err
		}
		review := reviewOf(v)
		result := orchestrator.Result{Pull: seen.Pull, Summary: review.Summary, Findings: review.Findings}
		if r.Post {
			note, err := post(ctx, seen.Pull, review, r.Panel)
			if err != nil {
				return review, err
			}
			result.Summary += note
		}
		if err := orchestrator.Report(ctx, result); err != nil || v.Passed() {
			return review, err
		}
		return review, &orchestrator.Rejection{Reason: fmt.Sprintf("Blocking findings: %d.", len(review.Findings.Only(handoff.Blocking)))}
	})
}

func (r Request) reviewers() gate.Gate[handoff.Text, handoff.Text] {
	if !r.Panel {
		return Reviewer[handoff.Text, handoff.Text]()
	}
	var added []gate.Gate[handoff.Text, handoff.Text]
	for _, m := range r.Members {
		added = append(added, gate.Reviewer[handoff.Text, handoff.Text, gate.Review](agent.Definition(m)))
	}
	return flows.CodePanel(added...)
}

// Reviewer returns the panel whose one member is code-review, which looks at
// security, design and the repository's patterns.
func Reviewer[In, Out handoff.Handoff]() gate.Gate[In, Out] {
	return gate.Panel("review", []gate.Gate[In, Out]{gate.Reviewer[In, Out, gate.Review](flows.Definition("code-review"))}, nil)
}

// reviewOf returns a panel's words, with the findings in order of file and line.
func reviewOf(v gate.Verdict) gate.Review {
	findings := append(handoff.Findings{}, v.Findings...)
	slices.SortStableFunc(findings, func(a, b handoff.Finding) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	summary := plain.Bullets(v.Parts, func(member gate.Verdict) string {
		return "**" + plain.Inline(member.Gate) + "**: " + plain.Inline(member.Summary)
	})
	return gate.Review{Summary: summary, Findings: findings}
}
