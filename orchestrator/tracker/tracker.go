package tracker

import (
	"context"
	"errors"
	"time"
)

// The errors of every driver wrap one of these where one fits. Each is a line
// with the cause and the cure, and holds no secret.
var (
	ErrNotFound = errors.New("not found")
	// ErrDenied is a bad token or a missing permission.
	ErrDenied = errors.New("access denied")
	// ErrUnavailable is a service that is down or throttling, after retries.
	ErrUnavailable = errors.New("the service is unavailable")
	// ErrStale is an update of an item that someone has edited since it was read.
	ErrStale = errors.New("the item has been edited meanwhile")
)

// A Tracker is the services that one repository uses. Items and Pulls are
// required. Without one of the others, what needs it is left out.
type Tracker struct {
	Items Items
	// Tags and ItemForum let people steer runs from their items.
	Tags      Tags
	ItemForum Forum

	Pulls     Pulls
	PullForum Forum
	CI        CI
	// Remote is the git remote that branches are pushed to. If it is empty,
	// nothing is pushed, and a pull request is not an outward write.
	Remote string

	// Links read the pages that items link to. The first that knows a link reads it.
	Links []Links
}

// Join returns a tracker with the items of one and the code of the other.
func Join(items, code Tracker) Tracker {
	code.Items, code.Tags, code.ItemForum = items.Items, items.Tags, items.ItemForum
	code.Links = append(code.Links[:len(code.Links):len(code.Links)], items.Links...)
	return code
}

// Items reads and writes work items.
type Items interface {
	// Item returns the item with that id or address, with its comments and links.
	Item(ctx context.Context, ref string) (Item, error)
	// Update makes an edit, or returns [ErrStale] if the item's text is no longer
	// that of the revision. An edit that has already been made succeeds, and an
	// empty revision matches any.
	Update(ctx context.Context, ref, revision string, e Edit) error
	// Create makes an item.
	Create(ctx context.Context, d Draft) (Item, error)
	// Created returns the item that the driver's own account made, since that
	// time, with the marker in its body; or [ErrNotFound].
	Created(ctx context.Context, marker string, since time.Time) (Item, error)
	// CloseItem marks an item as done, unless it is closed already. A tracker whose
	// items have no state gives [errors.ErrUnsupported].
	CloseItem(ctx context.Context, ref string) error
	// Link makes other the item's [Parent] or [Predecessor], unless it already is.
	Link(ctx context.Context, ref string, kind LinkKind, other string) error
}

// Tags reads and sets items' tags. Tags match in any case.
type Tags interface {
	// Tagged returns the ids of the open items that have the tag.
	Tagged(ctx context.Context, tag string) ([]string, error)
	// Taggings says, for each tag that the item has now, who last added it.
	Taggings(ctx context.Context, id string) ([]Tagging, error)
	// Tag adds and removes tags, and leaves the others. It makes a tag that the
	// service does not know yet.
	Tag(ctx context.Context, id string, add, remove []string) error
}

// A Forum is where people talk about items, or about pull requests.
type Forum interface {
	// Comments returns all that people and programs wrote there, oldest first,
	// inline comments and reviews included.
	Comments(ctx context.Context, id string) ([]Comment, error)
	Comment(ctx context.Context, id, text string) (Comment, error)
	EditComment(ctx context.Context, id, comment, text string) error
	// Changed returns the ids of all that was edited, commented on, tagged,
	// closed or merged since a time, in a number of requests that grows only by
	// paging. A service with no such list gives [errors.ErrUnsupported].
	Changed(ctx context.Context, since time.Time) ([]string, error)
	// Self returns the account that the driver writes as.
	Self(ctx context.Context) (Person, error)
	// MayWrite reports whether a person has write permission there.
	MayWrite(ctx context.Context, p Person) (bool, error)
}

// A Person is an account.
type Person struct {
	// ID tells accounts apart, and does not change.
	ID string `json:"id,omitempty"`
	// Name is the login or the address by which configuration names the account.
	Name string `json:"name"`
}

// A Comment is what someone wrote on an item or a pull request.
type Comment struct {
	ID     string `json:"id,omitempty"`
	Author Person `json:"author"`
	Text   string `json:"text"`
	// At is when it was first written, by the service's clock.
	At time.Time `json:"at,omitzero"`
	// Edited says that it has been changed since, perhaps by someone else.
	Edited bool `json:"edited,omitempty"`
	// Path and Line place an inline comment.
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
}

// A Tagging says who added a tag, and when by the service's clock.
type Tagging struct {
	Tag string    `json:"tag"`
	By  Person    `json:"by"`
	At  time.Time `json:"at"`
}
