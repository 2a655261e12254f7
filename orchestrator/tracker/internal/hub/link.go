package hub

import (
	"context"
	"fmt"
	"slices"

	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/internal/rest"
)

// Where a service has no link of a kind, a comment with this marker stands for one.
const linkMarker = tracker.MarkerPrefix + "link"

var linkComment = lazy.MustCompile(`^The (parent|predecessor) of this issue is #(\d+)\.`)

// Noted returns the link that a comment made by [Repo.Link] stands for.
func Noted(comment string) (kind tracker.LinkKind, number string) {
	if m := linkComment.FindStringSubmatch(comment); m != nil && tracker.Marker(comment) == linkMarker {
		return tracker.LinkKind(m[1]), m[2]
	}
	return "", ""
}

// Relatives finds the links that a service has for an issue, and adds them to the item.
type Relatives func(context.Context, Issue, *tracker.Item) error

// Item returns an item with its comments and links.
func (r *Repo) Item(ctx context.Context, ref string, relatives Relatives) (tracker.Item, error) {
	issue, err := r.Issue(ctx, ref)
	if err != nil {
		return tracker.Item{}, err
	}
	item := issue.Item()
	comments, err := r.comments(ctx, issue.Number)
	if err != nil {
		return tracker.Item{}, err
	}
	for _, c := range comments {
		if kind, number := Noted(c.Text); kind != "" {
			r.AddLink(&item, kind, Issue{URL: fmt.Sprintf("%s/%s/issues/%s", r.Site, r.Name, number)})
		} else {
			item.Comments = append(item.Comments, c)
		}
	}
	return item, relatives(ctx, issue, &item)
}

// AddLink links an item to an issue. What [Repo.Item] would refuse is a web link,
// and a mere mention adds nothing to a link that is there.
func (r *Repo) AddLink(item *tracker.Item, kind tracker.LinkKind, to Issue) {
	mention := kind == tracker.Related
	if _, ok := r.Within(to.URL); !ok || to.Pull != nil {
		kind = tracker.Web
	}
	if to.URL != "" && !slices.ContainsFunc(item.Links, func(l tracker.Link) bool { return l.Ref == to.URL && (mention || l.Kind == kind) }) {
		item.Links = append(item.Links, tracker.Link{Kind: kind, Ref: to.URL, Title: to.Title})
	}
}

// AddLinks adds the issues of a list, which a server or a repository may not have.
func (r *Repo) AddLinks(ctx context.Context, item *tracker.Item, kind tracker.LinkKind, path string) error {
	issues, err := All[Issue](ctx, r, Listing{Path: path})
	for _, issue := range issues {
		r.AddLink(item, kind, issue)
	}
	return Optional(err)
}

// Optional returns nil for the error of a part that is not there.
func Optional(err error) error {
	if s := rest.Status(err); s == 404 || s == 410 {
		return nil
	}
	return err
}

// Link implements [tracker.Items] with a service's own links. If native finds that
// it has none of that kind, a comment is left instead.
func (r *Repo) Link(ctx context.Context, ref string, kind tracker.LinkKind, other string, relatives Relatives, native func(from, to Issue) (bool, error)) error {
	if kind != tracker.Parent && kind != tracker.Predecessor {
		return fmt.Errorf("a link of the kind %q cannot be made; make a parent or a predecessor", kind)
	}
	to, err := r.Issue(ctx, other)
	if err != nil {
		return err
	}
	var from Issue
	item, err := r.Item(ctx, ref, func(ctx context.Context, i Issue, item *tracker.Item) error {
		from = i
		return relatives(ctx, i, item)
	})
	if err != nil || slices.ContainsFunc(item.Links, func(l tracker.Link) bool {
		n, _ := r.Number(l.Ref)
		return l.Kind == kind && n == to.Number
	}) {
		return err
	}
	if made, err := native(from, to); made || err != nil {
		return err
	}
	_, err = Forum{Repo: r}.Comment(ctx, item.ID, tracker.Sign(fmt.Sprintf("The %s of this issue is #%d.", kind, to.Number), linkMarker))
	return err
}
