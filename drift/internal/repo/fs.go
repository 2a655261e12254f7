package repo

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"
)

// FS returns the files as a file system that follows no link, and so leaves
// that to a caller that can keep inside the repository.
func (r *Repo) FS() fs.FS { return files{r} }

type files struct{ *Repo }

func (f files) Lstat(name string) (fs.FileInfo, error) {
	if e, ok := f.entries[name]; ok {
		return info{path.Base(name), e}, nil
	} else if f.IsDir(name) {
		return info{path.Base(name), entry{mode: fs.ModeDir}}, nil
	}
	return nil, &fs.PathError{Op: "lstat", Path: name, Err: fs.ErrNotExist}
}

func (f files) Stat(name string) (fs.FileInfo, error) { return f.Lstat(name) }

func (f files) ReadLink(name string) (string, error) {
	switch e := f.entries[name]; {
	case e.mode != fs.ModeSymlink:
		return "", &fs.PathError{Op: "readlink", Path: name, Err: fs.ErrInvalid}
	case e.blob == "":
		return os.Readlink(f.onDisk(name))
	default:
		target, err := f.blobs.read(e.blob, nil)
		return string(target), err
	}
}

func (f files) ReadDir(dir string) ([]fs.DirEntry, error) {
	if _, err := f.Lstat(dir); err != nil {
		return nil, err
	}
	var entries []fs.DirEntry
	for _, name := range slices.Sorted(slices.Values(f.Names(dir))) {
		if info, err := f.Lstat(strings.TrimPrefix(dir+"/"+name, "./")); err == nil {
			entries = append(entries, fs.FileInfoToDirEntry(info))
		}
	}
	return entries, nil
}

func (f files) Open(name string) (fs.File, error) {
	data, err := f.Bytes(name)
	if err != nil {
		return nil, err
	}
	return file{io.NopCloser(bytes.NewReader(data)), info{path.Base(name), f.entries[name]}}, nil
}

type file struct {
	io.ReadCloser
	info info
}

func (f file) Stat() (fs.FileInfo, error) { return f.info, nil }

type info struct {
	name string
	entry
}

func (i info) Name() string       { return i.name }
func (i info) Size() int64        { return i.size }
func (i info) Mode() fs.FileMode  { return i.mode | 0o444 }
func (i info) ModTime() time.Time { return time.Time{} }
func (i info) IsDir() bool        { return i.mode.IsDir() }
func (i info) Sys() any           { return nil }

// Admit makes an ignored file on disk readable. It stays out of Paths.
func (r *Repo) Admit(name string) {
	if _, listed := r.entries[name]; listed || r.Tree != "" {
		return
	}
	if info, err := os.Lstat(r.onDisk(name)); err == nil && info.Mode().IsRegular() {
		r.entries[name] = *entryOf(info)
	}
}
