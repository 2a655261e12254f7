// Package starter holds the files that a project can start from, and lays them
// down without overwriting anything.
//
// It is behind "lockflight init". Pick a [Set], and give its [Set.Files] to [Lay].
package starter

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/cmd/cli/config"
)

// Each file's name has .txt added, so that no tool takes it for this project's own.
//
//go:embed all:files
var embedded embed.FS

// A Set is a group of files.
type Set string

// The sets that there are.
const (
	KnowledgeBase Set = "kb"
	MemoryBank    Set = "memory"
	TypeScript    Set = "typescript"
)

// Templates returns the sets that make a whole project.
func Templates() []Set { return []Set{TypeScript} }

// A File is a path with slashes, and its text.
type File struct{ Path, Text string }

// Files returns the set's files, in order of path.
func (s Set) Files() []File {
	var files []File
	dir := "files/" + string(s)
	// Reading what is embedded fails only for an unknown set, which has no files.
	_ = fs.WalkDir(embedded, dir, func(name string, _ fs.DirEntry, _ error) error {
		if text, err := embedded.ReadFile(name); err == nil {
			files = append(files, File{strings.TrimSuffix(name[len(dir)+1:], ".txt"), string(text)})
		}
		return nil
	})
	return files
}

// Lay writes the files under dir, and returns the paths that it wrote and those
// that it kept because something had the name. It follows no link out of dir.
func Lay(dir string, files ...File) (written, kept []string, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	for _, f := range files {
		if _, err := root.Lstat(f.Path); err == nil {
			kept = append(kept, f.Path)
			continue
		}
		if err := create(root, f); err != nil {
			return written, kept, fmt.Errorf("%s cannot be written (%w); clear the way, and run init again", f.Path, err)
		}
		written = append(written, f.Path)
	}
	return written, kept, nil
}

func create(root *os.Root, f File) error {
	if err := root.MkdirAll(path.Dir(f.Path), 0o755); err != nil {
		return err
	}
	file, err := root.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(f.Text)
	return errors.Join(err, file.Close())
}

// FirstCommit gives a repository that has no commits its first, and returns that
// branch; otherwise it returns "". The commit holds what is staged and the files
// that init lays down. Any other file may be private, so it is an error.
func FirstCommit(ctx context.Context, repo *workspace.Repo) (string, error) {
	if found, err := repo.Git(ctx, "for-each-ref", "--count=1", "refs/heads", "refs/remotes"); err != nil || found != "" {
		return "", err
	}
	known := []string{config.File, "package-lock.json"}
	for _, set := range append(Templates(), KnowledgeBase, MemoryBank) {
		for _, f := range set.Files() {
			known = append(known, f.Path)
		}
	}
	listing, err := repo.Git(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return "", err
	}
	untracked := strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
	if i := slices.IndexFunc(untracked, func(file string) bool { return !slices.Contains(known, file) }); i >= 0 {
		return "", fmt.Errorf("the repository has no commits, and files of yours such as %q; `git add` those that agents should start from, and ignore the rest", untracked[i])
	}
	if len(untracked) > 0 {
		if _, err := repo.Git(ctx, append([]string{"add", "--"}, untracked...)...); err != nil {
			return "", err
		}
	}
	tree, err := repo.Git(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	commit, err := repo.Commit(ctx, workspace.Tree(tree), "Start the project")
	if err != nil {
		return "", err
	}
	if _, err := repo.Git(ctx, "update-ref", "HEAD", commit, ""); err != nil {
		return "", err
	}
	return repo.Git(ctx, "branch", "--show-current")
}
