package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Tree is git's id for one state of all the files.
type Tree string

func (t Tree) symbolic() bool {
	return len(t) != 40 && len(t) != 64 || strings.Trim(string(t), "0123456789abcdef") != ""
}

// Op is what happened to a file.
type Op string

// The three things that can happen to a file. A rename is two changes.
const (
	Added    Op = "added"
	Modified Op = "modified"
	Deleted  Op = "deleted"
)

// A Change is one file's difference between two trees.
type Change struct {
	// Path is relative to the repository's root, with forward slashes.
	Path string `json:"path"`
	Op   Op     `json:"op"`
}

// TreeOf returns the tree of a commit.
func (r *Repo) TreeOf(ctx context.Context, commit string) (Tree, error) {
	id, err := r.Git(ctx, "rev-parse", "--verify", "--end-of-options", commit+"^{tree}")
	return Tree(id), err
}

// Changes lists the files that differ between two trees, in order of path.
func (r *Repo) Changes(ctx context.Context, from, to Tree) ([]Change, error) {
	if from == to {
		return nil, nil
	}
	out, err := r.readTrees("changes", []Tree{from, to}, func() ([]byte, error) {
		return r.git().run(ctx, "diff-tree", "-r", "-z", "--no-renames", "--name-status", string(from), string(to))
	})
	var changes []Change
	for pair := range slices.Chunk(fieldsOf(out), 2) {
		op := Modified
		switch pair[0] {
		case "A":
			op = Added
		case "D":
			op = Deleted
		}
		changes = append(changes, Change{pair[1], op})
	}
	return changes, err
}

// A File is one entry of a tree.
type File struct {
	Path string
	// Mode is git's: 100644, 100755, 120000 for a link or 160000 for a submodule.
	Mode string
	// ID changes whenever the content does.
	ID string
}

const submoduleMode = "160000"

// Files lists everything in a tree, in order of path.
func (r *Repo) Files(ctx context.Context, tree Tree) ([]File, error) {
	out, err := r.readTrees("files", []Tree{tree}, func() ([]byte, error) { return r.git().listTree(ctx, string(tree)) })
	return filesOf(out), err
}

func (g git) listTree(ctx context.Context, tree string) ([]byte, error) {
	return g.run(ctx, "ls-tree", "-r", "-z", "--full-tree", tree)
}

func filesOf(listing string) []File {
	lines := fieldsOf(listing)
	files := make([]File, len(lines))
	for i, line := range lines {
		head, path, _ := strings.Cut(line, "\t")
		mode, _, _ := strings.Cut(head, " ")
		files[i] = File{Path: path, Mode: mode, ID: head[strings.LastIndexByte(head, ' ')+1:]}
	}
	return files
}

// ReadFile returns a file of a tree, or [fs.ErrNotExist].
func (r *Repo) ReadFile(ctx context.Context, tree Tree, path string) ([]byte, error) {
	missing := &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	if !fs.ValidPath(path) || strings.ContainsAny(path, "\n\x00") {
		return nil, missing
	}
	out, err := r.readTrees("file "+path, []Tree{tree}, func() ([]byte, error) {
		out, err := r.git().input(string(tree)+":"+path+"\n").run(ctx, "cat-file", "--batch=%(objecttype)")
		content, ok := bytes.CutPrefix(out, []byte("blob\n"))
		if err == nil && !ok {
			err = missing // and is not remembered, since the tree may yet be fetched
		}
		return bytes.TrimSuffix(content, []byte("\n")), err
	})
	if err != nil {
		return nil, err
	}
	return []byte(out), nil
}

// Overlay returns the tree onto with the given paths as they are in from. A
// path that from lacks is removed.
func (r *Repo) Overlay(ctx context.Context, onto, from Tree, paths []string) (Tree, error) {
	if len(paths) == 0 {
		return onto, nil
	}
	files, err := r.Files(ctx, from)
	if err != nil {
		return "", err
	}
	wanted := map[string]bool{}
	var entries strings.Builder
	for _, path := range paths {
		wanted[path] = true
		fmt.Fprintf(&entries, "0 %s\t%s\x00", strings.Repeat("0", len(onto)), path)
	}
	for _, f := range files {
		if wanted[f.Path] {
			fmt.Fprintf(&entries, "%s %s\t%s\x00", f.Mode, f.ID, f.Path)
		}
	}
	return r.editTree(ctx, onto, func(g git) error {
		_, err := g.input(entries.String()).run(ctx, "update-index", "-z", "--index-info")
		return err
	})
}

// editTree applies edit to a throw-away index that holds tree.
func (r *Repo) editTree(ctx context.Context, tree Tree, edit func(git) error) (_ Tree, err error) {
	dir, err := os.MkdirTemp("", "lockflight-index-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	g := git{dir: r.Root, env: []string{"GIT_INDEX_FILE=" + filepath.Join(dir, "index")}}
	if _, err := g.run(ctx, "read-tree", string(tree)); err != nil {
		return "", err
	}
	if err := edit(g); err != nil {
		return "", err
	}
	id, err := g.text(ctx, "write-tree")
	return Tree(id), err
}
