package cli

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/cmd/cli/config"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/tracker/ado"
	"github.com/lockflight/lockflight/orchestrator/tracker/github"
)

// A remote is a git remote, or with no name the lack of one.
type remote struct{ name, address string }

// remoteOf returns the remote of that name, or else origin, or else the only one.
func remoteOf(ctx context.Context, c checkout, name string) (remote, error) {
	listing, err := c.Git(ctx, "remote")
	names := strings.Fields(listing)
	switch {
	case err != nil:
		return remote{}, err
	case name != "" && !slices.Contains(names, name):
		return remote{}, orchestrator.Refusef("tracker.remote in %s is %q, and there is no such git remote; add it with git remote add", config.File, name)
	case name == "" && len(names) == 1:
		name = names[0]
	}
	if name = cmp.Or(name, "origin"); !slices.Contains(names, name) {
		return remote{}, nil
	}
	// Git's insteadOf may write out a shorthand, or put a mirror in the service's place.
	r := remote{name: name}
	if r.address, err = c.Git(ctx, "remote", "get-url", "--", name); err == nil && r.kind() == config.Local {
		if written, _ := c.Git(ctx, "config", "--get", "remote."+name+".url"); (remote{name, written}).kind() != config.Local {
			r.address = written
		}
	}
	return r, err
}

var (
	// scpLike matches user@host:path. A single letter is a Windows drive.
	scpLike = lazy.MustCompile(`^((?:[^@/:]+@)?[^@/:\\]{2,}):/?([^/].*)$`)
	// githubAlias matches GitHub's other names, and the usual aliases in an SSH configuration.
	githubAlias = lazy.MustCompile(`^(?:(?:www\.|ssh\.)?github\.com|github(?:\.com)?(?:[-_][\w-]+)?)$`)
)

// split returns the web address that the remote suggests, and its "owner/name".
func (r remote) split() (site, repository string) {
	u, err := url.Parse(scpLike.ReplaceAllString(r.address, "ssh://$1/$2"))
	if err != nil || u.Host == "" {
		return "", ""
	}
	parts := strings.FieldsFunc(u.Path, func(r rune) bool { return r == '/' })
	if len(parts) < 2 {
		return "", ""
	}
	prefix, host := parts[:len(parts)-2], strings.ToLower(u.Hostname())
	repository = strings.TrimSuffix(strings.Join(parts[len(prefix):], "/"), ".git")
	switch {
	case githubAlias.MatchString(host) && (strings.HasSuffix(host, "github.com") || !strings.HasPrefix(u.Scheme, "http")):
		return github.Public, repository
	case u.Scheme == "http" || u.Scheme == "https":
		return strings.Join(append([]string{u.Scheme + "://" + strings.ToLower(u.Host)}, prefix...), "/"), repository
	}
	return "https://" + host, repository
}

// kind returns the service that the remote is known to be on, or else local.
func (r remote) kind() string {
	if o, err := ado.FromRemote(r.address); err == nil && (adoHosts.vendors(o.URL) || adoHosts.named(o.URL) != "") {
		return config.ADO
	}
	switch site, _ := r.split(); {
	case giteaHosts.named(site) != "": // first, since Gitea's Actions set GitHub's variables too
		return config.Gitea
	case githubHosts.vendors(site) || githubHosts.named(site) != "":
		return config.GitHub
	}
	return config.Local
}

// complete fills in what a service's settings leave out.
func (r remote) complete(s config.Service) config.Service {
	known := r.kind()
	if s.Kind = cmp.Or(s.Kind, known); known != config.Local && known != s.Kind {
		r = remote{} // it is another service's
	}
	site, repository := r.split()
	// People paste the address of the repository's page.
	if u, err := url.Parse(s.URL); err == nil && s.Kind == config.GitHub && u.Path != "" {
		s.URL, s.Repository = u.Scheme+"://"+u.Host, cmp.Or(s.Repository, strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git"))
	}
	switch s.Kind {
	case config.ADO:
		o, _ := ado.FromRemote(r.address)
		if pasted, err := ado.FromRemote(s.URL); err == nil {
			o, s.URL = pasted, ""
		}
		s.URL, s.Project, s.Repository = cmp.Or(s.URL, adoHosts.serverFor(o.URL)), cmp.Or(s.Project, o.Project), cmp.Or(s.Repository, o.Repo)
	case config.GitHub:
		s.URL, s.Repository = cmp.Or(s.URL, githubHosts.named(site), site, github.Public), cmp.Or(s.Repository, repository)
	case config.Gitea:
		s.Repository = cmp.Or(s.Repository, repository)
		s.URL = cmp.Or(strings.TrimSuffix(strings.TrimSuffix(s.URL, ".git"), "/"+s.Repository), giteaHosts.named(site), site, cmp.Or(giteaHosts.servers()...))
	}
	return s
}
