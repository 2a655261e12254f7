package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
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
	if err := RemoveAll(c.private("scratch")); err != nil {
		return err
	}
	kept := c.provisions().Stamps
	intact, err := c.clean(ctx, tree, kept)
	if err == nil && (kept == nil || !intact) {
		err = c.unprovide(ctx, kept != nil)
	}
	if err != nil {
		return err
	}
	return fn(c)
}

// unprovide takes from the checkout for checks all that setup made, and the record of
// it. Without sweep, a sweep has just taken the files.
func (c *Checkout) unprovide(ctx context.Context, sweep bool) error {
	if err := os.RemoveAll(c.private("provisions")); err != nil {
		return err
	}
	if sweep {
		_, whole, err := c.sweep(ctx, nil)
		if err == nil && !whole { // where case is ignored, it takes src/b for a stray if Src/a made the folder
			_, err = c.git().run(ctx, "checkout-index", "--all", "--force", "--index")
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(os.RemoveAll(c.private("products")), c.fillSubmodules(ctx))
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
// a snapshot, and its edits to the project's files are undone. With nothing to
// set up, pass nil.
func (c *Checkout) Provide(ctx context.Context, key string, setup func() error) error {
	if last := c.provisions().Key; last != nil && *last == key {
		return nil
	}
	err := os.RemoveAll(c.private("provisions"))
	if err == nil && c.sealed {
		err = c.unprovide(ctx, true)
	}
	if err == nil && setup != nil {
		err = c.setUp(ctx, setup)
	}
	if err != nil {
		return err
	}
	p := provisions{Key: &key, Stamps: map[string]string{}}
	if c.sealed {
		_, err = c.walkUntracked(ctx, func(name string, d fs.DirEntry) (err error) {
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

func (c *Checkout) setUp(ctx context.Context, setup func() error) error {
	before, err := c.holding(ctx)
	if err != nil {
		return err
	}
	failure := setup()
	ctx = context.WithoutCancel(ctx)
	return errors.Join(failure, c.excludeProducts(ctx), c.reset(ctx, before))
}

// holding returns the tree that setup must leave. For checks it is the one given, with no need to look.
func (c *Checkout) holding(ctx context.Context) (Tree, error) {
	c.indexing.RLock()
	indexed := c.indexed
	c.indexing.RUnlock()
	if c.sealed && indexed != "" {
		return indexed, nil
	}
	return c.Snapshot(ctx)
}

var globSpecial = lazy.MustCompile(`[\\*?\[ ]`)

// excludeProducts keeps all that is untracked now out of later snapshots.
func (c *Checkout) excludeProducts(ctx context.Context) error {
	made, err := c.list(ctx, c.git(), "--others")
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
		if made, err = c.list(ctx, c.git(), "--others", "--directory"); err != nil {
			return err
		}
	}
	for _, name := range made {
		list = append(list, "/"+strings.ReplaceAll(globSpecial.ReplaceAllString(name, `\$0`), "\n", "?")+"\n"...)
	}
	return atomicfile.Write(c.private("products"), list, 0o600)
}
