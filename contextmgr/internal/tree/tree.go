// Package tree reads and writes a repository's files without leaving it.
package tree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/atomicfile"
	"github.com/lockflight/lockflight/internal/links"
)

// MaxSize is the size of the largest file that is read.
const MaxSize = 4 << 20

// Why a file is refused.
var (
	ErrOutside  = links.ErrOutside
	ErrTooLarge = errors.New("it is larger than 4 MB; split it")
	ErrSecret   = errors.New("it is or leads to a .env file, which may hold secrets; describe its variables in words")
	errNotFile  = errors.New("it is not a regular file; replace it with one")
)

// An Entry is a file or a folder. Real is its path with every link followed.
type Entry struct {
	Path, Real string
	Type       fs.FileMode
}

// Root is the top folder.
var Root = Entry{Path: ".", Real: ".", Type: fs.ModeDir}

// Find follows the links in a path, unless one leads out of fsys, into .git or to a .env file.
func Find(fsys fs.FS, name string) (Entry, error) {
	target, kind, err := links.Follow(fsys, name)
	e := Entry{Path: path.Clean(name), Real: target, Type: kind}
	if err != nil {
		return e, err
	}
	if base := strings.ToLower(path.Base(e.Real)); strings.HasPrefix(base+".", ".env.") && !strings.HasSuffix(base, ".example") {
		return e, ErrSecret
	}
	return e, nil
}

// Child returns an entry of the folder, with a link followed.
func (e Entry) Child(fsys fs.FS, d fs.DirEntry) (Entry, error) {
	child := Entry{Path: join(e.Path, d.Name()), Type: d.Type()}
	if child.Real = child.Path; e.Real != e.Path {
		child.Real = join(e.Real, d.Name())
	}
	if child.Type&fs.ModeSymlink == 0 {
		return child, nil
	}
	target, err := Find(fsys, child.Real)
	target.Path = child.Path
	return target, err
}

func join(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}

// Files returns the files under a folder, if there is one, in order of name. It
// follows links, enters each folder once, and passes over hidden files and
// installed packages. What cannot be read goes to report.
func Files(fsys fs.FS, dir string, report func(path string, err error)) []Entry {
	top, err := Find(fsys, dir)
	if err != nil || !top.Type.IsDir() {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			report(dir, err)
		}
		return nil
	}
	var files []Entry
	entered := map[string]bool{".": true}
	var walk func(Entry)
	walk = func(folder Entry) {
		if entered[folder.Real] {
			return
		}
		entered[folder.Real] = true
		entries, err := fs.ReadDir(fsys, folder.Real)
		if err != nil {
			report(folder.Path, err)
		}
		files = slices.Grow(files, len(entries))
		for _, d := range entries {
			if name := d.Name(); name[0] == '.' || name == "node_modules" || name == "__pycache__" {
				continue
			}
			switch child, err := folder.Child(fsys, d); {
			case err != nil:
				report(child.Path, err)
			case child.Type.IsDir():
				walk(child)
			default:
				files = append(files, child)
			}
		}
	}
	walk(top)
	return files
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Use calls fn with a file's bytes, which it must not keep.
func (e Entry) Use(fsys fs.FS, fn func([]byte) error) error {
	if !e.Type.IsRegular() {
		return errNotFile
	}
	f, err := fsys.Open(e.Real)
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // it was only read
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	if _, err := buffer.ReadFrom(io.LimitReader(f, MaxSize+1)); err != nil {
		return err
	} else if buffer.Len() > MaxSize {
		return ErrTooLarge
	}
	return fn(buffer.Bytes())
}

// Text returns a file's decoded text.
func (e Entry) Text(fsys fs.FS) (text string, err error) {
	err = e.Use(fsys, func(data []byte) (err error) {
		text, err = plain.Decode(data)
		return err
	})
	return text, err
}

// Text returns the decoded text of the file at a path.
func Text(fsys fs.FS, name string) (string, error) {
	e, err := Find(fsys, name)
	if err != nil {
		return "", err
	}
	return e.Text(fsys)
}

// Cause returns an error's words without the path.
func Cause(err error) string {
	if errors.Is(err, fs.ErrNotExist) {
		return "it leads to no file; mend the link or remove it"
	} else if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err.Error()
	}
	return err.Error()
}

// Writable returns an error if a path is outside fsys or passes through a link.
func Writable(fsys fs.FS, name string) error {
	if !fs.ValidPath(name) || !filepath.IsLocal(name) || strings.Contains(name, `\`) {
		return fmt.Errorf("%s: %w", name, ErrOutside)
	}
	for at := name; at != "."; at = path.Dir(at) {
		if info, err := fs.Lstat(fsys, at); err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
			return fmt.Errorf("%s is a link, and nothing is written through one; replace it with what it points at", at)
		}
	}
	return nil
}

// Write replaces a [Writable] file under root in one step.
func Write(root, name, text string) error {
	if err := Writable(os.DirFS(root), name); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(root, name), []byte(text), 0o644)
}
