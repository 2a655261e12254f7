package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/internal/testenv"
)

func clone(t *testing.T, from string, flags ...string) string {
	dir := must(filepath.EvalSymlinks(t.TempDir()))(t)
	testenv.Git(t, dir, append(append([]string{"clone", "-q"}, flags...), "file://"+filepath.ToSlash(from), ".")...)
	return dir
}

func withSubmodule(t *testing.T) string {
	dir := testenv.Repo(t, files{"a": "1"})
	testenv.Git(t, dir, "-c", "protocol.file.allow=always", "submodule", "add", "-q", testenv.Repo(t, files{"data": "inner"}), "libs/sub")
	testenv.Commit(t, dir, nil)
	return dir
}

func TestGitCases(t *testing.T) {
	t.Parallel()
	t.Run("git-1", func(t *testing.T) {
		dir := testenv.Repo(t, files{"a": "1", "b": "1"})
		testenv.Write(t, dir, files{"a": "stashed"})
		testenv.Git(t, dir, "stash", "-q")
		testenv.Write(t, dir, files{"a": "staged"})
		testenv.Git(t, dir, "add", "a")
		testenv.Write(t, dir, files{"b": "unstaged", "c": "untracked"})
		users := func() []any {
			return []any{read(t, dir), must(os.ReadFile(filepath.Join(dir, ".git/index")))(t), testenv.Git(t, dir, "rev-parse", "HEAD", "stash", "--symbolic-full-name", "HEAD")}
		}
		before := users()
		r := startIn(t, dir)
		tree := r.change(anything, files{"d": "new"}).Tree
		require.NoError(t, r.repo.Advance(r.ctx, "work", "", must(r.repo.Commit(r.ctx, tree, "Add d", r.w.Base()))(t)))
		assert.Equal(t, "d", r.git("diff", "--name-only", "main", "work"))
		assert.Equal(t, before, users())
	})
	t.Run("git-2", func(t *testing.T) {
		origin := testenv.Repo(t, nil)
		testenv.Git(t, origin, "branch", "-m", "trunk")
		r := startIn(t, clone(t, origin))
		r.git("remote", "set-head", "origin", "-d")
		r.git("switch", "-qc", "main")
		assert.Equal(t, Base{"trunk", r.w.Base()}, must(r.repo.Base(r.ctx, ""))(t))
		_, err := r.repo.Base(r.ctx, "absent")
		assert.ErrorContains(t, err, "--base")
	})
	t.Run("git-3", func(t *testing.T) {
		r := start(t, files{"a": "1"})
		tree := r.change(anything, files{"a": "2"}).Tree
		commit := must(r.repo.Commit(r.ctx, tree, "Change", r.w.Base()))(t)
		require.NoError(t, r.repo.Advance(r.ctx, "lf/item", "", commit))
		r.pause(func() { require.NoError(t, os.RemoveAll(r.opts.Dir)) })
		assert.Equal(t, files{"a": "2"}, r.onDisk())
		assert.NoError(t, r.repo.Advance(r.ctx, "lf/item", "", commit))
		assert.ErrorIs(t, r.repo.Advance(r.ctx, "lf/item", "", r.w.Base()), ErrBranchMoved)
		assert.ErrorContains(t, r.repo.Advance(r.ctx, "main", r.w.Base(), commit), "checked out")
		for name, want := range map[string]string{"LF/Item": "LF/Item-2", "lf": "lf-2", "main/x": "main-x", "free": "free"} {
			assert.Equal(t, want, must(r.repo.FreeBranch(r.ctx, name))(t))
		}
	})
	t.Run("git-4", func(t *testing.T) {
		for title, want := range map[string]string{
			"検索が遅い": "", "🔥": "", "-a..b: c.lock": "a-b-c-lock", strings.Repeat("x", 300): strings.Repeat("x", maxSlug), "Crème Brûlée": "creme-brulee",
		} {
			assert.Equal(t, want, Slug(title))
		}
	})
	t.Run("git-5", func(t *testing.T) {
		r := startIn(t, withSubmodule(t))
		assert.Equal(t, "inner", r.onDisk()["libs/sub/data"])
		assert.Error(t, r.w.Permits(anything, "libs/sub/data"))
		tree := r.change(anything, files{"a": "2", "libs/sub/data": "edited", "libs/sub/new": ""}).Tree
		assert.Equal(t, []Change{{"a", Modified}}, r.changes(tree))
		for range 2 {
			require.NoError(t, r.w.Isolated(r.ctx, tree, func(c *Checkout) error {
				assert.Equal(t, "inner", read(t, c.Dir())["libs/sub/data"])
				testenv.Write(t, c.Dir(), files{"libs/sub/data": "a check's edit"})
				return nil
			}))
		}
		replaced := r.apply(r.ctx, anything, func() {
			require.NoError(t, os.RemoveAll(filepath.Join(r.w.Dir(), "libs")))
			r.write(files{"libs": "a file"})
		})
		assert.Equal(t, tree, replaced.Tree)
		assert.Empty(t, must(Remove(r.ctx, r.repo, r.opts.Dir, tree))(t))
		assert.Empty(t, r.git("status", "--short"))

		empty := must(Find(r.ctx, clone(t, r.repo.Root)))(t)
		_, err := Open(r.ctx, empty, Options{Dir: t.TempDir()})
		assert.ErrorContains(t, err, "git submodule update")
	})
	t.Run("git-6", func(t *testing.T) {
		r := start(t, files{"a": "1"})
		require.NoError(t, r.w.Isolated(r.ctx, r.w.BaseTree(), func(c *Checkout) error {
			testenv.Write(t, c.Dir(), files{"cover.out": ""})
			return nil
		}))
		assert.Equal(t, files{"a": "1"}, r.onDisk())
		assert.Empty(t, r.changes(r.change(anything, files{"__pycache__/a.pyc": ""}).Tree))
	})
	t.Run("git-7", func(t *testing.T) {
		r := start(t, nil)
		before := r.git("config", "--local", "--list")
		author := func() string {
			return r.git("log", "-1", "--format=%an", must(r.repo.Commit(r.ctx, r.w.BaseTree(), "Nothing"))(t))
		}
		assert.Equal(t, "lockflight", author())
		assert.Equal(t, before, r.git("config", "--local", "--list"))
		r.git("config", "user.name", "user")
		r.git("config", "user.email", "user@example.com")
		assert.Equal(t, "user", author())
	})
	t.Run("git-8", func(t *testing.T) {
		origin := testenv.Repo(t, files{"a": "old\n"})
		old := Tree(testenv.Git(t, origin, "rev-parse", "HEAD^{tree}"))
		testenv.Commit(t, origin, files{"a": "1\n"})
		r := startIn(t, clone(t, origin, "--depth=1"))
		tree := r.change(anything, files{"a": "2\n"}).Tree
		assert.Len(t, must(r.repo.Diff(r.ctx, r.w.BaseTree(), tree, 3))(t), 1)
		_, err := r.repo.Diff(r.ctx, old, tree, 3)
		assert.Error(t, err)
	})
}

