// Package lazy compiles a package's regular expressions when they are first
// used. Compiled at start, they would take a third of the time of a short command.
//
// It imports little, and not package testing, for the reason that package scrub gives.
package lazy

import (
	"os"
	"regexp"
	"strings"
	"sync"
)

// A Regexp returns its expression, compiled, and has the methods of that.
type Regexp func() *regexp.Regexp

// MustCompile is [regexp.MustCompile], put off. In a test it is not put off, so
// that a faulty expression cannot go unseen.
func MustCompile(expression string) Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
	if len(os.Args) > 0 && strings.HasSuffix(os.Args[0], ".test") {
		compiled()
	}
	return compiled
}

// MatchString is [regexp.Regexp.MatchString].
func (r Regexp) MatchString(s string) bool {
	return r().MatchString(s)
}

// Match is [regexp.Regexp.Match].
func (r Regexp) Match(b []byte) bool {
	return r().Match(b)
}

// FindString is [regexp.Regexp.FindString].
func (r Regexp) FindString(s string) string {
	return r().FindString(s)
}

// FindStringIndex is [regexp.Regexp.FindStringIndex].
func (r Regexp) FindStringIndex(s string) []int {
	return r().FindStringIndex(s)
}

// FindStringSubmatch is [regexp.Regexp.FindStringSubmatch].
func (r Regexp) FindStringSubmatch(s string) []string {
	return r().FindStringSubmatch(s)
}

// FindStringSubmatchIndex is [regexp.Regexp.FindStringSubmatchIndex].
func (r Regexp) FindStringSubmatchIndex(s string) []int {
	return r().FindStringSubmatchIndex(s)
}

// FindAllString is [regexp.Regexp.FindAllString].
func (r Regexp) FindAllString(s string, n int) []string {
	return r().FindAllString(s, n)
}

// FindAllStringIndex is [regexp.Regexp.FindAllStringIndex].
func (r Regexp) FindAllStringIndex(s string, n int) [][]int {
	return r().FindAllStringIndex(s, n)
}

// FindAllStringSubmatch is [regexp.Regexp.FindAllStringSubmatch].
func (r Regexp) FindAllStringSubmatch(s string, n int) [][]string {
	return r().FindAllStringSubmatch(s, n)
}

// FindAllStringSubmatchIndex is [regexp.Regexp.FindAllStringSubmatchIndex].
func (r Regexp) FindAllStringSubmatchIndex(s string, n int) [][]int {
	return r().FindAllStringSubmatchIndex(s, n)
}

// FindAllSubmatch is [regexp.Regexp.FindAllSubmatch].
func (r Regexp) FindAllSubmatch(b []byte, n int) [][][]byte {
	return r().FindAllSubmatch(b, n)
}

// FindSubmatch is [regexp.Regexp.FindSubmatch].
func (r Regexp) FindSubmatch(b []byte) [][]byte {
	return r().FindSubmatch(b)
}

// ReplaceAll is [regexp.Regexp.ReplaceAll].
func (r Regexp) ReplaceAll(b, with []byte) []byte {
	return r().ReplaceAll(b, with)
}

// ReplaceAllString is [regexp.Regexp.ReplaceAllString].
func (r Regexp) ReplaceAllString(s, with string) string {
	return r().ReplaceAllString(s, with)
}

// ReplaceAllStringFunc is [regexp.Regexp.ReplaceAllStringFunc].
func (r Regexp) ReplaceAllStringFunc(s string, with func(string) string) string {
	return r().ReplaceAllStringFunc(s, with)
}

// Split is [regexp.Regexp.Split].
func (r Regexp) Split(s string, n int) []string {
	return r().Split(s, n)
}

// Find is [regexp.Regexp.Find].
func (r Regexp) Find(b []byte) []byte {
	return r().Find(b)
}

// ReplaceAllFunc is [regexp.Regexp.ReplaceAllFunc].
func (r Regexp) ReplaceAllFunc(b []byte, with func([]byte) []byte) []byte {
	return r().ReplaceAllFunc(b, with)
}
