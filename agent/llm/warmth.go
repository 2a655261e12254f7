package llm

import (
	"context"
	"crypto/sha256"
	"maps"
	"strings"
	"sync"
	"time"
)

const (
	// minCached is about 512 tokens, under which no provider caches a prefix.
	minCached = 2 << 10
	// cacheLife is how long providers keep a prefix by default.
	cacheLife = 5 * time.Minute
	// A prefix is cached once its reply has begun, which a call that is not
	// streamed shows only by ending. One that has taken this long is taken to have begun.
	maxHeadStart = 20 * time.Second
	// minLayer is the least text that is worth a breakpoint.
	minLayer = 256
)

// layers cuts the shared part of a prompt where other prompts stop agreeing with
// it. The rules are the same for other agents and runs, and what comes before the
// last heading, such as the plan before a diff, for later rounds.
func layers(shared string) []string {
	var parts []string
	from := 0
	for _, at := range []int{strings.Index(shared, "\n\n# Your input\n"), strings.LastIndex(shared, "\n\n# ")} {
		if at-from >= minLayer {
			parts, from = append(parts, shared[from:at+2]), at+2
		}
	}
	return append(parts, shared[from:]+"\n\n")
}

// warmth lets the first request with a given prefix go alone. If all went at
// once, each would pay to write the prefix to the cache and none would read it.
type warmth struct {
	mu     sync.Mutex
	firsts map[[32]byte]*firstRequest
}

type firstRequest struct {
	started time.Time
	ended   chan struct{}
	failed  bool
}

// await returns when the caller may send the prefix, or ctx has ended. The
// caller calls done after its request. If the first fails, the next takes its place.
func (w *warmth) await(ctx context.Context, prefix string) (done func(error)) {
	if len(prefix) < minCached {
		return func(error) {}
	}
	key := sha256.Sum256([]byte(prefix))
	for {
		first, leads := w.join(key)
		if leads {
			return func(err error) {
				w.mu.Lock()
				defer w.mu.Unlock()
				first.failed = err != nil
				close(first.ended)
			}
		}
		select {
		case <-first.ended:
			if first.failed {
				continue
			}
		case <-time.After(maxHeadStart - time.Since(first.started)):
		case <-ctx.Done():
		}
		return func(error) {}
	}
}

func (w *warmth) join(key [32]byte) (first *firstRequest, leads bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.firsts, func(_ [32]byte, f *firstRequest) bool { return f.failed || time.Since(f.started) > cacheLife })
	if first = w.firsts[key]; first != nil {
		return first, false
	}
	if w.firsts == nil {
		w.firsts = map[[32]byte]*firstRequest{}
	}
	w.firsts[key] = &firstRequest{started: time.Now(), ended: make(chan struct{})}
	return w.firsts[key], true
}
