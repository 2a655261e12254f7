package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/lockflight/lockflight/internal/atomicfile"
	"github.com/lockflight/lockflight/internal/lazy"
)

// Isolated calls fn with the checkout for checks, which agents cannot write. It
// holds the given tree, what [Checkout.Provide] made there, and nothing else:
// whatever an earlier check left is removed first. Calls take turns.
func (w *Workspace) Isolated(ctx context.Context, tree Tree, fn func(*Checkout) error) error {
	w.checking.Lock()
	defer w.checking.Unlock()
	c := w.checks
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	if err := errors.Join(RemoveAll(c.private("scratch")), c.reset(ctx, tree)); err != nil {
		return err
	}
	intact, err := c.sweep(ctx, c.provisions().Stamps)
	if err != nil {
		return err
	}
	// A link in place of a folder can pass for it until the sweep has run.
	if err := c.reset(ctx, tree); err != nil {
		return err
	}
	if !intact {
		if err := c.provide(ctx, nil, func() error { return nil }); err != nil {
			return err
		}
	}
	return fn(c)
}

// provisions is what setup made in a checkout.
type provisions struct {
	// Key is nil if no setup has run.
	Key *string `json:"key"`
	// Stamps has every path outside the tree. It is kept for checks only.
	Stamps map[string]string `json:"stamps"`
}

// provisions returns the zero value if there is no usable record, and setup
// then runs again.
func (c *Checkout) provisions() provisions {
	var p provisions
	if data, err := os.ReadFile(c.private("provisions")); err != nil || json.Unmarshal(data, &p) != nil {
		return provisions{}
	}
	return p
}

// Provide runs setup, such as installing dependencies, unless it last ran here
// with the same key and what it made is untouched. What setup adds never enters
// a snapshot, and its edits to the project's files are undone.
func (c *Checkout) Provide(ctx context.Context, key string, setup func() error) error {
	if last := c.provisions().Key; last != nil && *last == key {
		return nil
	}
	return c.provide(ctx, &key, setup)
}

func (c *Checkout) provide(ctx context.Context, key *string, setup func() error) error {
	if err := os.RemoveAll(c.private("provisions")); err != nil {
		return err
	}
	if c.sealed {
		if _, err := c.sweep(ctx, nil); err != nil {
			return err
		}
		if err := errors.Join(os.RemoveAll(c.private("products")), c.fillSubmodules(ctx)); err != nil {
			return err
		}
	}
	before, err := c.Snapshot(ctx)
	if err != nil {
		return err
	}
	failure := setup()
	tidy := context.WithoutCancel(ctx)
	if err := errors.Join(failure, c.excludeProducts(tidy), c.reset(tidy, before)); err != nil {
		return err
	}
	p := provisions{Key: key, Stamps: map[string]string{}}
	if c.sealed {
		err = c.walkUntracked(ctx, func(name string, d fs.DirEntry) (err error) {
			p.Stamps[name], err = c.stamp(name, d)
			return err
		})
	}
	data, marshalErr := json.Marshal(p)
	if err := errors.Join(err, marshalErr); err != nil {
		return err
	}
	return atomicfile.Write(c.private("provisions"), data, 0o600)
}

var globSpecial = lazy.MustCompile(`[\\*?\[ ]`)

// excludeProducts keeps all that is untracked now out of later snapshots.
func (c *Checkout) excludeProducts(ctx context.Context) error {
	made, err := c.list(ctx, "--others")
	if err != nil {
		return err
	}
	list, err := os.ReadFile(c.private("products"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// Git tries every pattern on every path, so a large product is named by
	// its folder. A small one is named by file, which leaves its folder open
	// to an agent's own files.
	const many = 200
	if len(made) > many {
		if made, err = c.list(ctx, "--others", "--directory"); err != nil {
			return err
		}
	}
	for _, name := range made {
		list = append(list, "/"+strings.ReplaceAll(globSpecial.ReplaceAllString(name, `\$0`), "\n", "?")+"\n"...)
	}
	return atomicfile.Write(c.private("products"), list, 0o600)
}

// sweep removes all that is neither in the index nor in keep, and reports
// whether all of keep is there unchanged.
func (c *Checkout) sweep(ctx context.Context, keep map[string]string) (intact bool, err error) {
	found := 0
	err = c.walkUntracked(ctx, func(name string, d fs.DirEntry) error {
		if was, ok := keep[name]; ok {
			now, err := c.stamp(name, d)
			if now == was {
				found++
			}
			return err
		}
		if err := RemoveAll(filepath.Join(c.dir, name)); err != nil || !d.IsDir() {
			return err
		}
		return fs.SkipDir
	})
	return keep != nil && found == len(keep), err
}

func (c *Checkout) stamp(name string, d fs.DirEntry) (string, error) {
	if d.IsDir() {
		return "folder", nil
	}
	return stamp(filepath.Join(c.dir, name))
}

// walkUntracked visits every file and folder that the index does not have.
func (c *Checkout) walkUntracked(ctx context.Context, visit func(name string, d fs.DirEntry) error) error {
	files, err := c.git().fields(ctx, "ls-files", "-z")
	if err != nil {
		return err
	}
	tracked := map[string]bool{".": true}
	for _, name := range files {
		for ; !tracked[name]; name = path.Dir(name) {
			tracked[name] = true
		}
	}
	return filepath.WalkDir(c.dir, func(full string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if d.IsDir() {
			unlockFolder(full)
		}
		name, err := filepath.Rel(c.dir, full)
		if name = filepath.ToSlash(name); err != nil || tracked[name] {
			return err
		}
		return visit(name, d)
	})
}
