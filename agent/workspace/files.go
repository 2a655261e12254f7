package workspace

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Files lists the worktree's files as they are now, without the ignored ones.
func (w *Workspace) Files(ctx context.Context) ([]string, error) {
	// A file that a snapshot staged meanwhile would be listed twice, or not at all.
	w.work.indexing.RLock()
	defer w.work.indexing.RUnlock()
	var added, indexed, gone []string
	var all errgroup.Group
	all.Go(func() (err error) {
		added, err = w.work.list(ctx, w.work.git(), "--others")
		return err
	})
	all.Go(func() (err error) {
		indexed, err = w.work.git().fields(ctx, "ls-files", "-z", "--stage")
		return err
	})
	all.Go(func() (err error) {
		gone, err = w.work.git().touched(ctx, "--diff-filter=D")
		return err
	})
	if err := all.Wait(); err != nil {
		return nil, err
	}
	slices.Sort(gone)
	names := slices.DeleteFunc(added, func(name string) bool { return strings.HasSuffix(name, "/") })
	for _, entry := range indexed {
		about, name, _ := strings.Cut(entry, "\t")
		if _, removed := slices.BinarySearch(gone, name); !removed && !strings.HasPrefix(about, submoduleMode) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, nil
}
