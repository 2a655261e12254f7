// Package gitea is the tracker for a repository on a Gitea server.
//
// Issues are the items and labels their tags. A draft is a pull request whose
// title starts with "WIP:", which the driver adds and hides. Commit statuses are
// the checks. Gitea tells only a repository's administrators who may write to
// it, so a token that vets people must belong to one.
//
// Give what [Open] returns to an engine in its options. Package giteatest has a server to
// test against.
package gitea

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/internal/hub"
	"github.com/lockflight/lockflight/orchestrator/tracker/internal/rest"
)

// Options say where a repository is, and how to get in.
type Options struct {
	// URL is the server's address, such as "https://gitea.example.com".
	URL string
	// Repository is "owner/name".
	Repository string
	// Token needs the scopes write:issue, write:repository and read:user.
	Token string
	// HTTP replaces the default client, as for a private certificate authority.
	HTTP *http.Client
}

type driver struct{ *hub.Repo }

// Open returns the tracker, whose Remote is "origin". It makes no request.
func Open(o Options) (tracker.Tracker, error) {
	site := strings.TrimRight(o.URL, "/")
	d := driver{&hub.Repo{Site: site, Name: o.Repository, Numbered: true, API: &rest.Client{
		Service: "Gitea", Base: site + "/api/v1", HTTP: o.HTTP, Authorize: rest.Token("Authorization", "token ", o.Token),
		BadToken:  "set GITEA_TOKEN to a current access token",
		Forbidden: "the token needs the scopes write:issue, write:repository and read:user, and its account write permission",
	}}}
	d.Identify = d.User
	if err := d.Check(); err != nil {
		return tracker.Tracker{}, err
	}
	return tracker.Tracker{
		Items: d, Tags: d, ItemForum: forum{hub.Forum{Repo: d.Repo}},
		Pulls: d, PullForum: forum{hub.Forum{Repo: d.Repo, Inline: d.inline}},
		CI: d, Remote: "origin", Links: []tracker.Links{d},
	}, nil
}

type forum struct{ hub.Forum }

// exists is asked first, since Gitea answers 500 about the comments of a deleted issue.
func (f forum) exists(ctx context.Context, id string) error {
	if f.Inline != nil {
		_, err := f.PullAt(ctx, id)
		return err
	}
	_, err := f.Issue(ctx, id)
	return err
}

func (f forum) Comments(ctx context.Context, id string) ([]tracker.Comment, error) {
	if err := f.exists(ctx, id); err != nil {
		return nil, err
	}
	return f.Forum.Comments(ctx, id)
}

func (f forum) Comment(ctx context.Context, id, text string) (tracker.Comment, error) {
	if err := f.exists(ctx, id); err != nil {
		return tracker.Comment{}, err
	}
	return f.Forum.Comment(ctx, id, text)
}

func (f forum) MayWrite(ctx context.Context, p tracker.Person) (bool, error) {
	may, err := f.Forum.MayWrite(ctx, p)
	if rest.Status(err) == http.StatusForbidden {
		err = fmt.Errorf("%w: Gitea tells only administrators who may write to %s; make the token's account one, or list who may steer", tracker.ErrDenied, f.Name)
	}
	return may, err
}

// Examine implements [tracker.Examiner].
func (d driver) Examine(ctx context.Context) (string, error) {
	self, err := d.Self(ctx)
	if err != nil {
		return "", err
	}
	var repo struct {
		Permissions struct{ Admin, Push bool }
		Archived    bool
	}
	if err := d.API.Get(ctx, d.Path(), nil, &repo); err != nil {
		return "", err
	}
	found := fmt.Sprintf("%s/%s, as %s", d.Site, d.Name, self.Name)
	switch {
	case repo.Archived:
		return "", errors.New(found + ": the repository is archived; unarchive it")
	case !repo.Permissions.Push:
		return "", fmt.Errorf("%w: %s, who may only read; give that account write permission", tracker.ErrDenied, found)
	case !repo.Permissions.Admin:
		found += ", who is no administrator, so watch needs a list of who may steer"
	}
	return found, nil
}
