package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/handoff"
)

// MaxReruns is how often [All] starts over because a gate changed the files.
const MaxReruns = 3

// All returns a gate that runs the given ones in order, and stops at the first
// that does not pass. Put the cheap ones first. It passes only when every gate
// has passed the same tree: if the files change, it starts over.
//
// An All inside another, or inside a [Refine], counts as its gates in a row.
func All[In, Out handoff.Handoff](name string, gates ...Gate[In, Out]) Gate[In, Out] {
	return sequenceOf(name, gates)
}

type sequence[In, Out handoff.Handoff] struct {
	name  string
	gates []Gate[In, Out]
}

func sequenceOf[In, Out handoff.Handoff](name string, gates []Gate[In, Out]) sequence[In, Out] {
	s := sequence[In, Out]{name: name}
	for _, g := range gates {
		if inner, ok := g.(sequence[In, Out]); ok && len(inner.gates) > 0 {
			s.gates = append(s.gates, inner.gates...)
		} else {
			s.gates = append(s.gates, g)
		}
	}
	return s
}

func (s sequence[In, Out]) Name() string { return s.name }

func (s sequence[In, Out]) Check(ctx context.Context, w Work[In, Out]) (Verdict, error) {
	if err := distinct(s.name, s.gates); err != nil {
		return Verdict{}, err
	}
	outer, verdicts := w.Passed, make([]Verdict, len(s.gates))
	for i, reruns := 0, 0; i < len(s.gates); i++ {
		if verdicts[i].Passed() && verdicts[i].Tree == w.Tree {
			continue
		}
		w.Passed = slices.Concat(outer, verdicts[:i])
		v, err := Check(ctx, s.gates[i], w)
		if err != nil {
			return Verdict{}, err
		}
		given := w.Tree
		if w.Tree, err = w.Workspace.Tree(ctx); err != nil {
			return Verdict{}, err
		}
		verdicts[i] = v
		switch {
		case !v.Passed() && (v.Tree == w.Tree || v.Answer != nil && v.Answer.Text != ""):
			stopped := Combine(verdicts[:i+1])
			stopped.Summary, stopped.Findings, stopped.Tree = v.Summary, v.Findings, w.Tree
			return stopped, nil
		case given == w.Tree && v.Tree == w.Tree:
			continue
		case v.Answer != nil:
			reruns = 0 // people may edit as often as they like
		case reruns == MaxReruns:
			summary := fmt.Sprintf("%s has changed the files again, and the gates have already started over %d times.", v.Gate, MaxReruns)
			return Verdict{Outcome: Escalate, Summary: summary, Tree: w.Tree}, nil
		default:
			reruns++
		}
		i = -1
	}
	passed := Combine(verdicts)
	passed.Tree = w.Tree
	return passed, nil
}

// Lenient returns a gate that passes what g would send back, once that is of no
// more use ([Work.Last]). The blocking findings stay in [Verdict.Open]. Put an
// [Approval] after it, which shows them. Only opinions are let through.
func Lenient[In, Out handoff.Handoff](g Gate[In, Out]) Gate[In, Out] { return lenient[In, Out]{g} }

type lenient[In, Out handoff.Handoff] struct{ Gate[In, Out] }

func (l lenient[In, Out]) Check(ctx context.Context, w Work[In, Out]) (Verdict, error) {
	v, err := l.Gate.Check(ctx, w)
	if err == nil && v.Outcome == Revise && v.Opinion && w.Last {
		v = v.stamped(l.Name(), w.Tree)
		v.Summary = strings.TrimSpace("Left to a person. " + v.Summary)
		v.Outcome, v.Open, v.Findings = Pass, v.Findings.Only(handoff.Blocking), v.Findings.Only(handoff.Advisory)
	}
	return v, err
}
