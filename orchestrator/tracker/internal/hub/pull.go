package hub

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// A Pull is a pull request.
type Pull struct {
	Number             int
	Node               string `json:"node_id"`
	URL                string `json:"html_url"`
	Title, Body, State string
	Draft              bool
	Merged             time.Time `json:"merged_at"`
	Head, Base         struct {
		Label, Ref, SHA string
		Repo            struct{ ID int64 }
	}
}

// Pull returns the pull request in the tracker's terms.
func (p Pull) Pull() tracker.Pull {
	state := tracker.Open
	if !p.Merged.IsZero() {
		state = tracker.Merged
	} else if p.State == "closed" {
		state = tracker.Closed
	}
	return tracker.Pull{
		ID: strconv.Itoa(p.Number), URL: p.URL, Branch: p.Head.Ref, Base: p.Base.Ref, Title: p.Title, Body: lines(p.Body),
		Draft: p.Draft, State: state, Head: p.Head.SHA, Ref: fmt.Sprintf("refs/pull/%d/head", p.Number),
	}
}

// Forked reports whether the branch is in another repository.
func (p Pull) Forked() bool { return p.Head.Repo.ID != p.Base.Repo.ID }

// PullAt returns the pull request that a reference names.
func (r *Repo) PullAt(ctx context.Context, ref string) (p Pull, err error) {
	n, err := r.Number(ref)
	if err == nil {
		err = r.API.Get(ctx, r.Path("pulls", n), nil, &p)
	}
	return p, err
}

// Reviewed reports whether the token's account has submitted a review with the marker.
func (r *Repo) Reviewed(ctx context.Context, reviews []Remark, marker string) (bool, error) {
	self, err := r.Self(ctx)
	return marker != "" && slices.ContainsFunc(reviews, func(m Remark) bool {
		return !m.Pending() && m.User.Person().ID == self.ID && tracker.Marker(m.Body) == marker
	}), err
}

// A Diff holds, for each file, the first and last new line of each hunk.
type Diff map[string][][2]int

var hunk = lazy.MustCompile(`(?m)^@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@`)

// Add reads a file's patch.
func (d Diff) Add(path, patch string) {
	for _, m := range hunk.FindAllStringSubmatch(patch, -1) {
		first, _ := strconv.Atoi(m[1])
		count, err := strconv.Atoi(m[2])
		if err != nil {
			count = 1
		}
		d[path] = append(d[path], [2]int{first, first + count - 1})
	}
}

// Place returns a review's signed body, and the signed notes that lie in the
// diff. The others are in the body.
func (d Diff) Place(r tracker.Review) (body string, placed []tracker.Note) {
	sign := func(text string) string {
		if r.Marker != "" {
			text = tracker.Sign(text, r.Marker)
		}
		return tracker.Fit(text, MaxBody)
	}
	parts := []string{r.Body}
	for _, n := range r.Notes {
		if slices.ContainsFunc(d[n.Path], func(h [2]int) bool { return h[0] <= n.Line && n.Line <= h[1] }) {
			placed = append(placed, tracker.Note{Path: n.Path, Line: n.Line, Text: sign(n.Text)})
		} else {
			parts = append(parts, plain.Code(fmt.Sprintf("%s:%d", n.Path, n.Line))+"\n\n"+n.Text)
		}
	}
	return sign(strings.Join(parts, "\n\n")), placed
}
