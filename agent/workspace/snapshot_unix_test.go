//go:build unix

package workspace

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/internal/testenv"
)

var places = []string{"a", "b", "a/a", "a/b", "b/a", "a/a/a", "x.log"}

// meddle does one thing at random to a folder. Many of them fail, which is no matter.
func meddle(random *rand.Rand, dir string) {
	place := func() string { return filepath.Join(dir, places[random.IntN(len(places))]) }
	at := place()
	switch random.IntN(7) {
	case 0:
		_ = os.RemoveAll(at)
	case 1:
		_ = os.Rename(at, place())
	case 2:
		_ = os.Chmod(at, 0o755)
	case 3:
		_ = os.Chtimes(at, time.Time{}, time.Unix(random.Int64N(1<<30), 0))
	case 4:
		if moved := fmt.Sprint(at, "-", random.Uint32()); os.Rename(at, moved) == nil {
			_ = os.Symlink(filepath.Base(moved), at)
		}
	default:
		_ = os.MkdirAll(filepath.Dir(at), 0o755)
		_ = os.WriteFile(at, []byte{'0' + byte(random.IntN(3))}, 0o644)
	}
}

// asGitAdds returns the tree that plain git makes of a folder.
func (r *run) asGitAdds(dir string) Tree {
	g := git{dir: dir, env: []string{"GIT_DIR=" + r.repo.GitDir, "GIT_WORK_TREE=" + dir, "GIT_INDEX_FILE=" + filepath.Join(r.TempDir(), "index")}}
	must(g.run(r.ctx, "add", "--all"))(r)
	return Tree(must(g.text(r.ctx, "write-tree"))(r))
}

func TestSnapshotsAndChecksAgreeWithGit(t *testing.T) {
	r := start(t, files{"a/a/a": "0", "a/b": "0", "b/a": "0", ".gitignore": "*.log\n"})
	random := rand.New(rand.NewPCG(10, 1))
	trees := map[Tree]bool{}
	for range 25 {
		for range 1 + random.IntN(3) {
			meddle(random, r.w.Dir())
		}
		tree := must(r.w.work.Snapshot(r.ctx))(t)
		require.Equal(t, r.asGitAdds(r.w.Dir()), tree)
		trees[tree] = true
		var names []string
		for _, f := range must(r.repo.Files(r.ctx, tree))(t) {
			names = append(names, f.Path)
		}
		require.Equal(t, names, must(r.w.Files(r.ctx))(t))
		require.NoError(t, r.w.Isolated(r.ctx, tree, func(c *Checkout) error {
			require.Equal(t, tree, r.asGitAdds(c.Dir()))
			require.NoFileExists(t, filepath.Join(c.Dir(), "x.log"))
			for range random.IntN(4) {
				meddle(random, c.Dir())
			}
			return nil
		}))
	}
	assert.Greater(t, len(trees), 10)
}

func TestALinkInPlaceOfAFolderDoesNotOutliveItsCheck(t *testing.T) {
	base := files{"src/a": "1", "src/b": "1"}
	r := start(t, base)
	changed := r.change(anything, files{"src/a": "2"}).Tree
	outside := t.TempDir()
	for i, tree := range []Tree{r.w.BaseTree(), r.w.BaseTree(), changed} {
		require.NoError(t, r.w.Isolated(r.ctx, tree, func(c *Checkout) error {
			assert.Equal(t, files{"src/a": r.stored(tree, "src/a"), "src/b": "1"}, read(t, c.Dir()))
			src, moved := filepath.Join(c.Dir(), "src"), filepath.Join(outside, fmt.Sprint(i))
			require.NoError(t, os.Rename(src, moved))
			return os.Symlink(moved, src)
		}))
	}
}

