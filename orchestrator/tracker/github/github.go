// Package github is the tracker for a repository on GitHub or GitHub Enterprise.
//
// Issues are the items and labels their tags. Check runs, runs of Actions and
// commit statuses are the checks, and test reports come from a run's artifacts.
// Repeated reads are conditional, so those that find no change cost nothing of
// the rate limit.
//
// It is tested against a fake that is checked against GitHub's OpenAPI
// description, and has not been run against the live service.
//
// Give what [Open] returns to an engine in its options. Package githubtest has a fake to
// test against.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/internal/hub"
	"github.com/lockflight/lockflight/orchestrator/tracker/internal/rest"
)

// Public is the address of the public service.
const Public = "https://github.com"

// Options say where a repository is, and how to get in.
type Options struct {
	// URL is the address at which people use the service. The default is [Public].
	URL string
	// Repository is "owner/name".
	Repository string
	// Token is a person's or an installation's. It is not used if App is set.
	Token string
	App   *App
	// HTTP replaces the default client, as for a private certificate authority.
	HTTP *http.Client
}

type driver struct {
	*hub.Repo
	graphQL string
	// anonymous downloads from signed addresses.
	anonymous *rest.Client
}

// Open returns the tracker, whose Remote is "origin". It makes no request.
func Open(o Options) (tracker.Tracker, error) {
	site := strings.TrimRight(cmp.Or(o.URL, Public), "/")
	client := func(badToken string) *rest.Client {
		return &rest.Client{
			Service: "GitHub", Base: site + "/api/v3", HTTP: o.HTTP, BadToken: badToken,
			Header:    http.Header{"Accept": {"application/vnd.github+json"}, "X-Github-Api-Version": {"2022-11-28"}},
			Forbidden: "the token needs to write issues and pull requests, and to read contents, actions, checks and commit statuses",
		}
	}
	api, asApp := client("renew the token, or run gh auth login"), client("check the App's id and private key, and this machine's clock")
	d := driver{&hub.Repo{Site: site, Name: o.Repository, API: api}, site + "/api/graphql", &rest.Client{Service: "GitHub", HTTP: o.HTTP}}
	if err := d.Check(); err != nil {
		return tracker.Tracker{}, err
	}
	if host, ok := strings.CutPrefix(strings.ToLower(site), "https://"); ok && (host == "github.com" || strings.HasSuffix(host, ".ghe.com")) {
		api.Base, asApp.Base, d.graphQL, api.WriteGap = "https://api."+host, "https://api."+host, "https://api."+host+"/graphql", time.Second
	}
	api.ETags, api.Authorize, d.Identify = true, rest.Token("Authorization", "Bearer ", o.Token), d.identify
	if o.App != nil {
		i, err := install(*o.App, asApp, d.Repo)
		if err != nil {
			return tracker.Tracker{}, err
		}
		api.Authorize, d.Identify = i.authorize, i.identify
	}
	return tracker.Tracker{
		Items: d, Tags: d, ItemForum: hub.Forum{Repo: d.Repo},
		Pulls: d, PullForum: hub.Forum{Repo: d.Repo, Inline: d.inline},
		CI: d, Remote: "origin", Links: []tracker.Links{d},
	}, nil
}

// identify also finds the account of an installation's token, such as that of
// Actions, which may not ask for its user.
func (d driver) identify(ctx context.Context) (hub.User, error) {
	self, err := d.User(ctx)
	if !errors.Is(err, tracker.ErrDenied) || rest.Status(err) != http.StatusForbidden {
		return self, err
	}
	var data struct{ Viewer hub.User }
	if err := d.query(ctx, "query { viewer { login } }", nil, &data); err != nil {
		return self, err
	}
	return botNamed(ctx, d.API, data.Viewer.Login)
}

func botNamed(ctx context.Context, api *rest.Client, app string) (bot hub.User, err error) {
	err = api.Get(ctx, "users/"+url.PathEscape(strings.TrimSuffix(app, "[bot]")+"[bot]"), nil, &bot)
	return bot, err
}

// query makes a GraphQL call that is safe to repeat. Its errors come with a 200.
func (d driver) query(ctx context.Context, query string, variables map[string]string, data any) error {
	reply := struct {
		Data   any
		Errors []struct{ Type, Message string }
	}{Data: data}
	request := rest.Request{Method: http.MethodPost, Path: d.graphQL, Body: map[string]any{"query": query, "variables": variables}, Repeatable: true}
	if _, err := d.API.JSON(ctx, request, &reply); err != nil || len(reply.Errors) == 0 {
		return err
	}
	said := plain.Clip(plain.Mask(plain.Line(reply.Errors[0].Message)), 300)
	switch reply.Errors[0].Type {
	case "FORBIDDEN", "INSUFFICIENT_SCOPES":
		return fmt.Errorf("%w: GitHub said %q; the token needs to write pull requests and contents", tracker.ErrDenied, said)
	case "NOT_FOUND":
		return fmt.Errorf("%w: GitHub said %q", tracker.ErrNotFound, said)
	case "RATE_LIMITED", "RATE_LIMIT":
		return fmt.Errorf("%w: GitHub said %q; try again later", tracker.ErrUnavailable, said)
	}
	return fmt.Errorf("GitHub said %q", said)
}

// Examine implements [tracker.Examiner].
func (d driver) Examine(ctx context.Context) (string, error) {
	self, err := d.Self(ctx)
	if err != nil {
		return "", err
	}
	var repo struct {
		Permissions struct{ Push bool }
		Archived    bool
		Issues      bool   `json:"has_issues"`
		Branch      string `json:"default_branch"`
	}
	if err := d.API.Get(ctx, d.Path(), nil, &repo); err != nil {
		return "", err
	}
	found := fmt.Sprintf("%s/%s, as %s", d.Site, d.Name, self.Name)
	switch {
	case repo.Archived:
		return "", errors.New(found + ": the repository is archived; unarchive it")
	case !repo.Permissions.Push && !strings.HasSuffix(self.Name, "[bot]"): // an app's are not given here
		return "", fmt.Errorf("%w: %s, who may only read; give that account write permission", tracker.ErrDenied, found)
	case !repo.Issues:
		found += "; its issues are turned off"
	}
	// What a token may read shows only by trying.
	for _, path := range []string{d.Path("pulls"), d.Path("actions", "runs"), d.Path("commits", repo.Branch, "check-runs"), d.Path("commits", repo.Branch, "status")} {
		if _, err := d.API.Do(ctx, rest.Request{Path: path, Query: url.Values{"per_page": {"1"}}}); errors.Is(err, tracker.ErrDenied) {
			return "", err
		}
	}
	return found, nil
}
