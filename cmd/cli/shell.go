package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/lockflight/lockflight/cmd/cli/screen"
	"github.com/lockflight/lockflight/internal/lazy"
)

// invocation returns the shortest words that start the running program.
func invocation() string {
	self, err := os.Executable()
	if err != nil {
		return "lockflight"
	}
	name := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	if onPath, err := exec.LookPath(name); err == nil && sameFile(onPath, self) {
		return name
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.Contains(self, "go-build") {
		return "go run " + info.Path
	}
	return quote(self)
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

var bareWord = lazy.MustCompile(`^[\pL\pN_./:=+-]+$`)

// quote returns a word as the user's shell needs it.
func quote(word string) string {
	switch {
	case bareWord.MatchString(filepath.ToSlash(word)):
		return word
	case runtime.GOOS == "windows":
		return "'" + strings.ReplaceAll(word, "'", "''") + "'"
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// command returns a line that runs this program on this repository.
func (a *app) command(args ...string) string { return a.commandLine(a.program, args...) }

func (a *app) commandLine(program string, args ...string) string {
	if dir, err := a.path("."); a.dir != "" && err == nil {
		args = append([]string{"-C", dir}, args...)
	}
	for _, arg := range args {
		program += " " + quote(arg)
	}
	return program
}

// A hint is a command that the user may want next.
type hint struct{ purpose, line string }

// showHints writes hints with each command unbroken, so that it can be copied.
func (a *app) showHints(hints ...hint) {
	width := 0
	for _, h := range hints {
		width = max(width, len(h.purpose))
	}
	for i, h := range hints {
		if i == 0 {
			fmt.Fprintln(a.out)
		}
		fmt.Fprintf(a.out, "  %s  %s\n", screen.Pad(a.out.Paint(screen.Faint, h.purpose), width), a.out.Paint(screen.Code, h.line))
	}
}
