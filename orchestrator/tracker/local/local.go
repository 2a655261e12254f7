package local

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/lockflight/lockflight/internal/atomicfile"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// A folder implements the interfaces of the tracker package on files.
type folder struct{ root, dir string }

// New returns the tracker of the repository at root. It keeps what it writes
// under dir.
func New(root, dir string) tracker.Tracker {
	t := &folder{root, dir}
	return tracker.Tracker{Items: t, Pulls: t}
}

// file returns the path of a branch's pull request, without an extension.
func (t *folder) file(branch string) string {
	parts := strings.Split(branch, "/")
	for i, part := range parts {
		parts[i] = url.QueryEscape(strings.TrimLeft(part, "."))
	}
	return filepath.Join(t.dir, "pulls", filepath.Join(parts...))
}

// FindPull implements [tracker.Pulls].
func (t *folder) FindPull(_ context.Context, branch string) (tracker.Pull, error) {
	var p tracker.Pull
	data, err := os.ReadFile(t.file(branch) + ".json")
	if errors.Is(err, fs.ErrNotExist) {
		return p, tracker.ErrNotFound
	} else if err != nil {
		return p, err
	}
	return p, json.Unmarshal(data, &p)
}

// OpenPull implements [tracker.Pulls].
func (t *folder) OpenPull(ctx context.Context, p tracker.Pull) (tracker.Pull, error) {
	p.ID, p.URL, p.State = p.Branch, t.file(p.Branch)+".md", tracker.Open
	return p, t.UpdatePull(ctx, p)
}

// UpdatePull implements [tracker.Pulls].
func (t *folder) UpdatePull(_ context.Context, p tracker.Pull) error {
	data, err := json.Marshal(p)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(t.file(p.Branch)+".md", fmt.Appendf(nil, "# %s\n\n%s", p.Title, p.Body), 0o600); err != nil {
		return err
	}
	return atomicfile.Write(t.file(p.Branch)+".json", data, 0o600)
}

// Pull returns the pull request of a branch, whose name is its id.
func (t *folder) Pull(ctx context.Context, ref string) (tracker.Pull, error) {
	return t.FindPull(ctx, ref)
}

// Annotate writes the review to a file beside the pull request's.
func (t *folder) Annotate(_ context.Context, id string, r tracker.Review) error {
	text := r.Body + "\n"
	for _, n := range r.Notes {
		text += fmt.Sprintf("\n- %s:%d: %s", n.Path, n.Line, n.Text)
	}
	return atomicfile.Write(t.file(id)+".review.md", []byte(tracker.Sign(text, r.Marker)+"\n"), 0o600)
}
