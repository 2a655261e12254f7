package local

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

var (
	linkLine = lazy.MustCompile(`(?m)^(parent|predecessor): (\S.*\.md)$`)
	fenced   = lazy.MustCompile("(?s)\\A(`{3,}(?:markdown|md)[ \t]*\n+)(.*\n)(`{3,}\\s*)\\z")
	// wordBreaks are Word's line and page breaks, and Unicode's.
	wordBreaks = strings.NewReplacer("\v", "\n", "\f", "\n", "\u2028", "\n", "\u2029", "\n")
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
	text, err := plain.Decode(data)
	return wordBreaks.Replace(text), err
}

// unwrap returns the item in a text, and what lies around it: blank or invisible
// characters, and the fence of an answer that was copied from a chat.
func unwrap(text string) (before, item, after string) {
	item = strings.TrimLeft(text, " \t\n\ufeff\u200b")
	before = text[:len(text)-len(item)]
	if m := fenced.FindStringSubmatch(item); m != nil {
		return before + m[1], m[2], m[3]
	}
	return before, item, ""
}

func parse(text string, item *tracker.Item) error {
	if strings.HasPrefix(text, `{\rtf`) {
		return errors.New("it is rich text; save it as plain text")
	}
	_, text, _ = unwrap(text)
	f, text := cutFront(text)
	item.ID, item.Title, item.Tags, item.Body = f.id, f.title, f.tags, strings.TrimSpace(text+f.rest)
	if item.Title == "" {
		item.Title, item.Body = cutHeading(item.Body)
	}
	if item.Body = strings.TrimSpace(item.Body); item.Title == "" {
		item.Title, _ = firstWords(item.Body)
	}
	if item.Title = plain.Clip(item.Title, maxTitle); item.Title == "" {
		return errors.New("it is empty; write a title, what is wanted and the acceptance criteria")
	}
	return nil
}
