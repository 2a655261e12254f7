package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Snapshot stores the files as they are now, without the ignored ones, and
// returns their tree. It records no step.
func (c *Checkout) Snapshot(ctx context.Context) (Tree, error) {
	return c.snapshotAfter(ctx, c.looks.Load())
}

// snapshotAfter returns a snapshot that was begun after the one of that number.
// So agents that start or end together share one.
func (c *Checkout) snapshotAfter(ctx context.Context, look int64) (Tree, error) {
	c.indexing.Lock()
	defer c.indexing.Unlock()
	if c.shown > look {
		return c.indexed, nil
	}
	look, c.shown = c.looks.Add(1), 0
	c.age(ctx)
	g := c.git()
	g.strict = !c.users
	paths, err := c.changed(ctx, g)
	if errors.Is(err, errSkipped) { // a locked folder must not hide a change
		unlockFolders(c.dir)
		paths, err = c.changed(ctx, c.git())
	}
	if err != nil {
		return "", err
	}
	if len(paths) > 0 || c.indexed == "" {
		c.indexed = ""
		if err := c.stage(ctx, paths); err != nil {
			return "", err
		}
		if err := c.distrust(ctx, paths); err != nil {
			return "", err
		}
		id, err := c.git().text(ctx, "write-tree")
		if err != nil {
			return "", err
		}
		c.indexed = Tree(id)
	}
	c.shown = look
	return c.indexed, nil
}

// changed lists the paths that differ from the index. `git add` would run a
// status, and so a nested repository's settings, outside the sandbox.
func (c *Checkout) changed(ctx context.Context, g git) ([]string, error) {
	var added, modified []string
	var both errgroup.Group
	both.Go(func() (err error) {
		added, err = c.list(ctx, g, "--others")
		return err
	})
	both.Go(func() (err error) {
		// Which files were touched is quick to tell, and which of those differ is not.
		const few = 100
		if modified, err = g.touched(ctx); len(modified) > few {
			modified, err = c.list(ctx, g, "--modified")
		}
		return err
	})
	if err := both.Wait(); err != nil {
		return nil, err
	}
	added = slices.DeleteFunc(added, func(path string) bool { return c.ws.inSubmodule(path) || c.users && strings.HasSuffix(path, "/") })
	for _, path := range added {
		if strings.HasSuffix(path, "/") {
			if err := c.setAside(filepath.Join(c.dir, path, ".git")); err != nil {
				return nil, err
			}
			return c.changed(ctx, g)
		}
	}
	modified, err := c.withoutPristine(ctx, slices.DeleteFunc(modified, c.ws.inSubmodule))
	return append(modified, added...), err
}

// touched lists the files of the index that have been written or removed. Git
// looks at them on every core, and runs nothing in a nested repository.
func (g git) touched(ctx context.Context, flags ...string) ([]string, error) {
	return g.fields(ctx, append([]string{"diff-files", "-z", "--name-only", "--no-renames", "--ignore-submodules=dirty"}, flags...)...)
}

// withoutPristine drops the files that are just as git would write them. Git
// calls one modified for ever if it was committed against its attributes, as
// with CRLF under `* text`.
func (c *Checkout) withoutPristine(ctx context.Context, paths []string) (_ []string, err error) {
	if len(paths) == 0 {
		return nil, nil
	}
	dir := c.private("pristine")
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if _, err := c.git().input(terminated(paths)).run(ctx, "checkout-index", "-f", "-z", "--stdin", "--prefix="+filepath.ToSlash(dir)+"/"); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(c.dir)
	if err != nil {
		return nil, err
	}
	defer root.Close() //nolint:errcheck // a folder that was only read
	return slices.DeleteFunc(paths, func(path string) bool {
		now, err := lstatDirect(root, path)
		was, wasErr := os.Lstat(filepath.Join(dir, path))
		const kind = fs.ModeType | 0o100
		if err != nil || wasErr != nil || !was.Mode().IsRegular() || now.Mode()&kind != was.Mode()&kind || now.Size() != was.Size() {
			return false
		}
		a, err := root.ReadFile(path)
		b, wasErr := os.ReadFile(filepath.Join(dir, path))
		return err == nil && wasErr == nil && bytes.Equal(a, b)
	}), nil
}

func terminated(paths []string) string { return strings.Join(paths, "\x00") + "\x00" }

// stage brings the index up to date for the given paths.
func (c *Checkout) stage(ctx context.Context, paths []string) error {
	root, err := os.OpenRoot(c.dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // a folder that was only read
	var gone, present []string
	for _, path := range paths {
		info, err := lstatDirect(root, path)
		switch {
		case err == nil && info.Mode().IsRegular() && info.Mode()&0o400 == 0:
			if err := root.Chmod(path, info.Mode()|0o600); err != nil {
				return err
			}
			fallthrough
		case err == nil && (info.Mode().IsRegular() || info.Mode()&fs.ModeSymlink != 0):
			present = append(present, path)
		default:
			gone = append(gone, path)
		}
	}
	if len(gone) > 0 {
		if _, err := c.git().input(terminated(gone)).run(ctx, "update-index", "-z", "--force-remove", "--stdin"); err != nil {
			return err
		}
	}
	return c.add(ctx, root, present)
}

// add stages files. One that git refuses, as when it is not in the encoding
// that its attributes name, is stored byte for byte.
func (c *Checkout) add(ctx context.Context, root *os.Root, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	g := c.git()
	_, refusal := g.input(terminated(paths)).run(ctx, "update-index", "-z", "--add", "--remove", "--replace", "--stdin")
	if refusal == nil || !strings.Contains(refusal.Error(), "encod") && !strings.Contains(refusal.Error(), "BOM") {
		return refusal
	}
	if half := len(paths) / 2; half > 0 {
		return errors.Join(c.add(ctx, root, paths[:half]), c.add(ctx, root, paths[half:]))
	}
	info, err := root.Lstat(paths[0])
	if err != nil || !info.Mode().IsRegular() {
		return refusal
	}
	id, err := g.text(ctx, "hash-object", "-w", "--no-filters", "--", paths[0])
	if err == nil {
		_, err = g.input(fmt.Sprintf("100%03o %s\t%s\x00", info.Mode().Perm(), id, paths[0])).run(ctx, "update-index", "-z", "--index-info")
	}
	return err
}

// lstatDirect is Lstat for a path with no link among its folders. Git does not
// look behind a link either.
func lstatDirect(root *os.Root, path string) (fs.FileInfo, error) {
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() {
			return nil, fs.ErrNotExist
		}
	}
	return root.Lstat(path)
}

// setAside moves a nested repository's .git out of the checkout, so that its
// files count as ordinary ones.
func (c *Checkout) setAside(gitDir string) error {
	aside, err := os.MkdirTemp(c.home, "nested-")
	if err != nil {
		return err
	}
	return os.Rename(gitDir, filepath.Join(aside, ".git"))
}
