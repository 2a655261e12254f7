package ado

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

type items struct{ *client }

var linkKinds = map[string]tracker.LinkKind{
	"System.LinkTypes.Hierarchy-Reverse":  tracker.Parent,
	"System.LinkTypes.Hierarchy-Forward":  tracker.Child,
	"System.LinkTypes.Dependency-Reverse": tracker.Predecessor,
	"System.LinkTypes.Dependency-Forward": tracker.Successor,
}

func (c items) Item(ctx context.Context, ref string) (tracker.Item, error) {
	w, err := c.workItem(ctx, ref)
	if err != nil {
		return tracker.Item{}, err
	}
	item, err := c.summary(w)
	if err != nil {
		return item, err
	}
	if item.Closed, err = c.closed(ctx, w); err != nil {
		return item, err
	}
	if item.Comments, err = c.itemComments(ctx, w.text(fieldProject), w.ID); err != nil {
		return item, err
	}
	item.Links, err = c.links(ctx, w)
	item.Links = append(item.Links, images(item)...)
	return item, err
}

// summary returns what takes no further request.
func (c *client) summary(w workItem) (tracker.Item, error) {
	body, err := c.body(w)
	return tracker.Item{
		ID: strconv.Itoa(w.ID), URL: c.itemURL(w), Title: w.text(fieldTitle), Body: body, Tags: splitTags(w.text(fieldTags)),
		Type: w.text(fieldType), Area: w.text(fieldArea), Revision: tracker.Revision(w.text(fieldTitle), body),
	}, err
}

func (c *client) itemURL(w workItem) string {
	return c.web(cmp.Or(w.text(fieldProject), c.Project), "_workitems", "edit", w.ID)
}

var buildLink = lazy.MustCompile(`^vstfs:///Build/Build/(\d+)$`)

// links returns an item's links, less those to items that the token may not see.
func (c items) links(ctx context.Context, w workItem) (links []tracker.Link, err error) {
	var ids []int
	for _, r := range w.Relations {
		if id, err := c.itemID(r.URL); err == nil && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	others, err := c.batch(ctx, ids, fieldTitle, fieldProject)
	for _, r := range w.Relations {
		id, _ := c.itemID(r.URL)
		link := tracker.Link{Kind: tracker.Web, Ref: r.URL, Title: cmp.Or(r.Attributes.Comment, r.Attributes.Name)}
		switch at := slices.IndexFunc(others, func(o workItem) bool { return o.ID == id }); {
		case at >= 0:
			link = tracker.Link{Kind: cmp.Or(linkKinds[r.Rel], tracker.Related), Ref: c.itemURL(others[at]), Title: others[at].text(fieldTitle)}
		case r.Rel == "AttachedFile":
			link.Ref += "?fileName=" + url.QueryEscape(r.Attributes.Name)
		case buildLink.MatchString(r.URL):
			link.Ref = c.web(w.text(fieldProject), "_build", "results") + buildLink.ReplaceAllString(r.URL, "?buildId=$1")
		case r.Rel != "Hyperlink":
			continue
		}
		links = append(links, link)
	}
	return links, err
}

var image = lazy.MustCompile(`!\[([^\]\n]*)\]\((https?://[^\s)]+)`)

// images returns the links that an item lacks to the pictures in its text and comments.
func images(item tracker.Item) (links []tracker.Link) {
	seen := map[string]bool{}
	for _, l := range item.Links {
		seen[l.Ref] = true
	}
	for _, comment := range append([]tracker.Comment{{Text: item.Body}}, item.Comments...) {
		for _, m := range image.FindAllStringSubmatch(comment.Text, -1) {
			if !seen[m[2]] {
				seen[m[2]] = true
				links = append(links, tracker.Link{Kind: tracker.Web, Ref: m[2], Title: cmp.Or(m[1], "Image")})
			}
		}
	}
	return links
}

func (c items) Link(ctx context.Context, ref string, kind tracker.LinkKind, other string) error {
	target, err := c.itemID(other)
	if err != nil {
		return err
	}
	link := relation{URL: c.web("_apis", "wit", "workItems", target)}
	for rel, k := range linkKinds {
		if k == kind {
			link.Rel = rel
		}
	}
	if link.Rel == "" {
		return fmt.Errorf("a %s link cannot be made; use a parent or a predecessor", kind)
	}
	return c.change(ctx, ref, func(w workItem) ([]operation, error) {
		for _, r := range w.Relations {
			if id, _ := c.itemID(r.URL); r.Rel == link.Rel && id == target {
				return nil, nil
			} else if r.Rel == link.Rel && kind == tracker.Parent {
				return nil, fmt.Errorf("work item %d already has the parent %d; remove that link to make %d its parent", w.ID, id, target)
			}
		}
		return []operation{{"add", "/relations/-", link}}, nil
	})
}
