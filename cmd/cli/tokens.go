package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker/github"
)

var errNoToken = errors.New("there is no token")

// hosts are where one service's token may go. A repository's own files and its
// remote cannot add to them: only the environment can, which is also where the
// token is.
type hosts struct {
	service string
	// vendor matches the hosts that the service's maker runs.
	vendor lazy.Regexp
	// variables name the user's own servers. The first is the one to suggest.
	variables []string
}

var (
	githubHosts  = hosts{"GitHub", lazy.MustCompile(`^(?:github\.com|[\w-]+\.ghe\.com)$`), []string{"GH_HOST", "GITHUB_SERVER_URL"}}
	giteaHosts   = hosts{"Gitea", nil, []string{"GITEA_URL"}}
	adoHosts     = hosts{"Azure DevOps", lazy.MustCompile(`^(?:dev\.azure\.com|[\w-]+\.visualstudio\.com)$`), []string{"AZURE_DEVOPS_URL", "SYSTEM_COLLECTIONURI"}}
	zendeskHosts = hosts{"Zendesk", lazy.MustCompile(`^[\w-]+\.zendesk\.com$`), []string{"ZENDESK_URL"}}
)

// siteOf returns an address with its host in lower case and no default port, or an empty one.
func siteOf(address string) *url.URL {
	u, err := url.Parse(address)
	if err != nil {
		return new(url.URL)
	}
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"https": ":443", "http": ":80"}[u.Scheme])
	return u
}

func (h hosts) vendors(address string) bool {
	u := siteOf(address)
	return h.vendor != nil && u.Scheme == "https" && h.vendor.MatchString(u.Host)
}

// servers returns the addresses in the variables.
func (h hosts) servers() (addresses []string) {
	for _, name := range h.variables {
		if value := strings.TrimRight(strings.TrimSpace(os.Getenv(name)), "/"); strings.Contains(value, "://") {
			addresses = append(addresses, value)
		} else if value != "" {
			addresses = append(addresses, "https://"+value)
		}
	}
	return addresses
}

// named returns the user's server with an address's host name, or "". A remote
// that uses SSH does not show the server's scheme and port.
func (h hosts) named(address string) string {
	for _, server := range h.servers() {
		if host := siteOf(address).Hostname(); host != "" && host == siteOf(server).Hostname() {
			return server
		}
	}
	return ""
}

// serverFor returns an address with the scheme and the port of the user's server on that host.
func (h hosts) serverFor(address string) string {
	u := siteOf(address)
	if server := siteOf(h.named(address)); server.Host != "" {
		u.Scheme, u.Host = server.Scheme, server.Host
	}
	return u.String()
}

// admit returns an error unless the token may go to an address.
func (h hosts) admit(address string) error {
	u := siteOf(address)
	same := func(server string) bool { return siteOf(server).Scheme == u.Scheme && siteOf(server).Host == u.Host }
	if h.vendors(address) || u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback() || slices.ContainsFunc(h.servers(), same) {
		return nil
	}
	return fmt.Errorf("only this repository says that %s is at %s, so no token is sent there; if that server is yours, set %s=%s", h.service, u.Host, h.variables[0], address)
}

func firstSet(variables ...string) string {
	for _, name := range variables {
		if value := strings.TrimSpace(os.Getenv(name)); value != "" {
			return value
		}
	}
	return ""
}

// githubTokens are in the order of their use on an Enterprise server. GitHub's own
// hosts get only the last two.
var githubTokens = []string{"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"}

func signInToGitHub(ctx context.Context, o *github.Options) error {
	refusal, variables := githubHosts.admit(o.URL), githubTokens
	if githubHosts.vendors(o.URL) {
		variables = variables[2:]
	}
	if id, key := os.Getenv("GITHUB_APP_ID"), os.Getenv("GITHUB_APP_PRIVATE_KEY"); refusal == nil && id+key != "" {
		if o.App = (&github.App{ID: id, PrivateKey: key}); id == "" || key == "" {
			return errors.New("a GitHub App needs both GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY; set the other, or neither")
		}
		return nil
	}
	if refusal == nil {
		o.Token = firstSet(variables...)
	}
	if site := siteOf(o.URL); o.Token == "" && site.Scheme == "https" {
		o.Token = ghLogin(ctx, site.Host)
	}
	if o.Token == "" {
		return cmp.Or(refusal, fmt.Errorf("%w for %s; set GITHUB_TOKEN, or run gh auth login", errNoToken, o.URL))
	}
	return nil
}

// ghLogin returns the token that gh has stored for a host, or "".
func ghLogin(ctx context.Context, host string) string {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "gh", "auth", "token", "--hostname="+host)
	// gh would give a token from the environment for any host.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(githubTokens, strings.ToUpper(name))
	})
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}
