// Package ado is the tracker driver for Azure DevOps Services and Server: Boards,
// Repos and Pipelines.
//
// [FromRemote] reads the organisation, the project and the repository from a git
// remote, and [Open] returns the tracker. It asks the project for its work item
// types, fields and states, so any process will do. Package adotest is a fake to
// test against.
//
// The driver is checked against Microsoft's specification, and has not been run
// against the live service.
package ado

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/internal/rest"
)

// Options say where a project is, and how its process differs from the usual.
type Options struct {
	// URL is the organisation, such as https://dev.azure.com/acme, or a Server's collection.
	URL     string
	Project string
	// Repo is the repository. Without one, the tracker has only items.
	Repo string
	// Remote is the git remote to push to. The default is origin.
	Remote string
	// APIVersion is 7.1 by default, and 7.0 on a Server.
	APIVersion string

	// Token is a personal access token or an Entra token. Without one, the first
	// of these is used: AZURE_DEVOPS_EXT_PAT, AZURE_DEVOPS_TOKEN, a pipeline's
	// SYSTEM_ACCESSTOKEN, and the login of the az command.
	Token string

	// Area is the area path of new items. The default is the project's root.
	Area string
	// Types replaces the process's own type for a kind of new item.
	Types map[tracker.ItemType]string
	// Fields are set on each new item whose type has them, by reference name.
	Fields map[string]string
	// CriteriaField and ReleaseNoteField are the reference names of long text
	// fields. Where a type lacks one, that part is a section of the description.
	// The default for criteria is Microsoft.VSTS.Common.AcceptanceCriteria.
	CriteriaField, ReleaseNoteField string

	// Pipelines are the ids of pipelines to start for a commit that they have not
	// built. Those of a pull request's build policies need not be listed.
	Pipelines []int

	// HTTP supplies the transport, and Sleep waits between attempts. Both have defaults.
	HTTP  *http.Client
	Sleep func(context.Context, time.Duration) error
}

var apiVersion = lazy.MustCompile(`^\d\d?\.\d$`)

// Open returns the tracker. It makes no request, and looks for a token only
// when it makes its first.
func Open(o Options) (tracker.Tracker, error) {
	org, err := organisation(o.URL)
	if err != nil {
		return tracker.Tracker{}, err
	}
	if o.Project == "" {
		return tracker.Tracker{}, errors.New("no Azure DevOps project is named; set the project")
	}
	if o.APIVersion == "" {
		if o.APIVersion = "7.0"; org.Host == cloudHost {
			o.APIVersion = "7.1"
		}
	}
	if !apiVersion.MatchString(o.APIVersion) {
		return tracker.Tracker{}, fmt.Errorf("%q is not an Azure DevOps API version; write one such as 7.1", o.APIVersion)
	}
	o.CriteriaField = cmp.Or(o.CriteriaField, fieldCriteria)
	c := &client{Options: o, org: org}
	authorize := credentials(o.Token, org)
	c.api, c.identities = c.service(org.String(), authorize), c.service("https://vssps."+cloudHost+org.EscapedPath(), authorize)
	if org.Host != cloudHost {
		c.identities = c.api
	}
	t := tracker.Tracker{Items: items{c}, Tags: tags{c}, ItemForum: itemForum{c}, Links: []tracker.Links{pages{c}}}
	if o.Repo != "" {
		t.Pulls, t.PullForum, t.CI, t.Remote = pulls{c}, pullForum{c}, ci{c}, cmp.Or(o.Remote, "origin")
	}
	return t, nil
}

func organisation(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return nil, errors.New("the Azure DevOps address is not a URL; write one such as https://dev.azure.com/ORGANISATION")
	}
	if u.Scheme == "http" && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback() {
		return nil, fmt.Errorf("the token would go to %s unencrypted; set the collection's https address", u.Host)
	}
	u = modern(u)
	host, path := strings.ToLower(u.Host), segments(u.Path)
	if host == cloudHost {
		if len(path) == 0 {
			return nil, errors.New("the Azure DevOps address names no organisation; write https://dev.azure.com/ORGANISATION")
		}
		path = path[:1]
	}
	return &url.URL{Scheme: u.Scheme, Host: host, Path: strings.TrimSuffix("/"+strings.Join(path, "/"), "/")}, nil
}

func (c *client) service(base string, authorize func(context.Context, http.Header) error) *rest.Client {
	return &rest.Client{
		Service: "Azure DevOps", Base: base, Authorize: authorize, HTTP: c.HTTP, Sleep: c.Sleep,
		Header:    http.Header{"X-Tfs-Fedauthredirect": {"Suppress"}},
		BadToken:  "check that the token has not expired, is for this organisation, and has the scopes in docs/azure-devops.md",
		Forbidden: "give the token's account that permission in the project's settings",
	}
}
