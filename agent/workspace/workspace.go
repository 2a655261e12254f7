package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/internal/atomicfile"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/internal/memo"
)

// Options say where a workspace lives. Dir is required.
type Options struct {
	// Dir is the workspace's own folder, outside the repository. Its last
	// element names the refs under refs/lockflight that keep its trees.
	Dir string
	// Base is the commit to start from. The default is HEAD.
	Base string
	// Sandbox confines commands. The default is [sandbox.Auto].
	Sandbox sandbox.Sandbox
	// Cache is a folder for build caches, which the workspaces of one
	// repository may share. The default is inside Dir.
	Cache string
	// Hide lists folders that commands must not read even if they lie among the
	// system's, as state under /opt would. Dir and the user's checkout are hidden.
	Hide []string
	// Here works in the repository's own checkout, in place of a worktree. Nothing
	// there is ever undone: a forbidden change is reported until it is taken
	// back. [Workspace.Run] is refused.
	Here bool
	// Prepare readies the worktree before an agent's command, as by installing
	// dependencies. It should return at once when there is nothing to do.
	Prepare func(context.Context, *Checkout) error
}

// A Workspace is one run's files. It is safe for concurrent use.
type Workspace struct {
	repo       *Repo
	refs       string
	base       string
	baseTree   Tree
	cache      string
	hide       []string
	unfiltered []string
	submodules []submodule
	sandbox    func() (sandbox.Sandbox, error)
	prepare    func(context.Context, *Checkout) error
	busy       *os.File
	stopAgeing func()

	work, checks *Checkout
	checking     sync.Mutex
	// Steps that change files take turns, and so do agents that write.
	stepping, writing sync.Mutex

	mu      sync.Mutex
	state   State // the last that was recorded
	lending bool
	seen    map[Tree]bool
	// pinned lists trees that between them hold all those in seen.
	pinned []Tree

	// cloning has the parts of a throw-away clone that last for the pass.
	cloning memo.Cache[[]byte]
}

// Open makes or reopens a workspace, and brings its files into line with the
// journal in ctx, if there is one. Close it when the pass ends.
func Open(ctx context.Context, repo *Repo, opts Options) (*Workspace, error) {
	if opts.Dir == "" {
		return nil, errors.New("workspace: Options.Dir is required")
	}
	if err := os.MkdirAll(opts.Dir, 0o700); err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(opts.Dir)
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	w := &Workspace{
		repo: repo, refs: refsOf(dir), cache: cmp.Or(opts.Cache, filepath.Join(dir, "cache")),
		prepare: opts.Prepare, sandbox: sync.OnceValues(sandbox.Auto), seen: map[Tree]bool{},
		hide: append([]string{dir, repo.Root, repo.GitDir}, opts.Hide...),
	}
	if w.cache, err = filepath.Abs(w.cache); err != nil {
		return nil, err
	}
	if w.unfiltered, err = repo.git().unfiltered(ctx); err != nil {
		return nil, err
	}
	if opts.Sandbox != nil {
		w.sandbox = func() (sandbox.Sandbox, error) { return opts.Sandbox, nil }
	}
	w.work, w.checks = w.checkout(dir, "agents"), w.checkout(dir, "checks")
	w.checks.sealed = true
	if opts.Here {
		w.work.dir, w.work.users, w.prepare = repo.Root, true, nil
	}
	if w.base, err = repo.Git(ctx, "rev-parse", "--verify", "--end-of-options", cmp.Or(opts.Base, "HEAD")+"^{commit}"); err != nil {
		return nil, err
	}
	if w.baseTree, err = repo.TreeOf(ctx, w.base); err != nil {
		return nil, err
	}
	if w.submodules, err = repo.submodules(ctx, repo.git(), "", w.base); err != nil {
		return nil, err
	}
	if w.busy, err = os.OpenFile(filepath.Join(dir, "busy"), os.O_CREATE|os.O_RDWR, 0o600); err != nil {
		return nil, err
	}
	if err := w.open(ctx); err != nil {
		return nil, errors.Join(err, w.busy.Close())
	}
	w.stopAgeing = w.ageSoon(ctx)
	return w, nil
}

var unfitForRef = lazy.MustCompile(`[^\pL\pN_-]`)

func refsOf(dir string) string {
	return "refs/lockflight/" + unfitForRef.ReplaceAllString(filepath.Base(dir), "-") + "/"
}

// checkout keeps the repository's folder name, which some tools go by.
func (w *Workspace) checkout(dir, role string) *Checkout {
	home := filepath.Join(dir, role)
	return &Checkout{ws: w, young: role == "agents", home: home, dir: filepath.Join(home, "files", filepath.Base(w.repo.Root))}
}

