package gate

import (
	"context"
	"slices"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/handoff"
)

// Work is what a gate judges. To check something outside a [Refine], set Input,
// Output and, if there are files, Workspace.
type Work[In, Out handoff.Handoff] struct {
	// Input is what was asked, and Output what came back.
	Input  In
	Output Out
	// Workspace is nil for work that has no files.
	Workspace *workspace.Workspace
	// Tree is the recorded state of the files. Judge it, not the folder.
	Tree workspace.Tree
	// Replies is all that people have said about the work, oldest first.
	Replies []string

	// Passed holds the verdicts of the gates before this one, on this tree.
	Passed []Verdict
	// Earlier holds one verdict for each earlier round, oldest first.
	Earlier []Verdict
	// Tries is how many of those came since a person last answered.
	Tries int
	// Last says that sending the work back is of no more use: the rounds are
	// used up, or the agent has handed in the very same work before.
	Last bool

	// settled holds the verdicts that stand after a waiver.
	settled map[string]Verdict
	diffs   *diffs
}

// Waived returns all the findings that people have waived so far.
func (w Work[In, Out]) Waived() handoff.Findings {
	var waived handoff.Findings
	for _, v := range slices.Concat(w.Earlier, w.Passed) {
		waived = append(waived, v.Waived...)
	}
	return merged(waived)
}

// Over returns a gate that judges other handoffs by what pick makes of them,
// so that one gate serves several flows.
func Over[In, Out, InnerIn, InnerOut handoff.Handoff](g Gate[InnerIn, InnerOut], pick func(In, Out) (InnerIn, InnerOut)) Gate[In, Out] {
	return over[In, Out, InnerIn, InnerOut]{g, pick}
}

type over[In, Out, InnerIn, InnerOut handoff.Handoff] struct {
	inner Gate[InnerIn, InnerOut]
	pick  func(In, Out) (InnerIn, InnerOut)
}

func (o over[In, Out, InnerIn, InnerOut]) Name() string { return o.inner.Name() }

func (o over[In, Out, InnerIn, InnerOut]) Check(ctx context.Context, w Work[In, Out]) (Verdict, error) {
	in, out := o.pick(w.Input, w.Output)
	return o.inner.Check(ctx, Work[InnerIn, InnerOut]{
		Input: in, Output: out, Workspace: w.Workspace, Tree: w.Tree, Replies: w.Replies,
		Passed: w.Passed, Earlier: w.Earlier, Tries: w.Tries, Last: w.Last, settled: w.settled, diffs: w.diffs,
	})
}
