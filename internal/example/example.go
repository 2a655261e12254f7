// Package example makes the throw-away git repositories in which the packages'
// Examples run. An Example has no test to fail, so each function panics instead.
package example

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Repo returns a repository with the files in one commit on main, a folder
// outside it for state, and a function that removes both.
func Repo(files map[string]string) (dir, state string, remove func()) {
	root, err := os.MkdirTemp("", "example-")
	must(err)
	dir = filepath.Join(root, "shop")
	git(root, "init", "--template=", "--initial-branch=main", dir)
	for key, value := range map[string]string{
		"user.name": "example", "user.email": "example@example.com",
		"commit.gpgSign": "false", "core.autocrlf": "false", "core.hooksPath": ".git/hooks",
	} {
		git(dir, "config", key, value)
	}
	commit(dir, files)
	return dir, filepath.Join(root, "state"), func() { must(os.RemoveAll(root)) }
}

// Branch checks out a new branch, and commits the files on it.
func Branch(dir, name string, files map[string]string) {
	git(dir, "switch", "--create", name)
	commit(dir, files)
}

func commit(dir string, files map[string]string) {
	for name, text := range files {
		path := filepath.Join(dir, name)
		must(os.MkdirAll(filepath.Dir(path), 0o755))
		must(os.WriteFile(path, []byte(text), 0o644))
	}
	git(dir, "add", "--force", ".")
	git(dir, "commit", "--allow-empty", "--message", "Change")
}

func git(dir string, args ...string) {
	if out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).CombinedOutput(); err != nil {
		panic(fmt.Sprintf("git %v: %v: %s", args, err, out))
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
