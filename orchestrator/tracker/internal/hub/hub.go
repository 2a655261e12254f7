// Package hub holds what the GitHub and Gitea drivers share, since Gitea's API
// is modelled on GitHub's.
package hub

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/internal/rest"
)

// What GitHub takes, in characters. Gitea takes at least as much.
const (
	MaxBody  = 65536
	maxTitle = 240
)

// A Repo is one repository of a service.
type Repo struct {
	API *rest.Client
	// Site is the service's address for people, and Name is "owner/name".
	Site, Name string
	// Numbered says that lists are paged by number, as on Gitea, and not by Link headers.
	Numbered bool
	// Identify finds the account that the token belongs to.
	Identify func(context.Context) (User, error)

	mu   sync.Mutex
	self *tracker.Person
}

var repositoryName = lazy.MustCompile(`^[\w.-]*\w[\w.-]*/[\w.-]*[\w-][\w.-]*$`)

// Check returns an error unless the site and the name can be used.
func (r *Repo) Check() error {
	if u, err := url.Parse(r.Site); err != nil || u.Host == "" || u.User != nil || u.Scheme != "https" && u.Scheme != "http" {
		return fmt.Errorf("%q is no address of a %s server; write it as https://HOST, with no password", plain.Mask(r.Site), r.API.Service)
	}
	if !repositoryName.MatchString(r.Name) {
		return fmt.Errorf("%q names no %s repository; write it as OWNER/NAME", plain.Mask(r.Name), r.API.Service)
	}
	return nil
}

// Path returns an API path under the repository. Each part is escaped.
func (r *Repo) Path(parts ...any) string {
	path := "repos/" + r.Name
	for _, part := range parts {
		path += "/" + url.PathEscape(fmt.Sprint(part))
	}
	return path
}

// Owner returns the account that the repository belongs to.
func (r *Repo) Owner() string {
	owner, _, _ := strings.Cut(r.Name, "/")
	return owner
}

// Within returns what follows the repository's address in that of one of its
// pages, without a query or a fragment.
func (r *Repo) Within(address string) (string, bool) {
	prefix := r.Site + "/" + r.Name + "/"
	if len(address) < len(prefix) || !strings.EqualFold(address[:len(prefix)], prefix) {
		return "", false
	}
	page := address[len(prefix):]
	if i := strings.IndexAny(page, "?#"); i >= 0 {
		page = page[:i]
	}
	return strings.TrimSuffix(page, "/"), true
}

var numberedPage = lazy.MustCompile(`^(?:issues|pulls?)/(\d+)(?:/|$)`)

// Number returns the number in 7, #7, owner/name#7 or an address. One of another
// repository is refused, since writes would go to its namesake here.
func (r *Repo) Number(ref string) (int, error) {
	text := strings.TrimSpace(ref)
	if page, ok := r.Within(text); ok {
		if m := numberedPage.FindStringSubmatch(page); m != nil {
			text = m[1]
		}
	} else if name, number, ok := strings.Cut(text, "#"); ok && (name == "" || strings.EqualFold(name, r.Name)) {
		text = number
	}
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil || n == 0 {
		return 0, fmt.Errorf("%w: %q is nothing in %s on %s; give a number, or an address in that repository", tracker.ErrNotFound, plain.Clip(plain.Mask(ref), 200), r.Name, r.API.Service)
	}
	return int(n), nil
}

// A User is an account.
type User struct {
	ID    int64
	Login string
}

// Person returns the account in the tracker's terms.
func (u User) Person() tracker.Person {
	return tracker.Person{ID: strconv.FormatInt(u.ID, 10), Name: u.Login}
}

// Self implements [tracker.Forum].
func (r *Repo) Self(ctx context.Context) (tracker.Person, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.self == nil {
		user, err := r.Identify(ctx)
		if err != nil {
			return tracker.Person{}, err
		}
		r.self = new(user.Person())
	}
	return *r.self, nil
}

// MayWrite implements [tracker.Forum].
func (r *Repo) MayWrite(ctx context.Context, p tracker.Person) (bool, error) {
	if p.Name == "" {
		return false, nil
	}
	var has struct {
		Permission string
		User       *User
	}
	err := r.API.Get(ctx, r.Path("collaborators", p.Name, "permission"), nil, &has)
	if rest.Status(err) == 404 { // an app, or an account that is gone
		return false, nil
	}
	// A login that was given up may be somebody else's now.
	same := p.ID == "" || has.User != nil && has.User.Person().ID == p.ID
	return same && (has.Permission == "write" || has.Permission == "admin" || has.Permission == "owner"), err
}

// Title returns a title that the services take.
func Title(title string) string { return plain.Clip(plain.Line(title), maxTitle) }

// lines returns text typed in a browser with line feeds alone.
func lines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// User returns the account of a person's token.
func (r *Repo) User(ctx context.Context) (User, error) {
	var self User
	err := r.API.Get(ctx, "user", nil, &self)
	return self, err
}
