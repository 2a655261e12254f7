package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/internal/lazy"
)

const defaultStrength = 2 * time.Minute

// Strength returns the gate "strength", which goes after [Green] and only
// advises. It undoes each hunk of production code in turn and runs the criteria's
// tests, to list the hunks that none of them needs and the tests that are weak.
func Strength[In, Out handoff.Handoff](proofOf func(In, Out) Proof) gate.Gate[In, Out] {
	return projectGate("strength", proofOf, (*project).strength)
}

// undefined matches how a language with no compiler says "did not build".
var undefined = lazy.MustCompile(`is not (a function|a constructor|defined)|\b(ImportError|ModuleNotFoundError|NameError)\b|` +
	`' (object )?has no attribute '|got an unexpected keyword argument|Cannot find (module|package)|does not provide an export named|` +
	`\bNoMethodError\b|uninitialized constant|Call to undefined (function|method)`)

// asserted reports whether a test failed for more than a name that is not there.
func (s sighting) asserted() bool { return s.status.bad() && !undefined.MatchString(s.message) }

func (p *project) strength(ctx context.Context, proof Proof) (gate.Verdict, error) {
	if len(proof.proving(ByTest)) == 0 {
		return gate.Decide("No criterion has a new test, so nothing was undone."), nil
	}
	if p.viaCI() {
		return gate.Decide("The tests run only in CI, so nothing was undone."), nil
	}
	b, err := p.before(ctx, proof)
	if err != nil || len(b.faults) > 0 {
		return gate.Decide("The tests prove nothing yet, so nothing was undone."), err
	}
	hunks, err := p.hunks(ctx)
	if err != nil {
		return gate.Verdict{}, err
	}
	var report Report
	var advice handoff.Findings
	strong := make([]bool, len(b.tests))
	deadline := time.Now().Add(cmp.Or(p.Strength, defaultStrength))
	// Each tree is made and listed while the tests run on the one before it.
	var ahead sync.WaitGroup
	defer ahead.Wait()
	without := make([]func() (workspace.Tree, error), len(hunks))
	for n, hunk := range hunks {
		without[n] = sync.OnceValues(func() (workspace.Tree, error) { return p.repo.Revert(ctx, p.tree, hunk) })
	}
	for n, hunk := range hunks {
		next := func() {
			if n+1 == len(hunks) {
				return
			}
			ahead.Go(func() { // its own turn reports a failure
				if tree, err := without[n+1](); err == nil {
					_, _ = p.repo.Files(ctx, tree)
				}
			})
		}
		tree, err := without[n]()
		if err != nil {
			return gate.Verdict{}, err
		}
		seen, err := p.observe(ctx, look{tree: tree, tests: b.tests, deadline: deadline, meanwhile: sync.OnceFunc(next)})
		if errors.Is(err, errOutOfTime) {
			report.Untried = len(hunks) - n
			break
		} else if _, needed := errors.AsType[*setupError](err); needed {
			continue
		} else if err != nil {
			return gate.Verdict{}, err
		}
		for i, s := range seen {
			strong[i] = strong[i] || s.asserted()
		}
		if !slices.ContainsFunc(seen, func(s sighting) bool { return s.status != passed }) {
			f := handoff.Advisef("The criteria's tests still pass with this change undone. Is it needed, and is it tested?")
			report.Unnoticed = append(report.Unnoticed, place(hunk))
			if hunk.Op == workspace.Deleted {
				f.Text = fmt.Sprintf("The criteria's tests still pass with %s put back.", codes([]string{hunk.Path}))
			} else {
				f = f.At(hunk.Path, hunk.Hunks[0].Line)
			}
			advice = append(advice, f)
		}
	}
	advice = advice[:min(len(advice), maxFindings)]
	for i, t := range b.tests {
		if proof.method(t) == ByTest && !strong[i] && !b.seen[i].asserted() {
			report.Evidence = append(report.Evidence, Evidence{Criterion: t.Criterion, Test: t.Name, File: t.File, Weak: true})
			advice = append(advice, handoff.Advisef("%s is weak: it was red only for lack of the code that it names, and never failed on an assertion. "+
				"Check that it asserts what %s asks for.", t, t.Criterion).At(t.File, 0))
		}
	}
	summary := fmt.Sprintf("Undid %d of %s: %d unnoticed, %s.",
		len(hunks)-report.Untried, count(len(hunks), "hunk"), len(report.Unnoticed), count(len(report.Evidence), "weak test"))
	report.trim()
	return gate.WithData(gate.Decide(summary, advice...), report)
}

// hunks returns a patch for each hunk of production code that does something.
func (p *project) hunks(ctx context.Context) ([]workspace.Patch, error) {
	patches, err := p.repo.Diff(ctx, p.base, p.tree, 0)
	var hunks []workspace.Patch
	for _, patch := range patches {
		// A file that became a link has two headers, and cannot be undone in part.
		if p.isTest(patch.Path) || p.isHarness(patch.Path) || isProse(patch.Path) || strings.Count("\n"+patch.Header, "\ndiff --git ") > 1 {
			continue
		}
		for _, h := range patch.Hunks {
			if !onlyComments(h) {
				one := patch
				one.Hunks = []workspace.Hunk{h}
				hunks = append(hunks, one)
			}
		}
	}
	return hunks, err
}

var comment = lazy.MustCompile(`^[+-]\s*($|// |//$|/\*|\*/|\*$|\* |# )`)

func onlyComments(h workspace.Hunk) bool {
	return !slices.ContainsFunc(strings.Split(h.Text, "\n"), func(line string) bool {
		return line != "" && (line[0] == '+' || line[0] == '-') && !comment.MatchString(line)
	})
}

func place(hunk workspace.Patch) string {
	switch h := hunk.Hunks[0]; {
	case hunk.Op != workspace.Modified:
		return fmt.Sprintf("%s (%s)", hunk.Path, hunk.Op)
	case h.Lines > 1:
		return fmt.Sprintf("%s:%d-%d", hunk.Path, h.Line, h.Line+h.Lines-1)
	default:
		return fmt.Sprintf("%s:%d", hunk.Path, max(h.Line, 1))
	}
}
