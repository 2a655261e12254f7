// Package testenv gives tests the things that lie outside Go: other programs,
// the shared data beside the repository, and git repositories to work on.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Strict names the variable that turns a skip for a missing need into a failure.
const Strict = "LOCKFLIGHT_TEST_STRICT"

// Missing skips the test and says why, or fails it if [Strict] is set.
func Missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv(Strict) != "" {
		t.Fatalf("%s, and %s is set", why, Strict)
	}
	t.Skip(why)
}

// Need returns the path of a program, and is [Missing] if it is not on PATH.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, "this test needs "+program+" on PATH")
	}
	return path
}

// Root returns the folder of the module under test.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	require.NoError(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("the test is not running inside the module")
	return ""
}

// Shared returns a path in the folder "shared" beside the module, and is
// [Missing] if it is not there.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(t), "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "this test needs ../shared/"+name)
	}
	return path
}

// Repo returns a new repository with the files in one commit on main.
func Repo(t testing.TB, files map[string]string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	Git(t, dir, "init", "-q", "-b", "main")
	Commit(t, dir, files)
	return dir
}

// Commit writes the files and commits everything in the repository.
func Commit(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	Write(t, dir, files)
	Git(t, dir, "add", "-A")
	Git(t, dir, "commit", "-q", "--allow-empty", "-m", "Change")
}

// Write writes files under dir. One that starts with #! can be run.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path, mode := filepath.Join(dir, name), os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(content), mode))
	}
}

// Git runs git with none of the user's settings, and returns its trimmed output.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "gc.auto=0"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "git %v: %s", args, out)
	return strings.TrimSpace(string(out))
}
