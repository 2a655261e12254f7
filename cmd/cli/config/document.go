package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lockflight/lockflight/handoff/plain"
)

// MaxBytes is the size past which a configuration, or a file that it names, is refused.
const MaxBytes = 256 << 10

// maxValues bounds a file's keys and values, with its aliases written out.
const maxValues = 10_000

// fromWebPage undoes what cannot be seen in text that was copied from one.
var fromWebPage = strings.NewReplacer("\u00a0", " ", "\u200b", "", "\ufeff", "")

// A document knows where each key of a file is.
type document struct {
	name string
	// lines maps a key such as "budget.usd" to its line, if it has a value.
	lines map[string]int
	// source has the file's lines.
	source [][]rune
	// value is nil for an empty file.
	value *yaml.Node
}

func (d document) has(key string) bool { return d.lines[key] > 0 }

// faultf returns an error about a key, which is the subject of the message.
func (d document) faultf(key, format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %s %s", d.name, d.lines[key], key, fmt.Sprintf(format, args...))
}

// read decodes the file at path into a pointer to a struct. Errors call it name.
func read(path, name string, into any) (document, error) {
	d := document{name: name, lines: map[string]int{}}
	text, err := readText(os.DirFS(filepath.Dir(path)), filepath.Base(path))
	if err != nil {
		return d, fmt.Errorf("%s: %w", name, err)
	}
	text = fromWebPage.Replace(text)
	for line := range strings.Lines(text) {
		d.source = append(d.source, []rune(line))
	}
	root, err := parse(text)
	if d.value = root; err == nil && root != nil {
		if err = cmp.Or(d.mistyped(root, false), d.fit(root, reflect.TypeOf(into).Elem(), "")); err == nil {
			err = root.Decode(into)
		}
	}
	if err == nil {
		return d, nil
	}
	message := plain.Line(strings.TrimPrefix(err.Error(), "yaml: "))
	if strings.HasPrefix(message, "line ") {
		return d, fmt.Errorf("%s, %s", name, message)
	}
	return d, fmt.Errorf("%s: %s", name, message)
}

func readText(fsys fs.FS, name string) (string, error) {
	switch info, err := fs.Stat(fsys, name); {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a plain file; put a text file in its place")
	case info.Size() > MaxBytes:
		return "", fmt.Errorf("it is over %d kB; shorten it", MaxBytes>>10)
	}
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return "", err
	}
	return plain.Decode(data)
}

// parse returns the text's only value, or nil if it has none.
func parse(text string) (root *yaml.Node, _ error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, syntaxFault(text, err)
		}
		left := maxValues
		switch value := doc.Content[0]; {
		case isNull(value):
		case root != nil:
			return nil, fmt.Errorf("line %d: a second document starts here; remove the --- between them", doc.Line)
		case !within(value, &left):
			return nil, fmt.Errorf("it has over %d values once its aliases are written out; use fewer aliases", maxValues)
		default:
			root = value
		}
	}
}

// within counts down the values in a node, and stops when none are left.
func within(node *yaml.Node, left *int) bool {
	if *left--; *left < 0 || node.Alias != nil && !within(node.Alias, left) {
		return false
	}
	for _, child := range node.Content {
		if !within(child, left) {
			return false
		}
	}
	return true
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