func TestLineEnds(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ autocrlf, attributes, onDisk, stored string }{
		"as they are":           {"false", "", "1\n", "2\r\n"},
		"autocrlf":              {"true", "", "1\r\n", "2\n"},
		"against the attribute": {"false", "* text", "1\n", "2\n"},
		"eol":                   {"false", "*.txt text eol=crlf", "1\r\n", "2\n"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := testenv.Repo(t, files{"lf.txt": "1\n", "crlf.txt": "1\r\n", "mixed.txt": "1\r\n2\n"})
			testenv.Write(t, dir, files{".gitattributes": c.attributes})
			testenv.Git(t, dir, "add", ".gitattributes")
			testenv.Git(t, dir, "commit", "-qm", "Attributes")
			testenv.Git(t, dir, "config", "core.autocrlf", c.autocrlf)
			r := startIn(t, dir)
			before := r.onDisk()
			assert.Equal(t, c.onDisk, before["lf.txt"])
			r.pause(func() { r.write(before) })
			assert.False(t, r.edited())
			s := r.change(Allow("lf.txt"), files{"lf.txt": "2\r\n", "crlf.txt": "2\r\n"})
			assert.Equal(t, []Change{{"lf.txt", Modified}}, r.changes(s.Tree))
			assert.Equal(t, c.stored, r.stored(s.Tree, "lf.txt"))
			assert.Equal(t, "1\r\n", r.onDisk()["crlf.txt"])
		})
	}
}

func TestAnAgentsAttributesRunNothingAndHideNothing(t *testing.T) {
	mark := filepath.ToSlash(filepath.Join(t.TempDir(), "ran"))
	dir := testenv.Repo(t, files{"a.js": "1\n", "locked": "1\n", ".gitattributes": "a.js -diff\n"})
	for _, key := range []string{"filter.one.clean", "filter.one.smudge", "filter.Two.x.process", "diff.one.textconv", "diff.one.command"} {
		testenv.Git(t, dir, "config", key, "touch '"+mark+"'; cat")
	}
	testenv.Git(t, dir, "config", "filter.one.required", "true")
	r := startIn(t, dir)
	tree := r.change(Allow("*.js", "*.ps1", ".gitattributes"), files{
		".gitattributes": "* filter=one diff=one\n*.js binary\nb.js filter=Two.x\n*.ps1 working-tree-encoding=UTF-16\n",
		"a.js":           "2\n", "b.js": "evil() // \x00\n", "c.ps1": "not UTF-16\n", "locked": "2\n",
	}).Tree
	require.NoError(t, r.w.Isolated(r.ctx, tree, func(*Checkout) error { return nil }))
	patches := must(r.repo.Diff(r.ctx, r.w.BaseTree(), tree, 3))(t)
	require.Len(t, patches, 4)
	for i, want := range []string{"\n+2\n", "\n+evil()", "\n+not UTF-16\n"} {
		assert.Contains(t, patches[i+1].String(), want)
	}
	r.write(files{"a.js": "3\n"})
	must(Remove(r.ctx, r.repo, r.opts.Dir, tree))(t)
	assert.NoFileExists(t, mark)
}

func TestANestedRepositoryCountsAsFiles(t *testing.T) {
	r := start(t, nil)
	s := r.apply(r.ctx, anything, func() {
		r.write(files{"app/main": "1"})
		testenv.Git(t, filepath.Join(r.w.Dir(), "app"), "init", "-q")
	})
	assert.Equal(t, []Change{{"app/main", Added}}, r.changes(s.Tree))
}

func TestFindNamesTheCure(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := Find(t.Context(), dir)
	assert.ErrorContains(t, err, "git init")
	testenv.Git(t, dir, "init", "-q")
	_, err = must(Find(t.Context(), dir))(t).Base(t.Context(), "")
	assert.ErrorContains(t, err, "no commits")
}
