package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// sweep removes all that is neither in the index nor in keep. It reports whether
// all of keep is there unchanged, and whether all that the index names is there.
func (c *Checkout) sweep(ctx context.Context, keep map[string]string) (intact, whole bool, err error) {
	found := 0
	whole, err = c.walkUntracked(ctx, func(name string, d fs.DirEntry) error {
		if was, ok := keep[name]; ok {
			now, err := c.stamp(name, d)
			if now == was {
				found++
			}
			return err
		}
		if isAttributes(name) && !c.ws.inSubmodule(name) {
			if err := os.RemoveAll(c.private(writtenAs)); err != nil {
				return err
			}
		}
		if err := RemoveAll(filepath.Join(c.dir, name)); err != nil {
			return err
		}
		return fs.SkipDir
	})
	return found == len(keep), whole, err
}

func (c *Checkout) stamp(name string, d fs.DirEntry) (string, error) {
	if d.IsDir() {
		return "folder", nil
	}
	return stamp(filepath.Join(c.dir, name))
}

// walkUntracked visits every file and folder that the index does not have, and
// whatever stands in place of one of its folders. visit may return [fs.SkipDir]
// to go no deeper. whole says that the walk met all that the index does have.
func (c *Checkout) walkUntracked(ctx context.Context, visit func(name string, d fs.DirEntry) error) (whole bool, _ error) {
	files, err := c.git().fields(ctx, "ls-files", "-z")
	if err != nil {
		return false, err
	}
	isFolder := make(map[string]bool, len(files))
	for _, name := range files {
		isFolder[name] = false
		for end := strings.LastIndexByte(name, '/'); end > 0 && !isFolder[name[:end]]; end = strings.LastIndexByte(name[:end], '/') {
			isFolder[name[:end]] = true
		}
	}
	met := 0
	var walk func(folder string) error
	walk = func(folder string) error {
		full := filepath.Join(c.dir, folder)
		unlockFolder(full)
		entries, err := os.ReadDir(full)
		if err != nil {
			return err
		}
		for _, d := range entries {
			name := folder + d.Name()
			if wantsFolder, tracked := isFolder[name]; !tracked || wantsFolder && !d.IsDir() {
				err = visit(name, d)
			} else {
				met++
			}
			if err == nil && d.IsDir() {
				err = walk(name + "/")
			}
			if errors.Is(err, fs.SkipDir) {
				err = nil
			} else if err != nil {
				return err
			}
		}
		return nil
	}
	err = walk("")
	return met == len(isFolder), err
}
