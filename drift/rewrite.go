package drift

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/lockflight/lockflight/internal/atomicfile"
	"github.com/lockflight/lockflight/internal/lazy"
)

// Fix rewrites the references that have a replacement, and returns their findings.
func (r *Report) Fix() (fixed []Finding, err error) {
	var files []string
	byFile := map[string][]Finding{}
	for _, f := range r.Each() {
		if f.Replacement == "" {
			continue
		}
		if byFile[f.File] == nil {
			files = append(files, f.File)
		}
		byFile[f.File] = append(byFile[f.File], f)
	}
	for _, file := range files {
		var done []Finding
		err := r.edit(file, func(lines []string) error {
			for _, f := range byFile[file] {
				if f.Line >= 1 && f.Line <= len(lines) {
					if line := replaced(lines[f.Line-1], f.Reference, f.Replacement); line != lines[f.Line-1] {
						lines[f.Line-1], done = line, append(done, f)
					}
				}
			}
			return nil
		})
		if err != nil {
			return fixed, err
		}
		fixed = append(fixed, done...)
	}
	return fixed, nil
}

var (
	runsInto = lazy.MustCompile(`[\w./\\-]$`)
	runsOn   = lazy.MustCompile(`^(?:[\w/\\-]|\.\w)`)
)

// replaced swaps each occurrence of a reference that is not part of a longer one.
func replaced(line, old, replacement string) string {
	var b strings.Builder
	for from := 0; ; {
		i := strings.Index(line[from:], old)
		if i < 0 || old == "" {
			return b.String() + line[from:]
		}
		start, end := from+i, from+i+len(old)
		before, after := line[max(0, start-1):start], line[end:min(len(line), end+2)]
		b.WriteString(line[from:start])
		if runsInto.MatchString(before) || runsOn.MatchString(after) {
			b.WriteString(old)
		} else {
			b.WriteString(replacement)
		}
		from = end
	}
}

// edit changes a file's lines, and keeps its encoding, byte order mark and line ends.
func (r *Report) edit(file string, change func(lines []string) error) error {
	data, err := os.ReadFile(filepath.Join(r.root, filepath.FromSlash(file)))
	if err != nil {
		return err
	}
	codec := encoding.Nop
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) {
		codec = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	} else if bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		codec = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	text, err := codec.NewDecoder().String(string(data))
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	body := strings.TrimPrefix(text, "\ufeff")
	lines := strings.SplitAfter(body, "\n")
	if err := change(lines); err != nil {
		return err
	}
	edited, err := codec.NewEncoder().String(text[:len(text)-len(body)] + strings.Join(lines, ""))
	if err != nil || edited == string(data) {
		return err
	}
	return r.write(file, []byte(edited))
}

// write replaces a file in the repository, and follows no link on the way to it.
func (r *Report) write(file string, data []byte) error {
	if r.opts.Tree != "" || !fs.ValidPath(file) {
		return inputErrorf("%s is not a file of the checkout, so it cannot be written", file)
	}
	perm := fs.FileMode(0o644)
	for name := file; name != "."; name = path.Dir(name) {
		info, err := os.Lstat(filepath.Join(r.root, filepath.FromSlash(name)))
		if err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return inputErrorf("%s is a link, so %s is not written; put a plain file or folder there", name, file)
		} else if err == nil && name == file {
			perm = info.Mode().Perm()
		}
	}
	return atomicfile.Write(filepath.Join(r.root, filepath.FromSlash(file)), data, perm)
}
