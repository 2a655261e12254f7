package check

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/handoff/plain"
)

// A project is a workspace's checks, for the length of one call.
type project struct {
	// Config is for the tree under check, and atBase for the base.
	Config
	atBase, user Config
	// isNew says that the base has no stack, so each tree is taken as it comes.
	isNew bool

	ws         *workspace.Workspace
	repo       *workspace.Repo
	shell      dialect
	base, tree workspace.Tree
	listings   map[workspace.Tree]*listing
	// changes lead from the base to the tree.
	changes []workspace.Change
}

func open(ctx context.Context, user Config, ws *workspace.Workspace, tree workspace.Tree) (*project, error) {
	if ws == nil {
		return nil, errors.New("checks need files to run on; give the work a workspace")
	}
	box, err := ws.Sandbox()
	if err != nil {
		return nil, err
	}
	p := &project{
		user: user, ws: ws, repo: ws.Repo(), shell: dialect(box.Shell()),
		base: ws.BaseTree(), tree: tree, listings: map[workspace.Tree]*listing{},
	}
	files, err := p.list(ctx, p.base)
	if err != nil {
		return nil, err
	}
	found, err := detectTree(files, p.base, box.Shell())
	if err != nil {
		return nil, err
	}
	if p.atBase, p.isNew = user.filled(found.Config), len(found.stacks) == 0; len(p.atBase.Test) == 0 && found.hasCode {
		return nil, ErrNoTestCommand
	}
	if p.Config, err = p.configFor(ctx, tree); err != nil {
		return nil, err
	}
	p.changes, err = p.repo.Changes(ctx, p.base, tree)
	return p, errors.Join(err, p.validate())
}

func (p *project) configFor(ctx context.Context, tree workspace.Tree) (Config, error) {
	if !p.isNew || tree == p.base {
		return p.atBase, nil
	}
	files, err := p.list(ctx, tree)
	c := p.user.filled(detect(files, string(p.shell)).Config)
	c.TestFiles = p.atBase.TestFiles
	return c, err
}

func (p *project) list(ctx context.Context, tree workspace.Tree) (*listing, error) {
	if l, ok := p.listings[tree]; ok {
		return l, nil
	}
	l, err := listTree(ctx, p.repo, tree)
	if err == nil {
		p.listings[tree] = l
	}
	return l, err
}

func (p *project) isTest(file string) bool { return matches(p.TestFiles, file) }

// isRunner reports whether a file says how the tests are run: a runner's
// settings, or a script that a command names.
func (p *project) isRunner(file string) bool {
	return !p.isTest(file) && (matches(runnerFiles, path.Base(file)) || p.Setup.mention(file) || p.Test.mention(file))
}

// isHarness reports whether a file is neither a test nor the code under test,
// and yet can decide a result.
func (p *project) isHarness(file string) bool {
	return isManifest(file) || isVendored(file) || p.isRunner(file)
}

func isVendored(file string) bool { return strings.Contains("/"+file, "/vendor/") }

// changed returns the changed files that keep accepts.
func (p *project) changed(keep func(file string) bool) []string {
	var files []string
	for _, c := range p.changes {
		if keep(c.Path) {
			files = append(files, c.Path)
		}
	}
	return files
}

// Prepare runs the setup commands in a checkout, unless they last ran there for
// the same manifests. It fits [workspace.Options.Prepare].
func (c Config) Prepare(ctx context.Context, checkout *workspace.Checkout) error {
	tree, err := checkout.Snapshot(ctx)
	if err != nil {
		return err
	}
	p, err := open(ctx, c, checkout.Workspace(), tree)
	if err != nil {
		return err
	}
	return p.setUp(ctx, checkout, tree)
}

// A setupError is a setup command that failed.
type setupError struct {
	command Command
	result  workspace.Result
	// blamed says that the tree has other manifests than the base.
	blamed bool
}

func (e *setupError) Error() string {
	return fmt.Sprintf("checks.setup %s: %s", ending(e.command, e.result.Exit, e.result.TimedOut), cure(e.result.Output, "checks.setup"))
}

// ending says how a command ended.
func ending(c Command, exit int, timedOut bool) string {
	if c.Via == CI && exit == 0 {
		return "CI passed"
	} else if c.Via == CI {
		return "CI failed"
	}
	if timedOut {
		return fmt.Sprintf("%s did not end within %s", plain.Code(c.String()), c.limit())
	}
	return fmt.Sprintf("%s exited with %d", plain.Code(c.String()), exit)
}

// cure returns one line with a command's output and what a person can do.
func cure(output, key string) string {
	hint := sandbox.Denial(output)
	if hint == "" {
		hint = "Mend that, or set " + key + " in lockflight.yaml, and try again."
	}
	if output = plain.Line(ends(output, 600)); output == "" {
		output = "it printed nothing"
	}
	return strings.TrimSuffix(output, ".") + ". " + hint
}

func (p *project) setUp(ctx context.Context, checkout *workspace.Checkout, tree workspace.Tree) error {
	config, err := p.configFor(ctx, tree)
	if err != nil {
		return err
	}
	files, err := p.list(ctx, tree)
	if err != nil {
		return err
	}
	key := config.Setup.key(files)
	if len(config.Setup) == 0 {
		return checkout.Provide(ctx, key, nil)
	}
	return checkout.Provide(ctx, key, func() error {
		for _, c := range config.Setup {
			c.Network = true
			result, err := checkout.Run(ctx, c.in(c.Run))
			if err != nil {
				return err
			}
			if result.Exit != 0 {
				result.Output = scrub(result.Output, checkout.Seen())
				return &setupError{c, result, key != p.atBase.Setup.key(p.listings[p.base])}
			}
		}
		return nil
	})
}

// key changes whenever setup must run again.
func (cs Commands) key(files *listing) string {
	var inputs []string
	for i, file := range files.paths {
		if len(cs) > 0 && (isManifest(file) || path.Base(file) == ".npmrc" || cs.mention(file)) {
			inputs = append(inputs, file, files.files[i].ID)
		}
	}
	return digest(cs, inputs)
}

// mention reports whether one of the commands names the file.
func (cs Commands) mention(file string) bool {
	return slices.ContainsFunc(cs, func(c Command) bool {
		return strings.Contains(c.Run+c.Select, path.Base(file)) && slices.ContainsFunc(strings.Fields(c.Run+" "+c.Select), func(word string) bool {
			word = word[strings.LastIndexByte(word, '=')+1:]
			return path.Join(c.Dir, cleanPath(strings.Trim(word, `"';`))) == file
		})
	})
}
