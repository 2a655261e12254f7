package tool

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/lockflight/lockflight/handoff/plain"
)

// maxFile is the size past which the file tools leave a file to the shell.
const maxFile = 16 << 20

var (
	errBinary   = errors.New("it is a binary file")
	errTooLarge = fmt.Errorf("it is over %d MB, which is too large for the file tools", maxFile>>20)
)

// resolve returns the slash-separated name, relative to dir, of the file that a
// path leads to. Links are followed so that policies see the real name.
func resolve(dir, path string) (string, error) {
	name := filepath.FromSlash(path)
	if rel, err := filepath.Rel(dir, name); err == nil {
		name = rel
	}
	outside := fmt.Errorf("%q is not inside the repository; give a path relative to its root", path)
	if !filepath.IsLocal(name) {
		return "", outside
	}
	existing, rest := filepath.Join(dir, name), ""
	for existing != dir {
		if _, err := os.Lstat(existing); err == nil {
			break
		}
		existing, rest = filepath.Dir(existing), filepath.Join(filepath.Base(existing), rest)
	}
	target, err := filepath.EvalSymlinks(existing)
	if err != nil {
		return "", fmt.Errorf("%q is a link that leads nowhere", path)
	}
	if name, err = filepath.Rel(dir, filepath.Join(target, rest)); err != nil || !filepath.IsLocal(name) {
		return "", outside
	}
	return filepath.ToSlash(name), nil
}

// inRoot calls fn with the worktree and the real name of path in it.
func inRoot(env Env, path string, fn func(root *os.Root, name string) (string, error)) (string, error) {
	name, err := resolve(env.Workspace.Dir(), path)
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(env.Workspace.Dir())
	if err != nil {
		return "", err
	}
	defer root.Close() //nolint:errcheck // nothing is written through the handle of a folder
	out, err := fn(root, name)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return out, nil
}

// A textFile is a file's text, and what it takes to save it as it was.
type textFile struct {
	// text has the file's own line ends, and is not UTF-8 if the file is in a
	// legacy encoding.
	text string
	mark byteOrderMark
}

type byteOrderMark struct {
	bytes    string
	encoding encoding.Encoding
}

var (
	noMark = byteOrderMark{"", encoding.Nop}
	marks  = []byteOrderMark{
		{"\xef\xbb\xbf", encoding.Nop},
		{"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		{"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
		noMark,
	}
)

func load(root *os.Root, name string) (textFile, error) {
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or a pipe would wait for a writer
	if err != nil {
		return textFile{}, err
	}
	defer file.Close() //nolint:errcheck // it is only read
	info, err := file.Stat()
	switch {
	case err != nil:
		return textFile{}, err
	case info.IsDir():
		return textFile{}, errors.New("it is a folder; list_files shows what is in it")
	case !info.Mode().IsRegular():
		return textFile{}, errors.New("it is not a regular file")
	case info.Size() > maxFile:
		return textFile{}, errTooLarge
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return textFile{}, err
	}
	mark := marks[slices.IndexFunc(marks, func(m byteOrderMark) bool { return bytes.HasPrefix(data, []byte(m.bytes)) })]
	if data = data[len(mark.bytes):]; mark.encoding != encoding.Nop {
		decoded, _ := mark.encoding.NewDecoder().Bytes(data)
		if again, _ := mark.encoding.NewEncoder().Bytes(decoded); !bytes.Equal(again, data) {
			return textFile{}, errBinary // saving it would lose bytes
		}
		data = decoded
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return textFile{}, errBinary
	}
	return textFile{string(data), mark}, nil
}

func (f textFile) save(root *os.Root, name string) error {
	data, err := f.mark.encoding.NewEncoder().String(f.text)
	if err != nil {
		return err
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return root.WriteFile(name, []byte(f.mark.bytes+data), 0o644)
}

func (f textFile) legacy() bool { return !utf8.ValidString(f.text) }

// lines returns the lines as a model may see them. A secret is masked before
// the text is split or cut, and the lines after it keep their numbers.
func (f textFile) lines() []string {
	if f.text == "" {
		return nil
	}
	text := strings.ToValidUTF8(strings.TrimSuffix(lineFeeds(f.text), "\n"), "\ufffd")
	actual, masked := strings.Split(text, "\n"), strings.Split(plain.Mask(text), "\n")
	lost := len(actual) - len(masked)
	lines := make([]string, 0, len(actual))
	for i, line := range masked {
		lines = append(lines, line)
		for ; lost > 0 && strings.Contains(line, plain.Masked); lost-- {
			if i+1 < len(masked) {
				if next, _, _ := strings.Cut(masked[i+1], plain.Masked); strings.HasPrefix(actual[len(lines)], next) {
					break
				}
			}
			lines = append(lines, plain.Masked)
		}
	}
	return lines
}

func lineFeeds(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
