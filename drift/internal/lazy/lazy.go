// Package lazy puts off compiling expressions, so that a command which scans
// nothing does not pay for them when it starts.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles the expression on its first call.
func Regexp(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
