package check

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/lockflight/lockflight/agent/workspace"
)

// What can become of a named test, besides what becomes of one in a report.
const (
	unbuilt  status = "did not build"
	missing  status = "missing"
	hung     status = "timed out"
	unproven status = "unproven"
)

// A sighting is what became of a named test on one tree.
type sighting struct {
	status  status
	message string
	// cases are all the results that the name stands for.
	cases   cases
	command Command
	// coarse says that the status is that of a whole command.
	coarse bool
	// crashed says that another test of a Go package failed, maybe by a panic.
	crashed bool
	// near lists tests that do exist, for one that is missing.
	near []string
}

// A look asks what becomes of some tests on a tree.
type look struct {
	tree  workspace.Tree
	tests []Test
	// whole runs all tests, and not only these.
	whole, again bool
	since        workspace.Tree
	deadline     time.Time
	meanwhile    func()
}

// observe returns a sighting for each test, in order.
func (p *project) observe(ctx context.Context, l look) ([]sighting, error) {
	seen := make([]sighting, len(l.tests))
	for i := range seen {
		seen[i].status = missing
	}
	for _, c := range p.Test {
		covered := slices.DeleteFunc(slices.Clone(l.tests), func(t Test) bool {
			return !slices.ContainsFunc(p.Test.covering(t.File), func(other Command) bool { return digest(other) == digest(c) })
		})
		if len(covered) == 0 {
			continue
		}
		base, err := p.standing(ctx, c)
		if err != nil {
			return nil, err
		}
		results := map[string]result{}
		run := func(only ...Test) (r result, err error) {
			if l.whole {
				only = nil
			}
			line := c.line(p.shell, only)
			if _, ok := results[line]; !ok {
				results[line], err = p.try(ctx, trial{tree: l.tree, command: c, only: only, again: l.again, since: l.since, deadline: l.deadline, meanwhile: l.meanwhile})
			}
			return results[line], err
		}
		for i, t := range l.tests {
			if !slices.Contains(covered, t) || len(seen[i].cases) > 0 && !l.whole {
				continue
			}
			var s sighting
			// Another test may have ended the process, so one that was not seen
			// is run alone. Its whole file then shows what there is instead.
			for n, only := range [][]Test{covered, {t}, {{File: t.File}}} {
				r, err := run(only...)
				if err != nil {
					return nil, err
				}
				if s = p.sight(c, base, r, t); s.status != missing && (n > 0 || s.status != unfinished && s.status != hung) {
					break
				}
			}
			seen[i] = weightier(seen[i], s)
		}
	}
	return seen, nil
}

// weightier picks between two commands' word on one test. A report of the test
// outweighs the lack of one, a report outweighs an exit code, and a failure
// outweighs a pass.
func weightier(a, b sighting) sighting {
	weight := func(s sighting) int {
		w := slices.Index([]status{missing, skipped, passed, flaky, hung, unbuilt, unfinished, failed}, s.status)
		switch {
		case len(s.cases) > 0:
			return 20 + w
		case !s.coarse && s.status != missing:
			return 10 + w
		}
		return w
	}
	if a.status == missing && b.status == missing {
		b.near, b.message = append(a.near, b.near...), cmp.Or(a.message, b.message)
	}
	if weight(a) > weight(b) {
		return a
	}
	return b
}

// sight finds a named test in a result.
func (p *project) sight(c Command, base standing, r result, t Test) sighting {
	s := sighting{command: c, cases: r.Cases.of(t)}
	s.crashed = slices.ContainsFunc(r.Cases, func(other testCase) bool {
		return other.Go && other.Status.bad() && other.in(t.File) && !other.answersTo(t.Name)
	})
	broken := slices.IndexFunc(r.Broken, func(b brokenUnit) bool { return b.holds(t.File) })
	if broken >= 0 && !slices.ContainsFunc(s.cases, func(c testCase) bool { return c.File != "" && c.Status != skipped }) {
		s.cases = nil // these are namesakes in other files, or never began
	}
	switch {
	case r.Problem != "" && !r.TimedOut:
		s.status, s.cases, s.message = missing, nil, r.Problem+"\n"+r.Output
	case len(s.cases) > 0:
		s.status, s.message = s.cases.outcome()
	case broken >= 0:
		s.status, s.message = unbuilt, r.explain(r.Broken[broken])
	case r.TimedOut:
		s.status, s.message = hung, ending(c, r.Exit, true)
	case base.coarse && !r.Reported && r.Exit == 0:
		s.status, s.coarse = passed, true
	case base.coarse && !r.Reported:
		s.status, s.coarse, s.message = failed, true, r.Output
	case r.unexplained() && (!r.Reported || c.runner() == nil):
		s.status, s.message = unbuilt, r.Output // the compiler stopped the runner
	default:
		if s.status, s.near = missing, r.Cases.near(t, 8); len(r.Cases) == 0 {
			s.message = r.Output
		}
	}
	return s
}

// explain returns why a unit is broken. Node's report and an old Go's leave
// that to the output.
func (r result) explain(b brokenUnit) string {
	if strings.Contains(b.Message, "'test failed'") || strings.HasPrefix(b.Message, "FAIL") || b.Message == "" {
		return cmp.Or(r.Output, b.Message)
	}
	return b.Message
}

// outcome returns the worst of the results. Skips count only if all are skips.
func (cs cases) outcome() (status, string) {
	var messages []string
	worst := skipped
	order := []status{skipped, passed, flaky, unfinished, failed}
	for _, c := range cs {
		if slices.Index(order, c.Status) > slices.Index(order, worst) {
			worst = c.Status
		}
		if c.Status.bad() && len(messages) < 3 {
			messages = append(messages, cmp.Or(c.Message, c.name()))
			if len(cs) > 1 && !c.Go {
				messages[len(messages)-1] = c.name() + ": " + c.Message
			}
		}
	}
	return worst, strings.Join(messages, "\n")
}
