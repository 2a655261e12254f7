package workspace

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/internal/testenv"
)

func TestTheEnginesOwnChangeDiscardsNothingInTheUsersCheckout(t *testing.T) {
	r := start(t, files{".gitignore": "*.local\n", "a": "1", "b": "1", "c": "1", "gone": "1"})
	r.write(files{".gitignore": "\n", "a": "2", "b": "2", "new.local": "ours"})
	require.NoError(t, os.Remove(filepath.Join(r.w.Dir(), "gone")))
	tree := must(r.w.work.Snapshot(r.ctx))(t)
	r.pause(func() { r.opts = Options{Dir: t.TempDir(), Here: true} })

	// The user types while the checks run, and has two files that git ignores.
	root := r.repo.Root
	testenv.Write(t, root, files{"b": "typed", "c": "typed", "draft": "typed", "keys.local": "mine", "new.local": "mine"})
	require.ErrorContains(t, r.w.Adopt(r.ctx, "merged", tree), "your new.local is in the way")
	r.pause(func() {
		require.NoError(t, os.Rename(filepath.Join(root, "new.local"), filepath.Join(root, "old.local")))
	})
	require.NoError(t, r.w.Adopt(r.ctx, "merged", tree))

	assert.Equal(t, tree, r.w.head())
	for name, want := range (files{"a": "2", "new.local": "ours", "b": "typed", "c": "typed", "draft": "typed", "keys.local": "mine", "old.local": "mine"}) {
		assert.Equal(t, want, string(must(os.ReadFile(filepath.Join(root, name)))(t)), name)
	}
	assert.NoFileExists(t, filepath.Join(root, "gone"))
	r.pause(func() {})
	assert.True(t, r.edited(), "what stayed goes through the gates")
}
