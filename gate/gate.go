package gate

import (
	"context"
	"fmt"

	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/journal"
)

// A Gate judges work. Run it with [Check], not by calling its method.
//
// A gate that changes files does so through [workspace.Apply],
// [workspace.Workspace.Adopt] or [agent.Call].
type Gate[In, Out handoff.Handoff] interface {
	// Name is the gate's step in the journal, and must be unique in a [Refine].
	Name() string
	Check(context.Context, Work[In, Out]) (Verdict, error)
}

// Func makes a gate of a function.
func Func[In, Out handoff.Handoff](name string, check func(context.Context, Work[In, Out]) (Verdict, error)) Gate[In, Out] {
	return funcGate[In, Out]{name, check}
}

type funcGate[In, Out handoff.Handoff] struct {
	name  string
	check func(context.Context, Work[In, Out]) (Verdict, error)
}

func (f funcGate[In, Out]) Name() string { return f.name }

func (f funcGate[In, Out]) Check(ctx context.Context, w Work[In, Out]) (Verdict, error) {
	return f.check(ctx, w)
}

// Check runs a gate as one step, or returns the verdict that the step recorded.
// It refuses a verdict that has no outcome or contradicts itself, and marks the
// rest with the gate's name and the tree that it saw.
func Check[In, Out handoff.Handoff](ctx context.Context, g Gate[In, Out], w Work[In, Out]) (Verdict, error) {
	name := g.Name()
	return journal.DoKind(ctx, journal.KindGate, name, func(ctx context.Context) (v Verdict, err error) {
		if w.Tree == "" {
			if w.Tree, err = w.Workspace.Tree(ctx); err != nil {
				return Verdict{}, err
			}
		}
		if settled, ok := w.settled[name]; ok && settled.Tree == w.Tree {
			return settled, nil
		}
		if v, err = g.Check(ctx, w); err != nil {
			return Verdict{}, err
		}
		if err := v.validate(); err != nil {
			return Verdict{}, fmt.Errorf("gate %s: %w", name, err)
		}
		return v.stamped(name, w.Tree), nil
	})
}

// distinct returns an error unless there are gates, each with its own name.
func distinct[In, Out handoff.Handoff](owner string, gates []Gate[In, Out]) error {
	if len(gates) == 0 {
		return fmt.Errorf("%s has no gates, and so cannot pass anything", owner)
	}
	seen := map[string]bool{}
	var visit func([]Gate[In, Out]) error
	visit = func(gates []Gate[In, Out]) error {
		for _, g := range gates {
			if g == nil || g.Name() == "" {
				return fmt.Errorf("%s has a gate that is nil or has no name", owner)
			}
			if seen[g.Name()] {
				return fmt.Errorf("%s has two gates named %s", owner, g.Name())
			}
			seen[g.Name()] = true
			if err := visit(membersOf(g)); err != nil {
				return err
			}
		}
		return nil
	}
	return visit(gates)
}

func membersOf[In, Out handoff.Handoff](g Gate[In, Out]) []Gate[In, Out] {
	switch g := g.(type) {
	case sequence[In, Out]:
		return g.gates
	case panel[In, Out]:
		return g.gates
	case lenient[In, Out]:
		return membersOf(g.Gate)
	}
	return nil
}
