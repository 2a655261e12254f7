package memo

import (
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAValueIsComputedOnceWhileItFits(t *testing.T) {
	var cache Cache[int]
	calls := 0
	get := func(key string, size int, err error) int {
		value, got := cache.Get(key, func() (int, int, error) {
			calls++
			return calls, size, err
		})
		assert.Equal(t, err, got)
		return value
	}
	get("a", 1, errors.New("failed"))
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() { assert.Equal(t, 2, get("a", 1, nil)) })
	}
	all.Wait()
	assert.Equal(t, []int{3, 2, 4, 5}, []int{get("b", 1, nil), get("a", 1, nil), get("huge", limit, nil), get("a", 1, nil)})
}
