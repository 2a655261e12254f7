package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A submodule is one that the base commit pins, found in the user's checkout.
type submodule struct{ path, commit, gitDir string }

func (r *Repo) submodules(ctx context.Context, g git, prefix, commit string) ([]submodule, error) {
	if declared, err := g.text(ctx, "ls-tree", "--full-tree", commit, ".gitmodules"); err != nil || declared == "" {
		return nil, err
	}
	listing, err := g.listTree(ctx, commit)
	if err != nil {
		return nil, err
	}
	var all []submodule
	for _, f := range filesOf(string(listing)) {
		if f.Mode != submoduleMode {
			continue
		}
		name := path.Join(prefix, f.Path)
		inner := git{dir: filepath.Join(r.Root, name)}
		gitDir, err := inner.text(ctx, "rev-parse", "--absolute-git-dir")
		if err == nil {
			_, err = inner.run(ctx, "cat-file", "-e", f.ID)
		}
		if err != nil {
			return nil, fmt.Errorf("the submodule %s is not in your checkout at the commit that the base pins; run `git submodule update --init --recursive`", name)
		}
		nested, err := r.submodules(ctx, inner, name, f.ID)
		if err != nil {
			return nil, err
		}
		all = append(append(all, submodule{name, f.ID, gitDir}), nested...)
	}
	return all, nil
}

// fillSubmodules writes the submodules' files, with no .git, so that their
// pointers cannot move.
func (c *Checkout) fillSubmodules(ctx context.Context) error {
	root, err := os.OpenRoot(c.dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // a folder that was only read
	index := c.private("submodule-index")
	for _, s := range c.ws.submodules {
		dir := filepath.Join(c.dir, s.path)
		if info, err := lstatDirect(root, s.path); err != nil || !info.IsDir() {
			continue // this tree does not have it
		}
		g := git{dir: dir, inherit: c.ws.busy, env: []string{"GIT_DIR=" + s.gitDir, "GIT_WORK_TREE=" + dir, "GIT_INDEX_FILE=" + index}}
		if g.config, err = g.unfiltered(ctx); err != nil {
			return err
		}
		_, err := g.run(ctx, "read-tree", "--reset", "-u", s.commit)
		if err := errors.Join(err, os.RemoveAll(index)); err != nil {
			return err
		}
	}
	return nil
}

var errSubmodule = errors.New("it is in a submodule, which is not part of this change")

func (w *Workspace) inSubmodule(name string) bool {
	return slices.ContainsFunc(w.submodules, func(s submodule) bool { return strings.HasPrefix(name+"/", s.path+"/") })
}
