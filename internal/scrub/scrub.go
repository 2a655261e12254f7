// Package scrub takes secrets and control characters out of text, for the plain
// package and for the sandbox.
//
// It imports nothing from outside the project but the standard library. The sandbox starts the program again for
// each command and takes over in an init function, which a dependency on plain's
// Markdown parser would put after those of most other packages.
package scrub

import (
	"strings"
	"unicode"

	"github.com/lockflight/lockflight/internal/lazy"
)

// LineFeeds returns s with line feeds as its line ends.
func LineFeeds(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

var escapes = lazy.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)`)

// Printable removes all that a terminal would not simply print.
func Printable(s string) string {
	if simple(s) {
		return s
	}
	if strings.Contains(s, "\x1b") {
		s = escapes.ReplaceAllString(s, "")
	}
	return strings.Map(func(r rune) rune {
		reorders := r >= '\u202a' && r <= '\u202e' || r >= '\u2066' && r <= '\u2069'
		if reorders || unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, LineFeeds(s))
}

// Line returns s as one printable line, with runs of white space folded.
func Line(s string) string {
	if simple(s) && !strings.Contains(s, "  ") && strings.TrimSpace(s) == s {
		return s
	}
	return strings.Join(strings.Fields(Printable(s)), " ")
}

// simple reports whether s is all printable ASCII, with no line end.
func simple(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}
