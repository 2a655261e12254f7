// Package memo remembers results that cannot change, in bounded memory.
package memo

import "sync"

// limit is how many bytes a cache holds. Past it, the cache starts afresh.
const limit = 16 << 20

// A Cache is safe for concurrent use, and its zero value is empty.
type Cache[V any] struct {
	mu      sync.Mutex
	entries map[string]*entry[V]
	size    int
}

type entry[V any] struct {
	mu    sync.Mutex
	value V
	known bool
}

// Get returns the value for key. Callers that want the same one wait for the
// first to compute it. compute also says how many bytes the value takes. A
// failure is not remembered.
func (c *Cache[V]) Get(key string, compute func() (V, int, error)) (V, error) {
	e := c.entry(key)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.known {
		return e.value, nil
	}
	value, size, err := compute()
	if err != nil {
		return value, err
	}
	e.value, e.known = value, true
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size += size; c.size > limit {
		c.entries = nil
	}
	return value, nil
}

func (c *Cache[V]) entry(key string) *entry[V] {
	const overhead = 128
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil || c.size > limit {
		c.entries, c.size = map[string]*entry[V]{}, 0
	}
	if c.entries[key] == nil {
		c.entries[key] = new(entry[V])
		c.size += len(key) + overhead
	}
	return c.entries[key]
}
