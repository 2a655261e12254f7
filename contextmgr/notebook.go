package contextmgr

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/lockflight/lockflight/contextmgr/internal/front"
	"github.com/lockflight/lockflight/contextmgr/internal/tree"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

// MaxNote is the size of the largest note that an agent may write.
const MaxNote = 32 << 10

// digestOf is stored in an agent's note. A file without it, or whose text no
// longer has it, is a person's.
func digestOf(text string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.TrimSpace(text))))
}

// A Notebook is one scope of memory: the notes in the folder Dir under Root.
// Nothing outside that folder is read or written, and it need not exist yet.
type Notebook struct {
	Root string
	// Dir has slashes, as [MemoryBank] does.
	Dir string
}

// Notes returns the notes that can be read, with their paths from Root and their titles.
func (n Notebook) Notes() []*File {
	l := &Library{fsys: os.DirFS(n.Root), byPath: map[string]*File{}}
	l.loadNotes(n.Dir, Note)
	return l.Files
}

var (
	noteName   = lazy.MustCompile(`^(?:[\pL\pN][\pL\pN_-]{0,63}/){0,4}[\pL\pN][\pL\pN_-]{0,63}$`)
	deviceName = lazy.MustCompile(`(?i)(?:^|/)(?:con|prn|aux|nul|com\d|lpt\d)(?:/|$)`)
	// An editor would take a note of such a name for instructions.
	steeringName = lazy.MustCompile(`(?i)(?:^|/)(?:agents|claude|gemini|skill)$`)
)

// Path returns the path from Root of the note with that name, such as "decisions/cache".
func (n Notebook) Path(name string) (string, error) {
	name = strings.TrimSuffix(strings.TrimPrefix(name, n.Dir+"/"), ".md")
	if !noteName.MatchString(name) || deviceName.MatchString(name) || steeringName.MatchString(name) {
		return "", fmt.Errorf("%q cannot name a note; use a few words with dashes, such as cache-keys", plain.Clip(name, 80))
	}
	return path.Join(n.Dir, name+".md"), nil
}

// Write saves an agent's note in one step, with secrets masked, and returns its
// path. It replaces only a note that is as an agent left it, and follows no link.
func (n Notebook) Write(name, text, author string) (string, error) {
	file, err := n.Path(name)
	if err != nil {
		return "", err
	}
	text = strings.TrimSpace(plain.Mask(plain.Printable(text)))
	if text == "" || len(text) > MaxNote {
		return "", fmt.Errorf("a note has from 1 to %d bytes, and this has %d", MaxNote, len(text))
	}
	old, err := tree.Text(os.DirFS(n.Root), file)
	if doc := front.Parse(old); doc.Text("digest") != digestOf(doc.Body) && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s belongs to people; choose another name", file)
	}
	return file, tree.Write(n.Root, file, fmt.Sprintf("---\nagent: %q\ndigest: %q\n---\n%s\n", author, digestOf(text), text))
}
