package agent

import (
	"context"
	"encoding/json"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/handoff"
)

// An Agent does one job. Run it with [Call], not by calling Run.
type Agent[In, Out handoff.Handoff] interface {
	// Name is the agent's step in the journal. Renaming it makes unfinished
	// runs do its work again.
	Name() string
	Run(context.Context, Task[In]) (Out, error)
}

// A Writer is an agent that may change files. Any other agent is read-only.
type Writer[In handoff.Handoff] interface {
	Writes(In) workspace.Policy
}

// A Task is what an agent is asked to do.
type Task[In handoff.Handoff] struct {
	Input In
	// Workspace holds the files. It is nil for work that has none.
	Workspace *workspace.Workspace
	// Previous is the agent's last handoff, if this is a second try.
	Previous json.RawMessage
	// Feedback says what was wrong with that try.
	Feedback handoff.Findings
	// Replies is all that people have said about this work, oldest first.
	Replies []string
	// Remarks is Markdown for this agent alone, where several share an input.
	Remarks string
}

// For returns a first task with a new input, in the same workspace as t.
func For[To, From handoff.Handoff](t Task[From], input To) Task[To] {
	return Task[To]{Input: input, Workspace: t.Workspace}
}

// Func makes a read-only agent of a function. A flow is such an agent, whose
// function calls others.
func Func[In, Out handoff.Handoff](name string, run func(context.Context, Task[In]) (Out, error)) Agent[In, Out] {
	return funcAgent[In, Out]{name, run}
}

type funcAgent[In, Out handoff.Handoff] struct {
	name string
	run  func(context.Context, Task[In]) (Out, error)
}

func (f funcAgent[In, Out]) Name() string { return f.name }

func (f funcAgent[In, Out]) Run(ctx context.Context, t Task[In]) (Out, error) { return f.run(ctx, t) }

// Writing returns a with leave to change the files that the policy allows.
func Writing[In, Out handoff.Handoff](a Agent[In, Out], policy func(In) workspace.Policy) Agent[In, Out] {
	if d, ok := a.(defined[In, Out]); ok {
		d.policy = policy
		return d
	}
	return writing[In, Out]{a, policy}
}

type writing[In, Out handoff.Handoff] struct {
	Agent[In, Out]
	policy func(In) workspace.Policy
}

func (w writing[In, Out]) Writes(in In) workspace.Policy { return w.policy(in) }
