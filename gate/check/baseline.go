package check

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/handoff/plain"
)

// maxListed bounds each list of tests or files that is shown.
const maxListed = 30

// A Baseline sums up the tests on the base commit. Each test's result stays in
// the journal, where the gates find it.
type Baseline struct {
	// TestFiles holds the globs of the files that only a test writer changes.
	TestFiles []string `json:"test_files,omitempty"`
	// Commands has a line of Markdown for each test command.
	Commands []string `json:"commands,omitempty"`
	Passed   int      `json:"passed,omitempty"`
	Failed   int      `json:"failed,omitempty"`
	Skipped  int      `json:"skipped,omitempty"`
	// Failing and Flaky name the first few such tests.
	Failing []string `json:"failing,omitempty"`
	Flaky   []string `json:"flaky,omitempty"`
	// Hint names a grant, if a failing test seems to lack one.
	Hint string `json:"hint,omitempty"`
	// Coarse says that a command gives only an exit code.
	Coarse bool `json:"coarse,omitempty"`
	// Deferred says that the tests have not run yet; see [FinishBaseline].
	Deferred bool `json:"deferred,omitempty"`
	// Present holds a short hash of each test file's path, by which
	// [TestPolicy] tells the base's files from the test writer's own.
	Present string `json:"present,omitempty"`
}

// RunBaseline runs the tests on the workspace's base, and once more if any
// fails. A setup or a runner that does not work there is an error.
//
// Under `via: ci` a run takes a push, which needs consent, so the baseline is
// Deferred: it knows the test files, and no results.
func RunBaseline(ctx context.Context, ws *workspace.Workspace) (Baseline, error) {
	return runBaseline(ctx, ws, configOf(ctx).viaCI())
}

// FinishBaseline returns b, or if that is Deferred, the baseline that the
// [Remote] gives. Call it once pushing is allowed.
func FinishBaseline(ctx context.Context, ws *workspace.Workspace, b Baseline) (Baseline, error) {
	if !b.Deferred {
		return b, nil
	}
	return runBaseline(ctx, ws, false)
}

func runBaseline(ctx context.Context, ws *workspace.Workspace, deferred bool) (Baseline, error) {
	var base workspace.Tree
	if ws != nil {
		base = ws.BaseTree()
	}
	p, err := open(ctx, configOf(ctx), ws, base)
	if err != nil {
		return Baseline{}, err
	}
	b := Baseline{TestFiles: p.TestFiles, Deferred: deferred}
	present, paths := make(chan string, 1), p.listings[base].paths
	go func() { present <- testHashes(p.TestFiles, paths) }() // while the tests run
	for _, c := range p.Test {
		if b.Commands = append(b.Commands, c.markdown()); deferred {
			continue
		}
		s, err := p.standing(ctx, c)
		if err != nil {
			return Baseline{}, err
		}
		b.Coarse, b.Hint = b.Coarse || s.coarse, cmp.Or(b.Hint, s.Hint)
		b.Failing, b.Flaky = append(b.Failing, s.failing()...), append(b.Flaky, s.flaky...)
		for _, t := range s.tests {
			b.Passed, b.Failed, b.Skipped = b.Passed+t.pass, b.Failed+t.fail, b.Skipped+t.skip
		}
	}
	b.Failing, b.Flaky = firstFew(b.Failing), firstFew(b.Flaky)
	b.Present = <-present
	return b, nil
}

// testHashes returns [Baseline.Present] for the paths.
func testHashes(globs, paths []string) string {
	var hashes strings.Builder
	for _, file := range paths {
		if matches(globs, file) {
			hashes.WriteString(pathHash(file))
		}
	}
	return hashes.String()
}

// markdown keeps the folder out of the code span, which an agent may copy.
func (c Command) markdown() string {
	if c.Dir == "" || c.Via == CI {
		return plain.Code(c.String())
	}
	return plain.Code(c.Run) + " in " + plain.Code(c.Dir)
}

const pathHashLength = 6

func pathHash(file string) string {
	sum := sha256.Sum256([]byte(strings.ToLower(file)))
	return base64.RawURLEncoding.EncodeToString(sum[:])[:pathHashLength]
}

// had reports whether the base has a test file.
func (b Baseline) had(file string) bool {
	hash := pathHash(file)
	for rest := b.Present; len(rest) >= pathHashLength; rest = rest[pathHashLength:] {
		if rest[:pathHashLength] == hash {
			return true
		}
	}
	return false
}

// Markdown returns the baseline for an agent or a person.
func (b Baseline) Markdown() string {
	var s strings.Builder
	switch {
	case b.Deferred:
		s.WriteString("The tests run only in CI, which will be asked once the plan is approved. Each tree to be checked is pushed.\n")
	case len(b.Commands) == 0:
		s.WriteString("There is no code yet. The test command will be found from the manifest that comes with the first tests.\n")
	case b.Passed+b.Failed+b.Skipped == 0 && !b.Coarse:
		s.WriteString("There are no tests yet.\n")
	case b.Passed+b.Failed+b.Skipped > 0:
		fmt.Fprintf(&s, "Tests before the change: %d pass, %d fail, %d skipped.\n", b.Passed, b.Failed, b.Skipped)
	}
	if b.Coarse {
		s.WriteString("A test command passes before the change, but gives only an exit code, so its evidence is coarse.\n")
	}
	if len(b.Commands) > 0 {
		s.WriteString("\nTest commands:\n\n- " + strings.Join(b.Commands, "\n- ") + "\n")
	}
	if strings.Contains(strings.Join(b.Commands, ""), reportsVariable) {
		s.WriteString("\nOnly the engine sets " + plain.Code(reportsVariable) + ". To run tests yourself, leave out the flags that choose a reporter or name a report.\n")
	}
	s.WriteString(section("Already failing", b.Failing) + section("Flaky", b.Flaky))
	if b.Hint != "" {
		s.WriteString("\n" + b.Hint + "\n")
	}
	fmt.Fprintf(&s, "\nTest files are those that match %s. One that exists may be changed only if the plan names it. "+
		"A test that passes now must go on passing as it is written now, unless the plan retires it by name.\n", codes(b.TestFiles))
	return s.String()
}