// Where case is ignored, a sweep removes files of the tree whose folder has two spellings.
func TestSetupAndChecksGetTheFilesThatASweepMissed(t *testing.T) {
	base := files{"src/a": "1", "src/b": "1"}
	r := start(t, base)
	require.NoError(t, r.w.Isolated(r.ctx, r.w.BaseTree(), func(c *Checkout) error {
		require.NoError(t, os.Rename(filepath.Join(c.Dir(), "src/b"), filepath.Join(c.Dir(), "src/B")))
		require.NoError(t, c.Provide(r.ctx, "key", nil))
		assert.Equal(t, base, read(t, c.Dir()))
		return nil
	}))
}

func TestManyTouchedFilesHideNoChange(t *testing.T) {
	base := files{}
	for i := range 150 {
		base[fmt.Sprint(i)] = "same"
	}
	r := start(t, base)
	for name := range base {
		require.NoError(t, os.Chtimes(filepath.Join(r.w.Dir(), name), time.Time{}, time.Unix(1, 0)))
	}
	assert.Equal(t, []Change{{"7", Modified}}, r.changes(r.change(anything, files{"7": "else"}).Tree))
}

func TestAgentsThatEndTogetherAreEachHeldToWhatTheyWrote(t *testing.T) {
	r := start(t, files{"a": "1"})
	var all sync.WaitGroup
	for i := range 6 {
		all.Go(func() {
			name := filepath.Join(r.w.Dir(), fmt.Sprint(i))
			assert.NoError(t, os.WriteFile(name, nil, 0o644))
			_, err := r.w.Enforce(r.ctx, Policy{})
			assert.NoError(t, err)
			assert.NoFileExists(t, name)
		})
	}
	all.Wait()
}

func TestEveryRecordedTreeSurvivesCollection(t *testing.T) {
	r := start(t, files{"a": ""})
	var trees []Tree
	for i := range 70 {
		id := must(r.repo.git().input(fmt.Sprintf("040000 tree %s\t%d\n", r.w.BaseTree(), i)).text(r.ctx, "mktree"))(t)
		require.NoError(t, r.w.pin(r.ctx, Tree(id)))
		trees = append(trees, Tree(id))
	}
	r.git("prune", "--expire=now")
	for _, tree := range []Tree{trees[0], trees[62], trees[63], trees[64], trees[69]} {
		assert.Equal(t, "tree", r.git("cat-file", "-t", string(tree)))
	}
}

func TestWhatARefNamesIsReadAfresh(t *testing.T) {
	r := start(t, files{"a": "1"})
	assert.Equal(t, "1", r.stored("HEAD", "a"))
	testenv.Commit(t, r.repo.Root, files{"a": "2"})
	assert.Equal(t, "2", r.stored("HEAD", "a"))
}

func TestAnEditThatKeepsSizeAndTimeDoesNotOutliveItsCheck(t *testing.T) {
	r := start(t, files{"edited": "1", "other": "1"})
	changed := r.change(anything, files{"other": "2"}).Tree
	for _, tree := range []Tree{r.w.BaseTree(), r.w.BaseTree(), changed, r.w.BaseTree()} {
		require.NoError(t, r.w.Isolated(r.ctx, tree, func(c *Checkout) error {
			assert.Equal(t, files{"edited": "1", "other": r.stored(tree, "other")}, read(t, c.Dir()))
			file := filepath.Join(c.Dir(), "edited")
			was := must(os.Stat(file))(t).ModTime()
			require.NoError(t, os.WriteFile(file, []byte("x"), 0o644))
			return os.Chtimes(file, was, was)
		}))
	}
}

func TestALargeIndexIsAgedWithNoSnapshot(t *testing.T) {
	base := files{}
	for i := range 400 {
		base[fmt.Sprintf("%0250d", i)] = ""
	}
	r := start(t, base)
	young := func() bool {
		r.w.work.indexing.RLock()
		defer r.w.work.indexing.RUnlock()
		return r.w.work.young
	}
	require.Greater(t, must(os.Stat(r.w.work.private("index")))(t).Size(), int64(largeIndex))
	require.Eventually(t, func() bool { return !young() }, time.Minute, 10*time.Millisecond)
	name := fmt.Sprintf("%0250d", 7)
	assert.Equal(t, []Change{{name, Modified}}, r.changes(r.change(anything, files{name: "else"}).Tree))
}
