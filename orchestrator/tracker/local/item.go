package local

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// maxTitle is what every hosted tracker takes.
const maxTitle = 250

var (
	frontMatter = regexp.MustCompile(`(?s)\A---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\z)`)
	linkLine    = regexp.MustCompile(`(?m)^(parent|predecessor): (\S.*\.md)$`)
	heading     = regexp.MustCompile(`\A#{1,6}[\pZ\t]+(.*?)(?:[ \t]+#+)?[ \t]*(?:\n|\z)|\A(.+)\n=+[ \t]*(?:\n|\z)`)
)

// Item reads a Markdown file, whose path is absolute or relative to the
// repository's root. The title is the heading that it starts with, or else its
// first line, and the id is the file's name. Front matter may set id, title and
// tags.
func (t *folder) Item(_ context.Context, path string) (tracker.Item, error) {
	full := t.full(path)
	item := tracker.Item{File: filepath.ToSlash(full)}
	if inside, err := filepath.Rel(t.root, full); err == nil && filepath.IsLocal(inside) {
		item.File = filepath.ToSlash(inside)
	}
	text, err := read(full)
	if err == nil {
		err = parse(plain.Printable(text), &item)
	}
	if err != nil {
		return tracker.Item{}, fmt.Errorf("work item %s: %w", item.File, err)
	}
	stem := strings.TrimSuffix(filepath.Base(full), filepath.Ext(full))
	item.ID = cmp.Or(workspace.Slug(item.ID), idOf(stem))
	for _, m := range linkLine.FindAllStringSubmatch(item.Body, -1) {
		item.Links = append(item.Links, tracker.Link{Kind: tracker.LinkKind(m[1]), Ref: m[2]})
	}
	item.Revision = tracker.Revision(item.Title, item.Body)
	return item, nil
}

// idOf returns the id of a file's name. Where a slug has no room for the name's
// end, or nothing of the name, a hash keeps two files from sharing a branch.
func idOf(stem string) string {
	const room = 40 // that of a slug
	slug, hash := workspace.Slug(stem), fmt.Sprintf("%.3x", sha256.Sum256([]byte(stem)))
	if slug != "" && utf8.RuneCountInString(stem) <= room {
		return slug
	}
	return workspace.Slug(slug[:min(len(slug), room-len(hash)-1)] + "-" + hash)
}

func (t *folder) full(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.root, path)
	}
	if resolved, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(resolved, filepath.Base(path))
	}
	return path
}

func read(path string) (string, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("%w; give the path of a Markdown file", tracker.ErrNotFound)
	case err == nil && info.IsDir():
		return "", errors.New("it is a folder; give the path of a Markdown file")
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close() //nolint:errcheck // it was only read
	data, err := io.ReadAll(io.LimitReader(f, tracker.MaxItemBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > tracker.MaxItemBytes {
		return "", errors.New("it is over 1 MB; keep what is asked in the item, and put logs or data in files that it names")
	}
	return plain.Decode(data)
}

func parse(text string, item *tracker.Item) error {
	if head := frontMatter.FindString(text); head != "" {
		var fields struct {
			ID, Title string
			Tags      tags
			Others    map[string]yaml.Node `yaml:",inline"`
		}
		// Text between two rules that is not a mapping is part of the body. So is
		// any other key with more than a word to say, such as a list of criteria.
		if yaml.Unmarshal([]byte(head), &fields) == nil && strings.Contains(head, ":") {
			item.ID, item.Title, item.Tags, text = fields.ID, fields.Title, fields.Tags, text[len(head):]
			for _, key := range slices.Sorted(maps.Keys(fields.Others)) {
				if value := fields.Others[key]; value.Kind != yaml.ScalarNode || strings.ContainsAny(value.Value, " \n") {
					rest, err := yaml.Marshal(map[string]yaml.Node{key: value})
					if err != nil {
						return err
					}
					text += "\n\n" + string(rest)
				}
			}
		}
	}
	text = strings.TrimSpace(text)
	if m := heading.FindStringSubmatch(text); m != nil && item.Title == "" {
		item.Title, text = m[1]+m[2], text[len(m[0]):]
	}
	item.Body = strings.TrimSpace(text)
	for line := range strings.Lines(item.Body) {
		if item.Title = cmp.Or(item.Title, strings.TrimLeft(line, "#-= \t\n")); item.Title != "" {
			break
		}
	}
	if item.Title = plain.Clip(plain.Line(item.Title), maxTitle); item.Title == "" {
		return errors.New("it is empty; write a title, what is wanted and the acceptance criteria")
	}
	return nil
}

// tags is a list, or one string with commas or semicolons.
type tags []string

func (t *tags) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return node.Decode((*[]string)(t))
	}
	for tag := range strings.FieldsFuncSeq(node.Value, func(r rune) bool { return r == ',' || r == ';' }) {
		*t = append(*t, strings.TrimSpace(tag))
	}
	return nil
}
