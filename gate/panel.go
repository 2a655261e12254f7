package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/journal"
)

// PanelOptions are the optional settings of [Panel].
type PanelOptions struct {
	// Demotable names the members that cannot hold the work up alone. One that
	// was the only blocker at two sittings in a row is advisory from then to
	// the end of the [Refine].
	Demotable []string
}

// Panel returns a gate that runs its members side by side. Any blocking finding
// blocks, and duplicates are merged. A member that fails is tried once more;
// after that the panel gives an error that names it, and no verdict. Neither a
// failure nor a wait cancels the other members.
func Panel[In, Out handoff.Handoff](name string, members []Gate[In, Out], opts *PanelOptions) Gate[In, Out] {
	p := panel[In, Out]{name: name, gates: slices.Clone(members)}
	if opts != nil {
		p.demotable = slices.Clone(opts.Demotable)
	}
	return p
}

type panel[In, Out handoff.Handoff] struct {
	name      string
	gates     []Gate[In, Out]
	demotable []string
}

func (p panel[In, Out]) Name() string { return p.name }

func (p panel[In, Out]) Check(ctx context.Context, w Work[In, Out]) (Verdict, error) {
	if err := distinct(p.name, p.gates); err != nil {
		return Verdict{}, err
	}
	w.diffs = &diffs{known: map[[2]workspace.Tree]diff{}}
	verdicts, errs := make([]Verdict, len(p.gates)), make([]error, len(p.gates))
	var group errgroup.Group
	for i, member := range p.gates {
		group.Go(func() error {
			verdicts[i], errs[i] = Check(ctx, retried(member), w)
			return errs[i]
		})
	}
	if group.Wait() != nil {
		return Verdict{}, p.incomplete(errs)
	}
	demoted := p.demoted(Find(w.Earlier, p.name))
	var overruled []string
	for i, v := range verdicts {
		switch {
		case demoted[v.Gate] && !v.Passed():
			verdicts[i], overruled = advisory(v), append(overruled, v.Gate+" (demoted)")
		case v.Passed() && len(v.Waived) > 0:
			overruled = append(overruled, v.Gate+" (waived)")
		case v.Passed() && len(v.Open) > 0:
			overruled = append(overruled, v.Gate+" (left to a person)")
		}
	}
	v := Combine(verdicts)
	v.Summary = summaryOf(v, overruled)
	return v, nil
}

// summaryOf says who passed a sitting, or did not. A member whose objection was
// set aside has not agreed.
func summaryOf(sitting Verdict, overruled []string) string {
	switch {
	case !sitting.Passed():
		return "Blocked by " + strings.Join(blockers(sitting), ", ") + "."
	case len(overruled) > 0:
		return "Passed over the objection of " + strings.Join(overruled, ", ") + "."
	case len(sitting.Parts) == 1:
		return "Passed by " + sitting.Parts[0].Gate + "."
	case len(sitting.Parts) == 2:
		return "Both agree."
	}
	return fmt.Sprintf("All %d agree.", len(sitting.Parts))
}

// retried tries g twice. The second try goes on from what the first recorded.
func retried[In, Out handoff.Handoff](g Gate[In, Out]) Gate[In, Out] {
	return Func(g.Name(), func(ctx context.Context, w Work[In, Out]) (Verdict, error) {
		v, err := g.Check(ctx, w)
		if err == nil || journal.Waits(err) != nil || ctx.Err() != nil {
			return v, err
		}
		return g.Check(journal.Again(ctx), w)
	})
}

func (p panel[In, Out]) incomplete(errs []error) error {
	var failed []string
	for i, err := range errs {
		if err != nil && journal.Waits(err) == nil {
			failed = append(failed, p.gates[i].Name())
		}
	}
	if failed == nil {
		return errors.Join(errs...)
	}
	return fmt.Errorf("%s is incomplete, with no verdict from %s: %w", p.name, strings.Join(failed, ", "), errors.Join(errs...))
}

// demoted returns the members that the earlier sittings have demoted.
func (p panel[In, Out]) demoted(sittings []Verdict) map[string]bool {
	demoted, before := map[string]bool{}, ""
	for _, sitting := range sittings {
		alone := ""
		if names := blockers(sitting); len(names) == 1 && slices.Contains(p.demotable, names[0]) {
			alone = names[0]
		}
		if alone != "" && alone == before {
			demoted[alone] = true
		}
		before = alone
	}
	return demoted
}

func blockers(sitting Verdict) []string {
	var names []string
	for _, part := range sitting.Parts {
		if !part.Passed() {
			names = append(names, part.Gate)
		}
	}
	return names
}

func advisory(v Verdict) Verdict {
	v.Outcome, v.Summary, v.Findings = Pass, strings.TrimSpace("Demoted to advice. "+v.Summary), slices.Clone(v.Findings)
	for i := range v.Findings {
		v.Findings[i].Severity = handoff.Advisory
	}
	return v
}
