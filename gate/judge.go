package gate

import (
	"context"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/handoff"
)

// maxCitationTries bounds how often a judge is run for one verdict.
const maxCitationTries = 3

// Judge makes a gate of an agent, under the agent's name. The agent is held
// read-only, and its verdict is an opinion.
//
// A finding that cites a file or a line that does not exist goes back to the
// agent, and in the end is kept without its place. One about lines that the
// change did not touch is marked so. In a later round the agent is also shown
// what changed since it last looked, and its own open findings.
func Judge[In, Out handoff.Handoff, J Judgement](judge agent.Agent[Submission[In, Out], J]) Gate[In, Out] {
	return judged(judge, false)
}

// judged is [Judge]. A lean judge is not shown again what it has passed.
func judged[In, Out handoff.Handoff, J Judgement](judge agent.Agent[Submission[In, Out], J], lean bool) Gate[In, Out] {
	judge = readOnly(judge)
	return Func(judge.Name(), func(ctx context.Context, w Work[In, Out]) (Verdict, error) {
		task, err := taskOf(ctx, w, judge.Name(), lean)
		if err != nil {
			return Verdict{}, err
		}
		for try := 1; ; try++ {
			judgement, err := agent.Call(ctx, judge, task)
			if err != nil {
				return Verdict{}, err
			}
			v := judgement.Verdict()
			placed, faults, err := task.Input.place(v.Findings)
			if err != nil {
				return Verdict{}, err
			}
			if len(faults) == 0 || try == maxCitationTries {
				v.Findings, v.Opinion = placed, true
				return limited(v, judgement, Find(w.Earlier[len(w.Earlier)-min(w.Tries, len(w.Earlier)):], judge.Name())), nil
			}
			if task.Previous, err = handoff.Encode(judgement); err != nil {
				return Verdict{}, err
			}
			task.Feedback = handoff.Findings{handoff.Blockf("%v", faults)}
		}
	})
}

// Reviewer is [Judge] for a definition that a model carries out. A wrong
// citation is mended in the same conversation, which costs less. It has
// [Submission.Tools]. When a [Review] has sent work back, the files that have
// not changed since are listed and not shown again.
func Reviewer[In, Out handoff.Handoff, J Judgement](d agent.Definition) Gate[In, Out] {
	cites := func(s Submission[In, Out], judgement J) error {
		// Judge reports an error in reading the tree.
		_, faults, _ := s.place(judgement.Verdict().Findings)
		return faults.Err()
	}
	_, lean := any(new(J)).(*Review) // other judgements are of the whole
	return judged(agent.New(d, &agent.Options[Submission[In, Out], J]{Check: cites, ToolsFor: Submission[In, Out].Tools}), lean)
}

func readOnly[In, Out handoff.Handoff](a agent.Agent[In, Out]) agent.Agent[In, Out] {
	return agent.Writing(a, func(In) workspace.Policy { return workspace.Policy{} })
}

// limited escalates a verdict that would send work back too often.
func limited(v Verdict, judgement Judgement, recent []Verdict) Verdict {
	if limit, ok := judgement.(interface{ Revisions() int }); ok && v.Outcome == Revise {
		if len(slices.DeleteFunc(recent, Verdict.Passed)) >= limit.Revisions() {
			v.Outcome = Escalate
		}
	}
	return v
}

// taskOf returns the task of the named judge.
func taskOf[In, Out handoff.Handoff](ctx context.Context, w Work[In, Out], judge string, lean bool) (agent.Task[Submission[In, Out]], error) {
	task := agent.Task[Submission[In, Out]]{Workspace: w.Workspace, Replies: w.Replies}
	var err error
	if task.Input, err = submissionOf(ctx, w); err != nil {
		return task, err
	}
	var b strings.Builder
	if own := Find(w.Earlier, judge); len(own) > 0 {
		last := own[len(own)-1]
		b.WriteString("# You have looked at this before\n\nCheck that your open findings are mended, and that what changed since brings nothing new. Do not start over on what you passed.\n")
		list(&b, "Your open findings", last.Findings.Only(handoff.Blocking))
		if err := task.Input.recap(ctx, w, last, lean); err != nil {
			return task, err
		}
	}
	list(&b, "Waived by a person, so do not raise these again", w.Waived())
	task.Remarks = b.String()
	return task, nil
}
