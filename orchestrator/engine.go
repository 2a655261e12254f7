package orchestrator

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/drift"
	"github.com/lockflight/lockflight/gate/check"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/journal/sqlite"
	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/local"
)

// Options are the optional settings of [Open].
type Options struct {
	// Flows are the flows whose runs the engine can go on with, besides those
	// that were given to [Drive].
	Flows []Flow

	// Backend serves the runs that name no model.
	Backend agent.Backend
	// Models is what a new run names, unless its [Settings] do.
	Models Models
	// OpenModel returns the backend for a model spec. "ide" needs none.
	OpenModel func(spec string) (agent.Backend, error)
	// Extensions wrap the backend. The first sees a request first.
	Extensions []Extension

	// Budget holds where a run's own leaves a limit open.
	Budget agent.Budget
	Prices agent.Prices

	// Checks are detected where they are left out.
	Checks check.Config
	// Drift has the scanners and files of the drift gate.
	Drift drift.Options
	// CI and Preview are for the flows that push.
	CI      CI
	Preview Preview
	// Sandbox is [sandbox.Auto] by default.
	Sandbox sandbox.Sandbox
	// Tracker returns the hosted tracker. It is called when one is first needed,
	// and never for an item that is a file. The default is the local tracker.
	Tracker func(context.Context) (tracker.Tracker, error)

	// Home is the folder for state. The default is what [Home] returns.
	Home string
	// Store keeps the journals. The default is SQLite, under Home.
	Store journal.Store
	// Workers, if set, drive the runs in this engine's place. They need a Store
	// that is a [journal.Shared].
	Workers *Workers
	// Config holds a digest of each part of the program's configuration, by name.
	// A run records when they differ from those of its last pass.
	Config map[string]string
	// Observe is told what happens, from the goroutine in which it does.
	Observe func(Event)
}

// An Extension wraps a run's backend for one pass, as to give agents context or
// tools. If what it returns is an io.Closer, it is closed when the pass ends.
type Extension func(ctx context.Context, ws *workspace.Workspace, next agent.Backend) (agent.Backend, error)

// An Engine drives the runs of one repository. It is safe for concurrent use.
type Engine struct {
	opts    Options
	repo    *workspace.Repo
	dir     string
	store   journal.Store
	local   tracker.Tracker
	sandbox func() (sandbox.Sandbox, error)
	// rebuilt has the versions of runs whose results were brought to this machine.
	rebuilt sync.Map

	mu       sync.Mutex
	flows    map[string]Flow
	backends map[string]agent.Backend
	hosted   *tracker.Tracker
}

// Open returns the engine of the repository that holds dir.
func Open(ctx context.Context, dir string, opts *Options) (*Engine, error) {
	e := &Engine{flows: map[string]Flow{}, backends: map[string]agent.Backend{}, sandbox: sync.OnceValues(sandbox.Auto)}
	if opts != nil {
		e.opts = *opts
	}
	if _, shared := e.opts.Store.(journal.Shared); e.opts.Workers != nil && !shared {
		return nil, Refusef("workers need a store that they all share; give the engine one, such as the postgres package's")
	}
	var err error
	if e.repo, err = workspace.Find(ctx, dir); err != nil {
		return nil, Refuse(err)
	}
	home := e.opts.Home
	if home == "" {
		if home, err = Home(); err != nil {
			return nil, Refuse(err)
		}
	}
	// Worktrees of one repository share their runs, so the name comes from git's folder.
	name := fmt.Sprintf("%s-%.4x", workspace.Slug(filepath.Base(filepath.Dir(e.repo.GitDir))), sha256.Sum256([]byte(e.repo.GitDir)))
	if e.dir, err = filepath.Abs(filepath.Join(home, "repos", name)); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(e.dir, 0o700); err != nil {
		return nil, err
	}
	if e.store = e.opts.Store; e.store == nil {
		if e.store, err = sqlite.Open(ctx, e.dir); err != nil {
			return nil, err
		}
	}
	if e.opts.Sandbox != nil {
		e.sandbox = func() (sandbox.Sandbox, error) { return e.opts.Sandbox, nil }
	}
	for _, f := range e.opts.Flows {
		e.flows[f.name] = f
	}
	e.local = local.New(e.repo.Root, e.dir)
	return e, nil
}

// Home returns $LOCKFLIGHT_HOME, or else lockflight's folder among the user's state.
func Home() (string, error) {
	if dir := os.Getenv("LOCKFLIGHT_HOME"); dir != "" {
		return dir, nil
	}
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "lockflight"), nil
	}
	base, under := os.UserHomeDir, filepath.Join(".local", "state")
	switch runtime.GOOS {
	case "windows":
		base, under = os.UserCacheDir, "" // %LocalAppData%, which does not roam
	case "darwin":
		base, under = os.UserConfigDir, ""
	}
	dir, err := base()
	if err != nil {
		return "", fmt.Errorf("there is no folder for state (%w); set LOCKFLIGHT_HOME", err)
	}
	return filepath.Join(dir, under, "lockflight"), nil
}

// Close closes the store, unless it came from [Options].
func (e *Engine) Close() error {
	if e.opts.Store != nil {
		return nil
	}
	return e.store.Close()
}

// Repo returns the engine's repository.
func (e *Engine) Repo() *workspace.Repo { return e.repo }

// Dir returns the folder that holds the repository's state.
func (e *Engine) Dir() string { return e.dir }

// Item reads a work item: the path of a Markdown file, absolute or from the
// repository's root, or else an id or an address on the hosted tracker.
func (e *Engine) Item(ctx context.Context, ref string) (tracker.Item, error) {
	path := ref
	if !filepath.IsAbs(ref) {
		path = filepath.Join(e.repo.Root, ref)
	}
	_, err := os.Stat(path)
	t, err := e.Tracker(ctx, err == nil || filepath.Ext(ref) == ".md")
	if err != nil {
		return tracker.Item{}, err
	}
	item, err := t.Items.Item(ctx, ref)
	return item, Refuse(err)
}

// Tracker returns the hosted tracker, or the local one if that is asked for or
// there is no other.
func (e *Engine) Tracker(ctx context.Context, local bool) (tracker.Tracker, error) {
	if local || e.opts.Tracker == nil {
		return e.local, nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.hosted == nil {
		t, err := e.opts.Tracker(ctx)
		if err != nil {
			return tracker.Tracker{}, Refuse(err)
		}
		e.hosted = &t
	}
	return *e.hosted, nil
}

func (e *Engine) runDir(id string) string { return filepath.Join(e.dir, "runs", id) }
