package check

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/internal/lazy"
)

// suite runs every test on the tree, and returns how it is worse than the base.
func (p *project) suite(ctx context.Context, proof Proof, report *Report) (handoff.Findings, error) {
	var faults handoff.Findings
	for _, c := range p.Test {
		d, err := p.compare(ctx, comparison{command: c, proof: proof}, p.tree)
		if err != nil {
			return nil, err
		}
		faults = append(faults, d.faults()...)
		report.Flaky = slices.Concat(report.Flaky, d.base.flaky, d.now.flaky)
		report.AlreadyFailing = append(report.AlreadyFailing, d.now.failing()...)
		if d.base.unexplained() && d.now.unexplained() && len(d.base.Cases) > 0 {
			report.AlreadyFailing = append(report.AlreadyFailing, c.String())
		}
		for _, id := range d.base.ids {
			if t := d.base.tests[id].shown; proof.retires(t) {
				report.Retired = append(report.Retired, t.label())
			}
		}
		if d.now.coarse {
			report.Coarse = append(report.Coarse, c.String())
		}
	}
	return faults, nil
}

// baseVersions runs the base's tests, as the base has them, on the new code.
func (p *project) baseVersions(ctx context.Context, proof Proof, report *Report) (handoff.Findings, error) {
	unplanned := p.unplanned(proof)
	if touched, err := p.touchesOldTests(ctx); err != nil || !touched && len(unplanned) == 0 {
		return nil, err
	}
	restored := append(unplanned, p.changed(func(file string) bool { return p.isTest(file) && !isManifest(file) })...)
	tree, err := p.repo.Overlay(ctx, p.tree, p.base, restored)
	if err != nil {
		return nil, err
	}
	var faults handoff.Findings
	for _, c := range p.atBase.Test {
		d, err := p.compare(ctx, comparison{command: c, proof: proof, old: true}, tree)
		if err != nil {
			return nil, err
		}
		for _, f := range d.faults() {
			f.Text = "With the tests as they were before this work, " + f.Text +
				"\nKeep that behaviour. Only the plan can retire a test, and editing the test does not."
			faults = append(faults, f)
		}
		report.Flaky, report.Outgrown = append(report.Flaky, d.now.flaky...), append(report.Outgrown, d.outgrown()...)
	}
	return faults, nil
}

// goSetUp matches what in a Go test file runs ahead of its package's other tests.
var goSetUp = lazy.MustCompile(`(?m)^(func (init|TestMain)\(|var _ )`)

// touchesOldTests reports whether the change to test files can bear on the base's
// tests. A new file of tests cannot, unless it sets up for others, or has a
// namesake that a report without files would count in place of an old test.
func (p *project) touchesOldTests(ctx context.Context) (bool, error) {
	var added strings.Builder
	for _, c := range p.changes {
		if !p.isTest(c.Path) {
			continue
		}
		if c.Op != workspace.Added || !looksLikeTest(c.Path) {
			return true, nil
		}
		source := p.listings[p.tree].text(c.Path)
		if path.Ext(c.Path) == ".go" && goSetUp.MatchString(source) {
			return true, nil
		}
		added.WriteString(source)
	}
	for _, c := range p.Test {
		base, err := p.standing(ctx, c)
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(base.Cases, func(old testCase) bool {
			return old.File == "" && strings.Contains(added.String(), old.Names[len(old.Names)-1])
		}) {
			return true, nil
		}
	}
	return false, nil
}
