package workspace

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"
)

// writtenAs is the private file that names a tree by whose attributes the checkout's
// files were written. Attributes decide line ends and encodings, and git does not
// write a file again when they change.
const writtenAs = "written-as"

func isAttributes(name string) bool { return strings.EqualFold(path.Base(name), ".gitattributes") }

// heedAttributes drops the index, so that the next reset writes every file, unless
// they were written by the attributes of tree.
func (c *Checkout) heedAttributes(ctx context.Context, tree Tree) error {
	if last, err := os.ReadFile(c.private(writtenAs)); err == nil && !Tree(last).symbolic() {
		changes, err := c.ws.repo.Changes(ctx, Tree(last), tree)
		if err == nil && !slices.ContainsFunc(changes, func(c Change) bool { return isAttributes(c.Path) }) {
			return nil
		}
	}
	c.indexing.Lock()
	defer c.indexing.Unlock()
	c.indexed, c.shown = "", 0
	if err := os.RemoveAll(c.private("index")); err != nil {
		return err
	}
	return os.WriteFile(c.private(writtenAs), []byte(tree), 0o600)
}

// distrust makes the next check write anew the files that this one has staged. Git
// converts what it stores, so they may not be as it would write them.
func (c *Checkout) distrust(ctx context.Context, staged []string) error {
	if !c.sealed || len(staged) == 0 {
		return nil
	}
	entries, err := c.git().fields(ctx, "ls-files", "-z", "--stage")
	staged = slices.Sorted(slices.Values(staged))
	entries = slices.DeleteFunc(entries, func(entry string) bool {
		_, name, _ := strings.Cut(entry, "\t")
		_, found := slices.BinarySearch(staged, name)
		return !found
	})
	if err == nil && len(entries) > 0 { // entered like this, they have no size or time to go by
		_, err = c.git().input(terminated(entries)).run(ctx, "update-index", "-z", "--index-info")
	}
	return err
}
