package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
)

// A Checkout is a folder of the project's files in which commands can run:
// either a run's worktree or the separate one for checks.
//
// The engine reads it through an index and a git folder that commands cannot
// reach, so nothing that a command writes to .git is ever trusted or run.
type Checkout struct {
	ws  *Workspace
	dir string
	// home holds the checkout's private files, beside dir.
	home string
	// sealed says that it holds a tree and setup's products, and nothing else.
	sealed bool
	// users says that it is the user's own checkout.
	users bool

	indexing sync.RWMutex
	// indexed is the tree in the index, or "" if that is not known.
	indexed Tree
	// looks counts the snapshots begun, and shown numbers the one that indexed is, if any.
	looks atomic.Int64
	shown int64
	// young says that the index may be as new as its files; see age.
	young bool

	cloning sync.Mutex
	// running counts the commands that share the throw-away clone.
	running int
}

// Dir returns the folder that holds the files.
func (c *Checkout) Dir() string { return c.dir }

// Seen returns the folder as commands name it in their output.
func (c *Checkout) Seen() string { return c.ws.Seen(c.dir) }

// Workspace returns the workspace that the checkout is part of.
func (c *Checkout) Workspace() *Workspace { return c.ws }

func (c *Checkout) private(name string) string { return filepath.Join(c.home, name) }

func (c *Checkout) git() git {
	return git{dir: c.dir, inherit: c.ws.busy, config: c.ws.unfiltered, env: []string{
		"GIT_DIR=" + c.ws.repo.GitDir, "GIT_WORK_TREE=" + c.dir, "GIT_INDEX_FILE=" + c.private("index"),
	}}
}

// byproducts are left out of snapshots even where a project forgot to ignore them.
var byproducts = []string{"node_modules/", "__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".DS_Store"}

// excludes returns the flags that keep ignored files and setup's products out.
func (c *Checkout) excludes() []string {
	flags := []string{"--exclude-standard"}
	for _, pattern := range byproducts {
		flags = append(flags, "--exclude="+pattern)
	}
	if exists(c.private("products")) {
		flags = append(flags, "--exclude-from="+c.private("products"))
	}
	return flags
}

// list runs ls-files without the excluded files.
func (c *Checkout) list(ctx context.Context, g git, flags ...string) ([]string, error) {
	return g.fields(ctx, slices.Concat([]string{"ls-files", "-z"}, flags, c.excludes())...)
}

// reset makes every file that the index or the tree has match the tree.
func (c *Checkout) reset(ctx context.Context, tree Tree) error {
	c.indexing.Lock()
	defer c.indexing.Unlock()
	c.indexed, c.shown = "", 0
	_, err := c.git().run(ctx, "read-tree", "--reset", "-u", string(tree))
	if err != nil && ctx.Err() == nil {
		unlockFolders(c.dir)
		_, err = c.git().run(ctx, "read-tree", "--reset", "-u", string(tree))
	}
	if err != nil {
		return err
	}
	c.indexed = tree
	return nil
}

// restore makes a snapshot of the checkout equal tree.
func (c *Checkout) restore(ctx context.Context, tree Tree) error {
	// Putting a .gitignore back can bring files to light, so look again.
	for attempt := range 5 {
		live, err := c.Snapshot(ctx)
		if err != nil || live == tree {
			return err
		}
		if attempt > 0 {
			unlockFolders(c.dir)
		}
		if err := c.reset(ctx, tree); err != nil {
			return err
		}
	}
	return fmt.Errorf("the files in %s keep changing; stop whatever is writing there and resume", c.dir)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// RemoveAll is [os.RemoveAll] for a folder in which commands ran. They may have
// left folders that cannot be written, as Go's module cache does.
func RemoveAll(path string) error {
	if err := os.RemoveAll(path); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	unlockFolders(path)
	return os.RemoveAll(path)
}

// unlockFolders gives the owner full access to every folder under path. What it
// cannot open up is reported by whatever needed that.
func unlockFolders(path string) {
	_ = filepath.WalkDir(path, func(p string, d fs.DirEntry, _ error) error {
		if d != nil && d.IsDir() {
			unlockFolder(p)
		}
		return nil
	})
}

func unlockFolder(path string) {
	if info, err := os.Lstat(path); err == nil && info.IsDir() && info.Mode()&0o700 != 0o700 {
		_ = os.Chmod(path, info.Mode()|0o700)
	}
}
