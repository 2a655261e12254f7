package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// enter readies the checkout for one more command, and leave undoes that.
func (c *Checkout) enter(ctx context.Context) error {
	if c.users {
		return errHere
	}
	c.cloning.Lock()
	defer c.cloning.Unlock()
	if c.running == 0 {
		if err := c.lendClone(ctx); err != nil {
			return err
		}
	}
	c.running++
	return nil
}

func (c *Checkout) leave() error {
	c.cloning.Lock()
	defer c.cloning.Unlock()
	if c.running--; c.running > 0 {
		return nil
	}
	return c.restorePointer()
}

// objectFolders lists where the repository keeps or borrows its objects.
func (r *Repo) objectFolders() []string {
	own := filepath.Join(r.GitDir, "objects")
	folders := []string{own}
	borrowed, _ := os.ReadFile(filepath.Join(own, "info", "alternates")) // most repositories have none
	for line := range strings.Lines(string(borrowed)) {
		if line = strings.TrimSpace(line); filepath.IsAbs(line) {
			folders = append(folders, line)
		} else if line != "" {
			folders = append(folders, filepath.Join(own, line))
		}
	}
	return folders
}

// lendClone makes a fresh git folder that borrows the repository's objects, and
// points the checkout's .git at it. Its HEAD is the base commit. In the worktree
// the change shows as unstaged; in the checkout for checks it is staged, as a
// commit hook expects.
func (c *Checkout) lendClone(ctx context.Context) error {
	dir, w := c.private("clone"), c.ws
	if err := RemoveAll(dir); err != nil {
		return err
	}
	tags, err := w.cloning.Get("tags", func() ([]byte, int, error) {
		tags, err := w.repo.git().run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
		return tags, len(tags), err
	})
	if err != nil {
		return err
	}
	config, err := w.cloning.Get("config", func() ([]byte, int, error) {
		config, err := w.cloneConfig(ctx)
		return []byte(config), len(config), err
	})
	if err != nil {
		return err
	}
	var alternates []byte
	for _, folder := range w.repo.objectFolders() {
		alternates = append(alternates, filepath.ToSlash(w.Seen(folder))+"\n"...)
	}
	files := map[string][]byte{
		"HEAD":                    []byte("ref: refs/heads/lockflight\n"),
		"refs/heads/lockflight":   []byte(w.base + "\n"),
		"packed-refs":             tags,
		"config":                  config,
		"objects/info/alternates": alternates,
	}
	copies := map[string]string{
		"index":        c.private("base-index"),
		"shallow":      filepath.Join(w.repo.GitDir, "shallow"),
		"info/exclude": c.private("products"),
	}
	if c.sealed {
		copies["index"] = c.private("index")
	}
	for name, data := range files {
		file := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, data, 0o600)); err != nil {
			return err
		}
	}
	for name, source := range copies {
		if err := copyDated(source, filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return c.point([]byte("gitdir: " + filepath.ToSlash(w.Seen(dir)) + "\n"))
}

func (w *Workspace) cloneConfig(ctx context.Context) (string, error) {
	config := "[user]\n\tname = lockflight\n\temail = lockflight@localhost\n[gc]\n\tauto = 0\n"
	// These say how the files were written, so git needs them to see no change.
	g := git{dir: w.repo.Root, outcomes: []int{1}} // if none is set
	written, err := g.fields(ctx, "config", "-z", "--get-regexp", `^core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode)$`, `^[[:alnum:]]+$`)
	for _, pair := range written {
		config += "[core]\n\t" + strings.Replace(strings.TrimPrefix(pair, "core."), "\n", " = ", 1) + "\n"
	}
	if len(w.base) == 64 {
		config += "[core]\n\trepositoryFormatVersion = 1\n[extensions]\n\tobjectFormat = sha256\n"
	}
	return config, err
}

// copyDated copies a file and its time. Git goes by the time of an index to
// notice edits made in the second that it was written.
func copyDated(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// restorePointer makes the worktree's .git the one that git made for it,
// whatever a command left there.
func (c *Checkout) restorePointer() error {
	unlockFolder(c.dir)
	if c.sealed {
		return RemoveAll(filepath.Join(c.dir, ".git"))
	}
	pointer, err := os.ReadFile(c.private("pointer"))
	if err != nil {
		return err
	}
	return c.point(pointer)
}

func (c *Checkout) point(content []byte) error {
	file := filepath.Join(c.dir, ".git")
	if err := RemoveAll(file); err != nil {
		return err
	}
	return os.WriteFile(file, content, 0o600)
}
