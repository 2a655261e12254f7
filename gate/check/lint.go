package check

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/internal/lazy"
)

const maxLintOutput = 256 << 10

// Lint returns the gate "lint". It runs the lint commands and then the user's
// pre-commit hook, sandboxed, on a throw-away clone. What they newly refuse is a
// finding. Their edits go into the worktree, so that [gate.All] starts over.
func Lint[In, Out handoff.Handoff]() gate.Gate[In, Out] {
	return projectGate[In, Out]("lint", nil, (*project).lint)
}

// A linter is a lint command or a hook.
type linter struct {
	Command
	// version is a hook's digest, and empty for a command.
	version string
	run     func(context.Context, *workspace.Checkout, workspace.Tree) (edit, error)
}

func (p *project) lint(ctx context.Context, _ Proof) (gate.Verdict, error) {
	var linters []linter
	for _, c := range p.Lint {
		linters = append(linters, linter{Command: c, run: func(ctx context.Context, checkout *workspace.Checkout, _ workspace.Tree) (edit, error) {
			return runEdit(ctx, checkout, c.in(c.Run))
		}})
	}
	hooks, err := p.hooks(ctx)
	if err != nil {
		return gate.Verdict{}, err
	}
	if linters = append(linters, hooks...); len(linters) == 0 {
		return gate.Decide("There is no lint command and no commit hook."), nil
	}
	var report Report
	var findings handoff.Findings
	for _, l := range linters {
		now, err := p.lintOn(ctx, l, p.tree)
		if err != nil {
			return gate.Verdict{}, err
		}
		tree, dropped, err := p.keptEdits(ctx, now)
		if err != nil {
			return gate.Verdict{}, err
		}
		if tree != p.tree {
			v := gate.Decide(l.Run + " has edited the files, which must be checked again.")
			v.Outcome = gate.Revise
			return v, p.ws.Adopt(ctx, "lint-edits", tree)
		}
		if len(dropped) > 0 {
			findings = append(findings, handoff.Advisef("%s would change %s in more than layout. That was not taken, since those files are locked.", codes([]string{l.Run}), codes(dropped)))
		}
		if now.Exit == 0 {
			continue
		}
		complaint, old, err := p.complaint(ctx, l, now)
		switch what := ending(l.Command, now.Exit, now.TimedOut); {
		case err != nil:
			return gate.Verdict{}, err
		case old:
			report.LintFailing = append(report.LintFailing, l.String())
			findings = append(findings, handoff.Advisef("%s, as it does without the change. %s", what, sandbox.Denial(now.Output)))
		default:
			return refuse(l.Run+" refuses the change.", handoff.Blockf("%s. Mend what it reports; if that is in a test, dispute the test. %s\n\n%s",
				what, sandbox.Denial(complaint), quoted(ends(complaint, maxOutput)))), nil
		}
	}
	summary := "Lint has nothing against the change."
	if len(hooks) == len(linters) {
		summary = "The commit hook has nothing against the change."
	} else if len(hooks) > 0 {
		summary = "Lint and the commit hook have nothing against the change."
	}
	return gate.WithData(gate.Decide(summary, findings...), report)
}

func (p *project) lintOn(ctx context.Context, l linter, tree workspace.Tree) (edit, error) {
	return journal.Once(ctx, journal.KindCheck, "lint-"+digest(tree, l.Command, l.version, p.user.Setup), func(ctx context.Context) (e edit, err error) {
		err = p.ws.Isolated(ctx, tree, func(checkout *workspace.Checkout) error {
			if err := p.setUp(ctx, checkout, tree); err != nil {
				return err
			}
			e, err = l.run(ctx, checkout, tree)
			return err
		})
		return e, err
	})
}

var (
	numbers = lazy.MustCompile(`\d+|\s+`)
	// counting matches a linter's closing line, whose words change with its numbers.
	counting = lazy.MustCompile(`(?i)\d+ (problem|error|warning|issue|file)s?\b`)
)

// complaint returns what a failing linter says that it did not say of the base.
// If it fails there too, and says nothing new, the failure is old.
func (p *project) complaint(ctx context.Context, l linter, now edit) (text string, old bool, err error) {
	if files := p.listings[p.base]; len(p.atBase.Test) == 0 || !slices.ContainsFunc(files.paths, func(file string) bool { return under(l.Dir, file) }) {
		return now.Output, false, nil
	}
	base, err := p.lintOn(ctx, l, p.base)
	if err != nil || base.Exit == 0 || now.TimedOut && !base.TimedOut {
		return now.Output, false, err
	}
	// Lines move, so their numbers are left out of the comparison.
	said := map[string]int{}
	for line := range strings.Lines(base.Output) {
		said[numbers.ReplaceAllString(line, "")]++
	}
	var fresh strings.Builder
	for line := range strings.Lines(now.Output) {
		key := numbers.ReplaceAllString(line, "")
		if said[key]--; said[key] < 0 && !counting.MatchString(line) {
			fresh.WriteString(line)
		}
	}
	// A hook sees nothing staged on the base, so it may fail there for another reason.
	touches := l.version != "" || base.Output == "" || slices.ContainsFunc(p.changes, func(c workspace.Change) bool { return strings.Contains(now.Output, path.Base(c.Path)) })
	return fresh.String(), strings.TrimSpace(fresh.String()) == "" || !touches, nil
}

// layout matches what a formatter may add to a test or take from it.
var layout = lazy.MustCompile("[\\s;,()'\"`]+")

// keptEdits returns the tree with the edits that belong to the change: those to
// its own files, and those that a hook staged. An agent may have written what a
// linter runs, so locked files may change in layout only.
func (p *project) keptEdits(ctx context.Context, e edit) (_ workspace.Tree, dropped []string, _ error) {
	edits, err := p.repo.Changes(ctx, p.tree, e.Tree)
	if err != nil {
		return "", nil, err
	}
	bare := func(tree workspace.Tree, file string) []string {
		data, _ := p.repo.ReadFile(ctx, tree, file) // a file that is not there is empty
		var imports, rest []string
		for line := range strings.Lines(string(data)) {
			if importLine.MatchString(line) {
				imports = append(imports, layout.ReplaceAllString(line, ""))
			} else {
				rest = append(rest, layout.ReplaceAllString(line, ""))
			}
		}
		slices.Sort(imports)
		return append(imports, strings.Join(rest, ""))
	}
	own := p.changed(func(string) bool { return true })
	var kept []string
	for _, c := range edits {
		locked := p.isTest(c.Path) || workspace.Allow("**").Check(c) != nil
		switch {
		case !slices.Contains(own, c.Path) && !slices.Contains(e.Staged, c.Path):
		case locked && (c.Op != workspace.Modified || !slices.Equal(bare(p.tree, c.Path), bare(e.Tree, c.Path))):
			dropped = append(dropped, c.Path)
		default:
			kept = append(kept, c.Path)
		}
	}
	tree, err := p.repo.Overlay(ctx, p.tree, e.Tree, kept)
	return tree, dropped, err
}

// importLine matches a whole import on one line, which a formatter may move.
var importLine = lazy.MustCompile(`^(import .*['"];?|import [\w.]+;?|from \S+ import [\w, ]+|\t(\w+ )?"[\w./-]+")\s*$`)
