//go:build unix

package workspace

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/internal/testenv"
)

// The sweep runs beside git, and may remove a link through which git has just
// found a file. Here git is told to overlook the file.
func TestAFileThatGitDidNotMissIsPutBack(t *testing.T) {
	base := files{"a": "1", "b": "1"}
	r := start(t, base)
	for range 2 {
		require.NoError(t, r.w.Isolated(r.ctx, r.w.BaseTree(), func(c *Checkout) error {
			assert.Equal(t, base, read(t, c.Dir()))
			must(c.git().run(r.ctx, "update-index", "--assume-unchanged", "a"))(t)
			return os.RemoveAll(filepath.Join(c.Dir(), "a"))
		}))
	}
}

func TestSetupInTheWorktreeKeepsEditsThatNoSnapshotHasSeen(t *testing.T) {
	r := start(t, files{"a": "1", "b": "1"})
	r.write(files{"a": "edit"})
	require.NoError(t, r.w.work.Provide(r.ctx, "key", func() error {
		r.write(files{"b": "setup"})
		return nil
	}))
	assert.Equal(t, files{"a": "edit", "b": "1"}, r.onDisk())
}

func TestAttributesThatACheckLeavesDoNotShapeTheNext(t *testing.T) {
	t.Parallel()
	for name, left := range map[string]files{
		"tree's change": {"d/.gitattributes": "* eol=crlf\n"},
		"check's edit":  {"d/.gitattributes": "* eol=crlf\n", "d/a": "edit\n", "d/b": "edit\n"},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, files{"d/a": "1\n", "d/b": "1\n"})
			changed := r.change(anything, files{"d/a": "2\n"}).Tree
			require.NoError(t, r.w.Isolated(r.ctx, r.w.BaseTree(), func(c *Checkout) error {
				testenv.Write(t, c.Dir(), left)
				return nil
			}))
			require.NoError(t, r.w.Isolated(r.ctx, changed, func(c *Checkout) error {
				assert.Equal(t, files{"d/a": "2\n", "d/b": "1\n"}, read(t, c.Dir()))
				return nil
			}))
		})
	}
}

func TestEachCheckHasTheLineEndsOfItsOwnTree(t *testing.T) {
	base := files{"a": "1\n"}
	r := start(t, base)
	crlf := r.change(anything, files{".gitattributes": "a eol=crlf\n"}).Tree
	for _, tree := range []Tree{crlf, r.w.BaseTree(), crlf} {
		require.NoError(t, r.w.Isolated(r.ctx, tree, func(c *Checkout) error {
			assert.Equal(t, map[bool]string{true: "1\r\n", false: "1\n"}[tree == crlf], read(t, c.Dir())["a"])
			return nil
		}))
	}
}

func TestLineEndsThatASnapshotHidesDoNotOutliveTheirCheck(t *testing.T) {
	base := files{".gitattributes": "* text\n", "a": "1\n"}
	r := start(t, base)
	for range 2 {
		require.NoError(t, r.w.Isolated(r.ctx, r.w.BaseTree(), func(c *Checkout) error {
			assert.Equal(t, base, read(t, c.Dir()))
			testenv.Write(t, c.Dir(), files{"a": "1\r\n"})
			assert.Equal(t, r.w.BaseTree(), must(c.Snapshot(r.ctx))(t))
			return nil
		}))
	}
}

func TestFilesThatNothingTouchedAreNotWrittenAgain(t *testing.T) {
	r := start(t, files{".gitattributes": "* text\n", "a": "1", "b": "1"})
	stamps := map[string]bool{}
	for _, tree := range []Tree{r.w.BaseTree(), r.change(anything, files{"b": "2"}).Tree, r.w.BaseTree()} {
		require.NoError(t, r.w.Isolated(r.ctx, tree, func(c *Checkout) error {
			stamps[must(stamp(filepath.Join(c.Dir(), "a")))(t)] = true
			return nil
		}))
		r.pause(func() {})
	}
	assert.Len(t, stamps, 1)
}