// usable returns an error for a base run that shows only that the runner is broken.
func (p *project) usable(c Command, r result) error {
	const notFound = 127 // a shell's exit code for a program that is not there
	hasTests := slices.ContainsFunc(p.listings[p.base].paths, func(file string) bool { return p.isTest(file) && c.mayRun(file) })
	what, output := ending(c, r.Exit, r.TimedOut), r.Output
	switch {
	case r.TimedOut:
		return fmt.Errorf("before any change, checks.test %s; mend the test that hangs, or give the command a longer timeout in lockflight.yaml", what)
	case r.Problem != "":
		output = r.Problem + ". " + output
	case len(r.Cases) > 0 || r.Exit == 0 && len(r.Broken) == 0:
		return nil
	case len(r.Broken) > 0:
		output = r.Broken[0].Message + "\n" + output
	case !hasTests && r.Exit != notFound && (r.Reported || strings.Contains(output, "matched no packages") || p.isEmpty()):
		return nil
	}
	return fmt.Errorf("before any change, checks.test %s and ran no test that could be read: %s", what, cure(output, "checks.test"))
}

func (p *project) isEmpty() bool {
	_, hasCode := conventions(p.listings[p.base].paths)
	return !hasCode
}

// A standing is how one command's tests stand on a tree, after a second run if
// the first had failures.
type standing struct {
	result
	tests map[string]tally
	ids   []string
	flaky []string
	// coarse says that there is only the exit code to go by.
	coarse bool
}

func standingOf(c Command, r result) standing {
	s := standing{result: r, coarse: !c.reports() && !r.Reported && r.Problem == ""}
	s.tests, s.ids = r.Cases.tallies()
	for _, id := range s.ids {
		if s.tests[id].odd > 0 {
			s.flaky = append(s.flaky, s.tests[id].shown.label())
		}
	}
	return s
}

// mend gives each test the better of its two results. One that failed in
// either and passed in the other is flaky.
func (s *standing) mend(second result) {
	tests, ids := second.Cases.tallies()
	for _, id := range ids {
		was, known := s.tests[id]
		now := tests[id]
		if was.fail != now.fail && was.pass != now.pass && known {
			s.flaky = append(s.flaky, now.shown.label())
		}
		if !known {
			s.ids = append(s.ids, id)
		}
		if !known || now.pass > was.pass {
			s.tests[id] = now
		}
	}
	s.Broken = slices.DeleteFunc(slices.Clone(s.Broken), func(b brokenUnit) bool {
		loads := second.Reported && !second.TimedOut && !slices.ContainsFunc(second.Broken, func(again brokenUnit) bool { return again.File == b.File })
		if loads {
			s.flaky = append(s.flaky, b.File)
		}
		return loads
	})
	if second.clean() && (second.Reported || !s.Reported) {
		if s.unexplained() && len(s.flaky) == 0 {
			s.flaky = append(s.flaky, "the test command as a whole")
		}
		s.Exit, s.TimedOut, s.Problem, s.Reported = 0, false, "", second.Reported
	}
}

func (s standing) failing() []string {
	var labels []string
	for _, b := range s.Broken {
		labels = append(labels, b.File+" (does not build)")
	}
	for _, id := range s.ids {
		if t := s.tests[id]; t.fail > 0 {
			labels = append(labels, t.shown.label())
		}
	}
	return labels
}

// standing returns how a command's tests stand on the base.
func (p *project) standing(ctx context.Context, c Command) (standing, error) {
	if !slices.ContainsFunc(p.atBase.Test, func(had Command) bool { return digest(had) == digest(c) }) {
		return standingOf(c, result{}), nil
	}
	first, err := p.try(ctx, trial{tree: p.base, command: c})
	s := standingOf(c, first)
	if err != nil || first.clean() || len(first.Cases) == 0 {
		return s, err
	}
	second, err := p.try(ctx, trial{tree: p.base, command: c, again: true})
	s.mend(second)
	return s, err
}

func firstFew(items []string) []string {
	if items = unique(items); len(items) > maxListed+1 {
		return append(items[:maxListed], fmt.Sprintf("… and %d more", len(items)-maxListed))
	}
	return items
}

func codes(items []string) string {
	spans := firstFew(items)
	for i, item := range spans {
		spans[i] = plain.Code(item)
	}
	return strings.Join(spans, ", ")
}

// section returns a titled list, or "" for no items.
func section(title string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	var s strings.Builder
	s.WriteString("\n" + title + ":\n\n")
	for _, item := range items {
		s.WriteString("- " + plain.Code(item) + "\n")
	}
	return s.String()
}
