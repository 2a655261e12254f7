// Package grep searches for many words or regular expressions in one pass.
//
// Package regexp reads some tens of megabytes a second for each expression. Here
// one pass finds the strings that the expressions require, and an expression
// runs only on the lines that have its string.
package grep

import (
	"bytes"
	"regexp"
	"regexp/syntax"
)

// A Set is several expressions, each matched against one line at a time.
type Set struct {
	exprs  []*regexp.Regexp
	finder Finder
	// bare lists the expressions that require no string, and so run on every line.
	bare []int
}

// NewSet returns the set of the expressions.
func NewSet(exprs []*regexp.Regexp) *Set {
	s := &Set{exprs: exprs}
	for id, expr := range exprs {
		var texts []string
		re, err := syntax.Parse(expr.String(), syntax.Perl)
		if err == nil {
			texts = literalsOf(re.Simplify()).texts
		}
		if texts == nil || shortest(texts) == 0 {
			s.bare = append(s.bare, id)
			continue
		}
		if folds(re) {
			texts = append(texts, oddCases...)
		}
		for _, text := range texts {
			s.finder.Add(text, id)
		}
	}
	return s
}

// Lines calls found once for each line that a wanted expression matches, with
// the expression's index and where the line starts.
func (s *Set) Lines(data []byte, wanted func(id int) bool, found func(id, start int)) {
	type attempt struct{ id, start int }
	tried := map[attempt]bool{}
	start, end := 0, -1
	s.finder.Find(data, func(id, at, _ int) {
		if !wanted(id) {
			return
		}
		if at < start || at > end {
			start, end = bounds(data, at)
		}
		if !tried[attempt{id, start}] {
			tried[attempt{id, start}] = true
			if s.exprs[id].Match(withoutEnd(data[start:end])) {
				found(id, start)
			}
		}
	})
	for _, id := range s.bare {
		if !wanted(id) {
			continue
		}
		start := 0
		for line := range bytes.Lines(data) {
			if s.exprs[id].Match(withoutEnd(line)) {
				found(id, start)
			}
			start += len(line)
		}
	}
}

// Near returns the line that holds the byte at the offset, or the part of a long one that does.
func Near(data []byte, at int) string {
	const reach = 200
	from := max(0, at-reach)
	data = data[from:min(len(data), at+reach)]
	start, end := bounds(data, at-from)
	return string(withoutEnd(data[start:end]))
}

func bounds(data []byte, at int) (start, end int) {
	start, end = bytes.LastIndexByte(data[:at], '\n')+1, len(data)
	if i := bytes.IndexByte(data[at:], '\n'); i >= 0 {
		end = at + i
	}
	return start, end
}

func withoutEnd(line []byte) []byte { return bytes.TrimRight(line, "\r\n") }
