package workspace

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// clean leaves the checkout with the tree, what it has of keep, and nothing else.
// It reports whether all of keep is there unchanged.
func (c *Checkout) clean(ctx context.Context, tree Tree, keep map[string]string) (intact bool, err error) {
	intact, err = c.cleanOnce(ctx, tree, keep)
	if err == nil && !exists(c.private(writtenAs)) { // git wrote by attributes that the sweep then removed
		return c.cleanOnce(ctx, tree, keep)
	}
	return intact, err
}

func (c *Checkout) cleanOnce(ctx context.Context, tree Tree, keep map[string]string) (intact bool, _ error) {
	if err := c.heedAttributes(ctx, tree); err != nil {
		return false, err
	}
	// Most checks leave the tree's files alone, and that is quicker to verify than to ensure.
	if c.advance(ctx, tree) {
		var touched []string
		var whole bool
		var both errgroup.Group
		both.Go(func() (err error) {
			g := c.git()
			g.strict = true
			touched, err = g.touched(ctx)
			return err
		})
		both.Go(func() (err error) {
			intact, whole, err = c.sweep(ctx, keep)
			return err
		})
		// The sweep may remove a link through which git has just found a file.
		if both.Wait() == nil && whole && len(touched) == 0 {
			return intact, nil
		}
	}
	if err := c.reset(ctx, tree); err != nil {
		return false, err
	}
	intact, whole, err := c.sweep(ctx, keep)
	if err == nil && !whole { // a link in place of a folder passes for it until the sweep has run
		err = c.reset(ctx, tree)
	}
	return intact, err
}

// advance writes the files in which the tree differs from the index, and looks at
// no other. It reports whether it could.
func (c *Checkout) advance(ctx context.Context, tree Tree) bool {
	c.indexing.Lock()
	defer c.indexing.Unlock()
	from := c.indexed
	if c.indexed, c.shown = "", 0; from == "" || from.symbolic() {
		return false
	}
	if from != tree {
		if _, err := c.git().run(ctx, "read-tree", "-m", "-u", string(from), string(tree)); err != nil {
			return false
		}
	}
	c.indexed = tree
	return true
}