func (w *Workspace) open(ctx context.Context) error {
	if err := awaitOrphans(ctx, w.busy); err != nil {
		return err
	}
	for _, c := range []*Checkout{w.work, w.checks} {
		if err := errors.Join(os.RemoveAll(c.private("index.lock")), os.RemoveAll(c.private("submodule-index.lock"))); err != nil {
			return err
		}
	}
	if err := w.recall(ctx); err != nil {
		return err
	}
	if w.work.users {
		return w.openHere(ctx)
	}
	if !exists(w.work.private("pointer")) || !exists(w.work.dir) {
		if err := w.create(ctx); err != nil || !w.state.Open {
			return err
		}
	}
	if err := w.work.restorePointer(); err != nil {
		return err
	}
	return w.reconcile(ctx)
}

// create makes the worktree, with the last recorded tree in it. Its HEAD is
// detached, so the run's branch stays free for people to check out.
func (w *Workspace) create(ctx context.Context) error {
	c := w.work
	if err := RemoveAll(c.home); err != nil {
		return err
	}
	w.repo.registering.Lock()
	_, err := git{dir: w.repo.Root, inherit: w.busy}.run(ctx, "worktree", "add", "-f", "-f", "--detach", "--no-checkout", c.dir, w.base)
	w.repo.registering.Unlock()
	if err != nil {
		return err
	}
	pointer, err := os.ReadFile(filepath.Join(c.dir, ".git"))
	if err != nil {
		return err
	}
	if err := c.reset(ctx, w.baseTree); err != nil {
		return err
	}
	// People and agents each get an index of the base, so `git diff` shows the change.
	index := c.private("index")
	peoples, err := git{dir: c.dir}.text(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if err != nil {
		return err
	}
	if err := errors.Join(copyDated(index, peoples), copyDated(index, c.private("base-index")), c.fillSubmodules(ctx)); err != nil {
		return err
	}
	if w.state.Tree != w.baseTree {
		if err := c.reset(ctx, w.state.Tree); err != nil {
			return err
		}
	}
	return atomicfile.Write(c.private("pointer"), pointer, 0o600)
}

// Repo returns the repository that the workspace belongs to.
func (w *Workspace) Repo() *Repo { return w.repo }

// Dir returns the worktree's folder.
func (w *Workspace) Dir() string { return w.work.dir }

// Base returns the commit that the workspace started from.
func (w *Workspace) Base() string { return w.base }

// BaseTree returns the tree of [Workspace.Base].
func (w *Workspace) BaseTree() Tree { return w.baseTree }

// Sandbox returns what confines the workspace's commands.
func (w *Workspace) Sandbox() (sandbox.Sandbox, error) { return w.sandbox() }

// Run runs an agent's command in the worktree. Call it inside [Apply].
func (w *Workspace) Run(ctx context.Context, cmd Command) (Result, error) {
	notice := ""
	// The agent may have broken a manifest, and needs its shell to mend it.
	if err := w.Prepare(ctx); err != nil {
		notice = fmt.Sprintf("[the project's dependencies could not be installed: %v]\n", err)
	}
	result, err := w.work.Run(ctx, cmd)
	result.Output = notice + result.Output
	return result, err
}

// Home returns [Options.Dir], where a plug-in may keep files that last as long
// as the workspace and that no command can reach.
func (w *Workspace) Home() string { return filepath.Dir(w.work.home) }

// Permits returns nil, or why the policy would undo a write to the named file,
// so that a tool can refuse early.
func (w *Workspace) Permits(p Policy, name string) error {
	for part := range strings.SplitSeq(name, "/") {
		if strings.EqualFold(part, ".git") {
			return errors.New("git's own files cannot be changed")
		}
	}
	if w.inSubmodule(name) {
		return errSubmodule
	}
	op := Added
	if exists(filepath.Join(w.Dir(), name)) {
		op = Modified
	}
	return p.Check(Change{name, op})
}

// Remove deletes the workspace in dir. Whatever its worktree holds that was
// never recorded is saved to a ref first, and that ref is returned.
func Remove(ctx context.Context, repo *Repo, dir string, recorded Tree) (saved string, err error) {
	if dir, err = filepath.EvalSymlinks(dir); errors.Is(err, os.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	w := &Workspace{repo: repo, refs: refsOf(dir)}
	w.work = w.checkout(dir, "agents")
	if exists(w.work.private("pointer")) && exists(w.work.dir) {
		if w.unfiltered, err = repo.git().unfiltered(ctx); err != nil {
			return "", err
		}
		live, err := w.work.Snapshot(ctx)
		if err == nil && live != recorded {
			saved, err = w.save(ctx, live, "Files left in a worktree that was removed")
		}
		if err != nil {
			return "", err
		}
	}
	if err := RemoveAll(dir); err != nil {
		return saved, err
	}
	repo.registering.Lock()
	defer repo.registering.Unlock()
	_, _ = repo.Git(ctx, "worktree", "remove", "-f", "-f", w.work.dir) // it may never have been registered
	return saved, nil
}
