// Package links follows symbolic links without leaving a repository's files.
package links

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

const maxLinks = 40

// Why a path is refused.
var (
	ErrOutside = errors.New("it leads outside the repository's files; keep a copy inside")
	errCycle   = errors.New("its links go round in a circle; point them at a file")
)

// Follow returns a path with every link followed, and the type of what is
// there, unless a link leads out of fsys or into .git.
func Follow(fsys fs.FS, name string) (target string, kind fs.FileMode, err error) {
	target, kind = ".", fs.ModeDir
	todo := strings.Split(name, "/")
	for links := 0; len(todo) > 0; {
		next := path.Join(target, todo[0])
		if !fs.ValidPath(next) || path.IsAbs(name) || strings.EqualFold(todo[0], ".git") {
			return "", 0, ErrOutside
		}
		info, err := fs.Lstat(fsys, next)
		if todo = todo[1:]; err != nil {
			return "", 0, err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			target, kind = next, info.Mode().Type()
			continue
		}
		if links++; links > maxLinks {
			return "", 0, errCycle
		}
		if name, err = fs.ReadLink(fsys, next); err != nil {
			return "", 0, err
		} else if filepath.VolumeName(name) != "" {
			return "", 0, ErrOutside
		}
		name = filepath.ToSlash(name)
		todo = append(strings.Split(name, "/"), todo...)
	}
	return target, kind, nil
}
