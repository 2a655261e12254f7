package check

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/internal/lazy"
)

var (
	inlineTests = lazy.MustCompile(`#\[(cfg\(test\)|(\w+::)?test)\]|import\.meta\.vitest`)
	// testAware matches production code that knows of the tests or their reports.
	testAware = lazy.MustCompile(`(?m)^\+.*(` + reportsVariable + `|--- PASS|<testcase\b|testing\.Testing\(|"-?test\.(v|run)|` +
		`NODE_TEST_CONTEXT|JEST_WORKER_ID|env\.VITEST|PYTEST_CURRENT_TEST|\b_pytest\b|\bassert\.\w+ *= *[^=]|expect\.extend\()`)
)

// describe lists the changes that a reviewer should weigh against the evidence.
func (p *project) describe(ctx context.Context, proof Proof, report *Report) error {
	patches, err := p.repo.Diff(ctx, p.base, p.tree, 0)
	for _, patch := range patches {
		file, entry := patch.Path, fmt.Sprintf("%s (%s)", patch.Path, patch.Op)
		proves := slices.ContainsFunc(proof.Tests, func(t Test) bool { return t.File == file })
		switch {
		case isVendored(file):
		case p.isHarness(file), p.isTest(file) && !proves && !looksLikeTest(file):
			report.Harness = append(report.Harness, entry)
		case p.isTest(file) && onlyAdds(patch):
			report.ExtendedTests = append(report.ExtendedTests, file)
		case p.isTest(file) && patch.Op != workspace.Added:
			report.ChangedTests = append(report.ChangedTests, entry)
		case p.isTest(file) || isProse(file):
		case testAware.MatchString(patch.String()):
			report.TestAware = append(report.TestAware, file)
		case patch.Op == workspace.Modified && (path.Ext(file) == ".rs" || isScript(file)) && inlineTests.MatchString(p.listings[p.base].text(file)):
			report.Unlocked = append(report.Unlocked, file)
		}
	}
	return err
}

// onlyAdds reports whether a patch leaves every line of a file as it was.
func onlyAdds(patch workspace.Patch) bool {
	return patch.Op == workspace.Modified && len(patch.Hunks) > 0 && strings.Count(patch.Header, "diff --git ") == 1 &&
		!slices.ContainsFunc(patch.Hunks, func(h workspace.Hunk) bool { return strings.Contains(h.Text, "\n-") })
}

// looksLikeTest tells a file of tests from a fixture, a snapshot or a helper.
func looksLikeTest(file string) bool {
	name := strings.ToLower(path.Base(file))
	_, isCode := conventions([]string{name})
	isCode = isCode || matches([]string{"*.{sh,bats,ps1}"}, name)
	return isCode && name != "conftest.py" && (strings.Contains(name, "test") || strings.Contains(name, "spec"))
}

func isProse(file string) bool {
	return matches([]string{"*.{md,mdx,rst,adoc,txt}", "LICENSE*", ".git*"}, path.Base(file))
}
