package check

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

// Limits on what is read and kept of one run.
const (
	maxReport   = 256 << 20
	maxNesting  = 200
	maxMessage  = 1500
	maxMessages = 200
	maxOutput   = 4000
)

// reportFiles matches the names of the files that may be reports.
const reportFiles = "*.{xml,trx,json,jsonl}"

var errTooLarge = fmt.Errorf("the reports are over %d MB", maxReport>>20)

// A reader gathers what one run of a command reported.
type reader struct {
	result
	files *listing
	// root is the checkout's folder, and dir the command's folder in it. Both
	// are empty for a run on another machine.
	root, dir string
	located   map[string]string
	messages  int
}

func newReader(files *listing, root, dir string) *reader {
	return &reader{files: files, root: root, dir: dir, located: map[string]string{}}
}

func (r *reader) add(c testCase) {
	for i, name := range c.Names {
		if r.root != "" {
			name = strings.ReplaceAll(strings.ReplaceAll(name, r.root+string(filepath.Separator), ""), r.root+"/", "")
		}
		c.Names[i] = plain.Clip(plain.Line(name), maxMessage)
	}
	if c.Status.bad() {
		c.Message = r.message(c.Message)
	} else {
		c.Message = ""
	}
	r.Cases = append(r.Cases, c)
}

func (r *reader) broke(file, message string) {
	r.Broken = append(r.Broken, brokenUnit{file, r.message(message)})
}

func (r *reader) message(text string) string {
	if r.messages++; r.messages > maxMessages {
		return ""
	}
	return plain.Clip(scrub(plain.Clip(text, 64*maxMessage), r.root), maxMessage)
}

// locate returns the tree's file that a report means by a path, or "".
func (r *reader) locate(name string) string {
	file, ok := r.located[name]
	if ok {
		return file
	}
	clean := cleanPath(strings.TrimPrefix(name, "file://"))
	switch rest, inside := strings.CutPrefix(clean, cleanPath(r.root)+"/"); {
	case inside && r.files.has(rest):
		file = rest
	case r.files.has(r.dir, clean):
		file = path.Join(r.dir, clean)
	case r.root == "" && (inside || strings.Contains(clean, ":/")):
		file = r.files.ending(clean)
	default:
		found := 0
		for _, candidate := range r.files.named()[path.Base(clean)] {
			if under(r.dir, candidate) && strings.HasSuffix("/"+candidate, "/"+clean) {
				file, found = candidate, found+1
			}
		}
		if found > 1 {
			file = ""
		}
	}
	r.located[name] = file
	return file
}

// locateClass returns the file of a dotted class or module, and the classes
// that the name goes through in that file.
func (r *reader) locateClass(class string) (file string, classes []string) {
	parts := strings.FieldsFunc(class, func(c rune) bool { return c == '.' || c == '$' || c == '+' })
	if len(parts) == 0 || len(parts) > maxNesting || strings.ContainsAny(class, "/ ") {
		return "", nil
	}
	for n := len(parts); n > 0; n-- {
		stem := strings.Join(parts[:n], "/")
		if file := r.locate(stem + ".py"); file != "" {
			return file, parts[n:]
		}
		for _, extension := range []string{".java", ".kt", ".scala", ".groovy"} {
			if file := r.locate(stem + extension); file != "" {
				return file, parts[n-1:]
			}
		}
	}
	return "", parts[len(parts)-1:]
}

// eachReport visits the regular files under dir that match one of the globs.
// No link is followed.
func eachReport(dir string, globs []string, visit func(root *os.Root, name string, size int64) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // a folder's handle holds no data
	for _, glob := range globs {
		err := doublestar.GlobWalk(root.FS(), glob, func(name string, d fs.DirEntry) error {
			info, err := d.Info()
			if err != nil || !info.Mode().IsRegular() {
				return err
			}
			return visit(root, name, info.Size())
		}, doublestar.WithNoFollow())
		if err != nil {
			return err
		}
	}
	return nil
}

// readFiles reads reports. One that cannot be read is the result's problem.
func (r *reader) readFiles(dir string, globs ...string) {
	room := int64(maxReport)
	err := eachReport(dir, globs, func(root *os.Root, name string, size int64) error {
		if room -= size; room < 0 {
			return errTooLarge
		}
		data, err := root.ReadFile(name)
		if err == nil {
			err = r.readReport(data)
		}
		if err != nil {
			return fmt.Errorf("the report %s cannot be read: %w", name, err)
		}
		return nil
	})
	if err != nil {
		r.Problem = scrub(err.Error(), r.root)
	}
}

// readReport tells the format by the content, and passes over other files.
func (r *reader) readReport(data []byte) error {
	text, err := plain.Decode(data)
	if err != nil {
		text = string(data) // a test's message may hold any bytes
	}
	switch text = strings.TrimLeft(plain.Printable(text), "\ufeff \t\n"); {
	case text == "":
		return errors.New("it is empty")
	case text[0] == '<':
		return r.readXML(text)
	case strings.Contains(text, `"testResults"`):
		return r.readJest(text)
	}
	events := r.goEvents()
	for line := range strings.Lines(text) {
		events.take(line)
	}
	events.finish()
	return nil
}

var scrubs = []struct {
	what lazy.Regexp
	with string
}{
	{lazy.MustCompile(`(?m)^(\s*at .*(node:|node_modules|<anonymous>\)|org\.junit|java\.base/|System\.).*|=== (RUN|PAUSE|CONT|NAME) .*|.*\b(duration_ms|Duration|Start at|Total time|Finished at|Time:|Time Elapsed)\s.*)\n?`), ""},
	{lazy.MustCompile(` ?\(\d+(\.\d+)? ?m?s\)|\b(in|elapsed:) \d+\.\d+ ?m?s\b|\t\d+\.\d+s\b| \+0x[0-9a-f]+`), ""},
	{lazy.MustCompile(`0x[0-9a-fA-F]{9,}`), "0x…"},
	{lazy.MustCompile(`goroutine \d+`), "goroutine"},
	{lazy.MustCompile(`(127\.0\.0\.1|localhost|\[::1\]):\d{5}\b`), "$1:port"},
	{lazy.MustCompile(`\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d[.,]\d+Z?|(?m:^\d{4}/\d\d/\d\d \d\d:\d\d:\d\d)`), "<time>"},
	{lazy.MustCompile(`(?:[A-Za-z]:)?[\w./\\~-]*[/\\](?:tmp|Temp|scratch|var/folders)[/\\][^\s'"():,]*`), "<temporary>"},
	{lazy.MustCompile(`\n\s*\n`), "\n"},
}

// scrub takes out of a message what differs between two runs that fail alike.
func scrub(text, root string) string {
	if root != "" {
		text = strings.NewReplacer("file://"+root+"/", "", root+string(filepath.Separator), "", filepath.ToSlash(root)+"/", "", root, ".").Replace(text)
	}
	text = plain.Mask(plain.Printable(text))
	for _, s := range scrubs {
		text = s.what.ReplaceAllString(text, s.with)
	}
	return strings.TrimSpace(text)
}

// ends returns the start and the end of a long text.
func ends(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return plain.Clip(text, limit/2) + "\n" + strings.ToValidUTF8(text[len(text)-limit/2:], "")
}
