package workspace

import (
	"context"
	"os"
	"sync"
	"time"
)

// largeIndex is the size from which an index is worth ageing.
const largeIndex = 100 << 10

// age writes a new, large index again once it is a second old. Until then git
// reads, at every look, all the files that were written in the same second.
func (c *Checkout) age(ctx context.Context) {
	if !c.young {
		return
	}
	info, err := os.Stat(c.private("index"))
	if err != nil || info.Size() < largeIndex {
		c.young = false
	} else if time.Now().Unix() > info.ModTime().Unix() {
		c.young = false
		_, _ = c.git().run(ctx, "update-index", "-q", "--ignore-submodules", "--refresh") // it only saves time
	}
}

// ageSoon ages the index as soon as it can be, which is most often while the base's
// tests run. It leaves that to the next snapshot if a step has the files. After
// stop, it does nothing more.
func (w *Workspace) ageSoon(ctx context.Context) (stop func()) {
	const lag = 20 * time.Millisecond // of a file's time behind the clock
	ctx, cancel := context.WithCancel(ctx)
	var ageing sync.WaitGroup
	ageing.Go(func() {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(time.Now().Truncate(time.Second).Add(time.Second + lag))):
		}
		if !w.stepping.TryLock() {
			return
		}
		defer w.stepping.Unlock()
		w.work.indexing.Lock()
		defer w.work.indexing.Unlock()
		w.work.age(context.WithoutCancel(ctx))
	})
	return func() { cancel(); ageing.Wait() }
}
