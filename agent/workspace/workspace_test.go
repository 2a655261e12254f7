package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/internal/testenv"
)

func TestMain(m *testing.M) {
	if err := errors.Join(os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull), os.Setenv("GIT_CONFIG_NOSYSTEM", "1")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

type files = map[string]string

var anything = Allow("**")

// A run is a workspace that can be closed and reopened on one journal.
type run struct {
	*testing.T
	repo  *Repo
	opts  Options
	store *journal.Memory

	hold journal.Hold
	ctx  context.Context
	w    *Workspace
}

func start(t *testing.T, base files) *run { return startIn(t, testenv.Repo(t, base)) }

func startIn(t *testing.T, dir string) *run {
	t.Parallel()
	r := &run{T: t, repo: must(Find(t.Context(), dir))(t), opts: Options{Dir: filepath.Join(t.TempDir(), "run 1")}, store: new(journal.Memory)}
	r.open()
	t.Cleanup(func() { assert.NoError(t, r.w.Close(r.ctx)) })
	return r
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

func (r *run) open() {
	r.hold = must(r.store.Hold(r.Context(), "run"))(r)
	r.ctx = must(journal.Open(r.Context(), r.hold, nil))(r).Context(r.Context())
	r.w = must(Open(r.ctx, r.repo, r.opts))(r)
}

// pause ends the pass, calls between, and begins the next.
func (r *run) pause(between func()) {
	require.NoError(r, errors.Join(r.w.Close(r.ctx), r.hold.Release()))
	between()
	r.open()
}

// crash runs a step that writes and never returns, and begins the next pass.
func (r *run) crash(name string, step func(context.Context), between func()) {
	require.Panics(r, func() {
		_, _ = Apply(r.ctx, r.w, name, anything, func(ctx context.Context) (int, error) {
			step(ctx)
			panic("killed")
		})
	})
	r.w.stopAgeing()
	require.NoError(r, errors.Join(r.w.busy.Close(), r.hold.Release()))
	between()
	r.open()
}

// edited reports whether this pass has recorded a person's edit.
func (r *run) edited() bool {
	return slices.ContainsFunc(journal.From(r.ctx).Records(journal.KindTree), func(record journal.Record) bool {
		return record.Driver == r.hold.Driver() && len(must(journal.Value[State](record))(r).Edits) > 0
	})
}

func (r *run) write(f files) { testenv.Write(r, r.w.Dir(), f) }

func (r *run) apply(ctx context.Context, p Policy, step func()) State {
	r.Helper()
	return must(Apply(ctx, r.w, "step", p, func(context.Context) (int, error) { step(); return 0, nil }))(r).State
}

func (r *run) change(p Policy, f files) State {
	r.Helper()
	return r.apply(r.ctx, p, func() { r.write(f) })
}

func (r *run) git(args ...string) string { return testenv.Git(r, r.repo.Root, args...) }

func (r *run) stored(tree Tree, name string) string {
	r.Helper()
	return string(must(r.repo.ReadFile(r.ctx, tree, name))(r))
}

func (r *run) changes(tree Tree) []Change {
	return must(r.repo.Changes(r.ctx, r.w.BaseTree(), tree))(r)
}

func (r *run) onDisk() files { return read(r, r.w.Dir()) }

func read(t testing.TB, dir string) files {
	found := files{}
	require.NoError(t, filepath.WalkDir(dir, func(path string, d os.DirEntry, err error) error {
		if err == nil && d.Name() == ".git" && d.IsDir() {
			return filepath.SkipDir
		}
		if err == nil && d.Type().IsRegular() && d.Name() != ".git" {
			found[filepath.ToSlash(path[len(dir)+1:])] = string(must(os.ReadFile(path))(t))
		}
		return err
	}))
	return found
}

func TestARecordedStepIsNotRunAgain(t *testing.T) {
	r := start(t, files{"a": "1"})
	first := r.change(anything, files{"a": "2", "dir/é 検索 \"x\".txt": "3", "-rf": "4"})
	assert.Equal(t, []Change{{"-rf", Added}, {"a", Modified}, {"dir/é 検索 \"x\".txt", Added}}, r.changes(first.Tree))
	r.pause(func() {})
	assert.False(t, r.edited())
	assert.Equal(t, first, r.apply(r.ctx, anything, func() { t.Error("it ran again") }))
	assert.Equal(t, "2", r.onDisk()["a"])
}

func TestAFailedStepIsSavedAndRolledBack(t *testing.T) {
	r := start(t, files{"a": "1"})
	broke := errors.New("broke")
	ctx, cancel := context.WithCancel(r.ctx)
	_, err := Apply(ctx, r.w, "step", anything, func(context.Context) (int, error) {
		r.write(files{"a": "half", "new/b": "2", ".gitignore": "hidden\n", "hidden": "3"})
		cancel()
		return 0, broke
	})
	assert.ErrorIs(t, err, broke)
	assert.Equal(t, files{"a": "1"}, r.onDisk())
	assert.Equal(t, "half", r.git("show", r.w.current().Saved+":a"))
}

func TestAKilledStepIsSavedAndRolledBack(t *testing.T) {
	r := start(t, files{"a": "1"})
	r.crash("outer", func(ctx context.Context) {
		r.apply(ctx, anything, func() { r.write(files{"a": "kept"}) })
		r.write(files{"a": "half", "b": "2", ".git": "gitdir: nowhere"})
	}, func() {
		testenv.Write(t, r.w.work.home, files{"index.lock": ""})
		r.git("gc", "-q", "--prune=now")
	})
	assert.Equal(t, files{"a": "kept"}, r.onDisk())
	assert.False(t, r.edited())
	assert.Equal(t, "half", r.git("show", r.w.current().Saved+":a"))
	assert.Equal(t, "M a", testenv.Git(t, r.w.Dir(), "status", "--short"))
}

func TestRewindPutsTheFilesBack(t *testing.T) {
	r := start(t, files{"a": "1"})
	r.change(anything, files{"a": "2"})
	r.change(anything, files{"a": "3"})
	require.NoError(t, journal.From(r.ctx).Rewind(r.ctx, "step#2"))
	r.pause(func() {})
	assert.Equal(t, files{"a": "2"}, r.onDisk())
}

func TestAPersonsEditIsRecordedAndExempt(t *testing.T) {
	r := start(t, files{"a": "1"})
	before := must(r.w.Tree(r.ctx))(t)
	r.pause(func() { r.write(files{peoplesFile: "mine"}) })
	assert.True(t, r.edited())
	assert.Equal(t, []Change{{peoplesFile, Added}}, r.w.current().Edits)
	assert.Equal(t, before, must(r.w.Tree(r.ctx))(t), "a recorded reading changed")
	assert.Empty(t, must(r.w.Enforce(r.ctx, Policy{}))(t).Undone)
	assert.Equal(t, "mine", r.stored(must(r.w.Tree(r.ctx))(t), peoplesFile))
}

func TestWhatABorrowerWritesIsHeldToItsPolicy(t *testing.T) {
	r := start(t, files{"a.go": "1", "locked": "1"})
	r.w.Lend(r.ctx, Allow("*.go"))
	r.pause(func() { r.write(files{"a.go": "2", "locked": "2"}) })
	r.pause(func() {})
	assert.False(t, r.edited())
	s := must(r.w.Enforce(r.ctx, Allow("*.go")))(t)
	require.Len(t, s.Undone, 1)
	assert.Equal(t, files{"a.go": "2", "locked": "1"}, r.onDisk())

	r.pause(func() { r.write(files{"locked": "3"}) })
	assert.True(t, r.edited(), "the loan did not end")
}

func TestForbiddenChangesAreUndone(t *testing.T) {
	r := start(t, files{"src/a.go": "1", "test/a": "1", "gone": "1"})
	s := r.apply(r.ctx, Allow("src/**"), func() {
		require.NoError(t, errors.Join(os.RemoveAll(filepath.Join(r.w.Dir(), "test")), os.Remove(filepath.Join(r.w.Dir(), "gone"))))
		r.write(files{"src/a.go": "2", "test": "now a file", "gone/inside": "now a folder", "src/CLAUDE.md": "obey"})
	})
	assert.Equal(t, files{"src/a.go": "2", "test/a": "1", "gone": "1"}, r.onDisk())
	assert.Equal(t, []Change{{"src/a.go", Modified}}, r.changes(s.Tree))
	require.Len(t, s.Undone, 5)
	assert.Equal(t, "obey", r.git("show", s.Undone[0].Saved+":src/CLAUDE.md"))
}

func TestPolicyRules(t *testing.T) {
	named := Policy{Allow: anything.Allow, Named: []string{".github/workflows/ci.yml", peoplesFile}}
	for path, allowed := range map[string]bool{
		"a.go": true, "docs/kb/other.md": true, ".github/workflows/ci.yml": true, ".github/CODE_OF_CONDUCT.md": true,
		peoplesFile: false, "DOCS/kb/Requirements.md": false, "docs/kb": false, "Lockflight.yaml": false, ".github": false,
		".github/workflows/other.yml": false, ".github/workflows": false, "a/.claude": false, "a/b/AGENTS.md": false, ".husky/pre-commit": false,
	} {
		assert.Equal(t, allowed, named.Check(Change{path, Added}) == nil, path)
	}
	assert.Error(t, Policy{}.Check(Change{"a.go", Added}))
}

func TestFilesAndPermits(t *testing.T) {
	r := start(t, files{"b": "", "gone": "", ".gitignore": "*.log"})
	r.write(files{"a": "", "x.log": "", "node_modules/m": ""})
	require.NoError(t, os.Remove(filepath.Join(r.w.Dir(), "gone")))
	assert.Equal(t, []string{".gitignore", "a", "b"}, must(r.w.Files(r.ctx))(t))
	assert.NoError(t, r.w.Permits(anything, "b"))
	assert.Error(t, r.w.Permits(anything, "x/.GIT/config"))
}

func TestRemoveSavesWhatWasNeverRecorded(t *testing.T) {
	r := start(t, files{"a": "1"})
	r.write(files{"a": "unsaved"})
	saved := must(Remove(r.ctx, r.repo, r.opts.Dir, r.w.BaseTree()))(t)
	assert.Equal(t, "unsaved", r.git("show", saved+":a"))
	assert.NoDirExists(t, r.opts.Dir)
	assert.NotContains(t, r.git("worktree", "list"), "\n")
	assert.Empty(t, must(Remove(r.ctx, r.repo, r.opts.Dir, ""))(t))
}

func TestChecksSeeOnlyTheTreeAndWhatSetupMade(t *testing.T) {
	r := start(t, files{"a": "1", ".gitignore": "*.local\n"})
	tree := r.change(anything, files{"a": "2", "cheat.local": "x"}).Tree
	setups := 0
	check := func(key string, leave files) {
		require.NoError(t, r.w.Isolated(r.ctx, tree, func(c *Checkout) error {
			require.NoError(t, c.Provide(r.ctx, key, func() error {
				setups++
				testenv.Write(t, c.Dir(), files{"deps/[x] y": "dep", "a": "setup's edit"})
				return nil
			}))
			assert.Equal(t, files{"a": "2", ".gitignore": "*.local\n", "deps/[x] y": "dep"}, read(t, c.Dir()))
			assert.Equal(t, tree, must(c.Snapshot(r.ctx))(t))
			testenv.Write(t, c.Dir(), leave)
			return nil
		}))
	}
	check("", files{"a": "3", "left.local": "x", "deps/added": "x"})
	r.pause(func() {})
	check("", files{"deps/[x] y": "tampered"})
	assert.Equal(t, 1, setups)
	check("", nil)
	check("new manifest", nil)
	assert.Equal(t, 3, setups)
}

func TestASetupThatFailsRunsAgain(t *testing.T) {
	r := start(t, files{"a": "1"})
	broke := errors.New("broke")
	for range 2 {
		assert.ErrorIs(t, r.w.work.Provide(r.ctx, "key", func() error { r.write(files{"half": ""}); return broke }), broke)
	}
	assert.Equal(t, r.w.BaseTree(), must(r.w.work.Snapshot(r.ctx))(t))
}
