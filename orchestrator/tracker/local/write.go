package local

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/atomicfile"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// rewrite changes the text of an item's file, and keeps its line ends.
func (t *folder) rewrite(ref string, change func(text string) (string, error)) error {
	path := t.full(ref)
	text, err := read(path)
	if err != nil {
		return err
	}
	changed, err := change(text)
	if err != nil || changed == text {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if saved, _ := os.ReadFile(path); bytes.ContainsRune(saved, '\r') {
		changed = strings.ReplaceAll(changed, "\n", "\r\n")
	}
	return atomicfile.Write(path, []byte(changed), info.Mode().Perm())
}

// Update implements [tracker.Items].
func (t *folder) Update(ctx context.Context, ref, revision string, e tracker.Edit) error {
	item, err := t.Item(ctx, ref)
	if err != nil {
		return err
	}
	return t.rewrite(ref, func(text string) (string, error) {
		head, body, tail := split(text)
		edited := e.Apply(body)
		if strings.TrimSpace(edited) == strings.TrimSpace(body) {
			return text, nil
		}
		if revision != "" && revision != item.Revision {
			return "", tracker.ErrStale
		}
		return head + edited + tail, nil
	})
}

// CloseItem implements [tracker.Items]. A file is neither open nor closed.
func (*folder) CloseItem(context.Context, string) error { return errors.ErrUnsupported }

// Create writes a new item's file among the tracker's own.
func (t *folder) Create(ctx context.Context, d tracker.Draft) (tracker.Item, error) {
	head, err := yaml.Marshal(map[string]any{"type": d.Type, "tags": d.Tags})
	if err != nil {
		return tracker.Item{}, err
	}
	text := fmt.Sprintf("---\n%s---\n# %s\n\n%s\n", head, plain.Line(d.Title), d.Markdown())
	stem := cmp.Or(workspace.Slug(d.Title), string(d.Type))
	path := filepath.Join(t.dir, "items", stem+".md")
	for n := 2; ; n++ {
		if _, err := os.Lstat(path); err != nil {
			break
		}
		path = filepath.Join(t.dir, "items", fmt.Sprintf("%s-%d.md", stem, n))
	}
	if err := atomicfile.Write(path, []byte(text), 0o600); err != nil {
		return tracker.Item{}, err
	}
	return t.Item(ctx, path)
}

// Created implements [tracker.Items].
func (t *folder) Created(ctx context.Context, marker string, _ time.Time) (tracker.Item, error) {
	dir := filepath.Join(t.dir, "items")
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return tracker.Item{}, err
	}
	for _, entry := range entries {
		if item, err := t.Item(ctx, filepath.Join(dir, entry.Name())); err == nil && tracker.Marker(item.Body) == marker {
			return item, nil
		}
	}
	return tracker.Item{}, tracker.ErrNotFound
}

// Link adds a line such as "parent: feature.md" to the item's file.
func (t *folder) Link(ctx context.Context, ref string, kind tracker.LinkKind, other string) error {
	if _, err := t.Item(ctx, ref); err != nil {
		return err
	}
	line := fmt.Sprintf("%s: %s", kind, filepath.ToSlash(other))
	return t.rewrite(ref, func(text string) (string, error) {
		if strings.Contains("\n"+text+"\n", "\n"+line+"\n") {
			return text, nil
		}
		// Under the title, no section that an edit replaces can hold it.
		head, body, tail := split(text)
		return head + line + "\n\n" + body + tail, nil
	})
}

// split cuts a file's text into its front matter and title, which end in a line
// feed, the part that edits change, and what closes it.
func split(text string) (head, body, tail string) {
	_, body, tail = unwrap(text)
	f, body := cutFront(body)
	if body = strings.TrimLeft(body, "\n"); f.title == "" {
		title, rest := cutHeading(body)
		if title == "" {
			_, end := firstWords(body)
			rest = body[end:]
		}
		body = strings.TrimLeft(rest, "\n")
	}
	if head = text[:len(text)-len(body)-len(tail)]; head != "" && body == "" {
		head = strings.TrimRight(head, "\n") + "\n\n"
	}
	return head, body, tail
}
