package tool

import (
	"context"
	"errors"
	"iter"
	"os"
	"path"
	"regexp"
	"runtime"
	"slices"
	"sync"

	linesearch "github.com/lockflight/lockflight/internal/grep"
)

// share is how many files one core searches at a time.
const share = 500

// candidates yields, in order, the files that have a matching line or are too
// large to tell. Most files have none, and need not be masked or split into lines.
func candidates(ctx context.Context, root *os.Root, names []string, pattern *regexp.Regexp) iter.Seq[string] {
	set, cores := linesearch.NewSet([]*regexp.Regexp{pattern}), runtime.GOMAXPROCS(0)
	return func(yield func(string) bool) {
		for batch := range slices.Chunk(names, cores*share) {
			parts := slices.Collect(slices.Chunk(batch, share))
			var all sync.WaitGroup
			for i := range parts {
				all.Go(func() { parts[i] = holding(root, parts[i], set) })
			}
			all.Wait()
			for _, name := range slices.Concat(parts...) {
				if !yield(name) {
					return
				}
			}
			if ctx.Err() != nil {
				return
			}
		}
	}
}

// holding opens each folder once, since a root walks a path afresh for each file.
func holding(root *os.Root, names []string, set *linesearch.Set) (found []string) {
	for len(names) > 0 {
		dir := path.Dir(names[0])
		end := 1
		for end < len(names) && path.Dir(names[end]) == dir {
			end++
		}
		if folder, err := root.OpenRoot(dir); err == nil {
			for _, name := range names[:end] {
				f, err := load(folder, path.Base(name))
				if err != nil && !errors.Is(err, errBinary) {
					f, err = load(root, name) // it may be a link to another folder
				}
				if errors.Is(err, errTooLarge) || hasLine(f.text, set) {
					found = append(found, name)
				}
			}
			_ = folder.Close() // it was only read
		}
		names = names[end:]
	}
	return found
}

func hasLine(text string, set *linesearch.Set) (has bool) {
	set.Lines([]byte(text), func(int) bool { return !has }, func(int, int) { has = true })
	return has
}
