package drift

import (
	"bytes"
	"context"
	"sync"

	"github.com/lockflight/lockflight/internal/grep"
	"github.com/lockflight/lockflight/internal/lazy"
)

// A presence is the most that the code does with a name.
type presence int

const (
	nowhere presence = iota
	// recalled: only comments and strings have it, which outlive a declaration.
	recalled
	used
)

// InCode returns those of the names that are whole words in source or
// configuration. Prose does not count, since stale files vouch for each other.
func (ix *Index) InCode(ctx context.Context, names []string) (map[string]bool, error) {
	if err := ix.lookFor(ctx, names); err != nil {
		return nil, err
	}
	found := map[string]bool{}
	for _, name := range names {
		if ix.words[name] > nowhere {
			found[name] = true
		}
	}
	return found, nil
}

// lookFor adds the names to ix.words.
func (ix *Index) lookFor(ctx context.Context, names []string) error {
	var unknown []string
	for _, name := range names {
		if _, ok := ix.words[name]; !ok && name != "" {
			ix.words[name], unknown = nowhere, append(unknown, name)
		}
	}
	if unknown == nil {
		return nil
	}
	var mu sync.Mutex
	words := grep.NewWords(unknown)
	return ix.repo.Each(ctx, ix.isCode, func(file string, text []byte) {
		here, source := map[string]presence{}, isSource(file)
		words.Find(text, func(name string, at int) {
			if here[name] == used {
				return
			}
			if here[name] = used; inRemark(text, at, source) {
				here[name] = recalled
			}
		})
		mu.Lock()
		defer mu.Unlock()
		for name, p := range here {
			ix.words[name] = max(ix.words[name], p)
		}
	})
}

var sentence = lazy.MustCompile(`[A-Za-z]+ [a-z]+ [a-z]+ `)

// inRemark reports whether the start of its line puts a place inside a comment
// or a string of source, or in a sentence of any other file.
func inRemark(text []byte, at int, source bool) bool {
	const reach = 300
	before := text[max(0, at-reach):at]
	before = bytes.TrimLeft(before[bytes.LastIndexByte(before, '\n')+1:], " \t")
	if !source {
		return sentence.Match(before)
	}
	for _, mark := range []string{"* ", "/*", "# "} {
		if bytes.HasPrefix(before, []byte(mark)) {
			return true
		}
	}
	return bytes.Contains(before, []byte("//")) || bytes.Count(before, []byte(`"`))%2 == 1
}
