package ado

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

var guid = lazy.MustCompile(`(?i)^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// anonymous is who a public project takes a bad token for.
const anonymous = "aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa"

func (c *client) Self(ctx context.Context) (tracker.Person, error) {
	data, err := remembered[struct {
		AuthenticatedUser struct {
			ID         string
			Properties struct {
				Account struct {
					Value string `json:"$value"`
				}
			}
		}
	}](ctx, c, "_apis/connectionData", c.preview(1))
	user := data.AuthenticatedUser
	if err == nil && (user.ID == "" || user.ID == anonymous) {
		err = fmt.Errorf("%w: Azure DevOps does not know the token; %s", tracker.ErrDenied, c.api.BadToken)
	}
	if err != nil {
		return tracker.Person{}, err
	}
	return identity{ID: user.ID, UniqueName: user.Properties.Account.Value}.person(), nil
}

// A permission is one bit of a security namespace, on an object. The object's
// token comes first, and then those that it inherits from.
type permission struct {
	namespace string
	bit       int
	tokens    []string
}

// MayWrite asks for a person's effective permission, which counts groups and
// denials. Whoever steers a run changes code, so that is Contribute on the
// repository. Without one, it is editing the area's work items.
func (c *client) MayWrite(ctx context.Context, p tracker.Person) (bool, error) {
	if !guid.MatchString(p.ID) {
		return false, nil
	}
	may, err := c.holds(ctx, p.ID)
	if errors.Is(err, tracker.ErrDenied) {
		err = fmt.Errorf("permissions cannot be read without the Identity and Security scopes, so add them or list who may steer: %w", err)
	}
	return may, err
}

func (c *client) holds(ctx context.Context, id string) (bool, error) {
	var people list[struct {
		Descriptor string
		IsActive   bool
	}]
	if err := c.identities.Get(ctx, "_apis/identities", c.versioned(url.Values{"identityIds": {id}}), &people); err != nil {
		return false, err
	}
	// A comma would make the descriptor a list of others.
	if len(people.Value) != 1 || !people.Value[0].IsActive || people.Value[0].Descriptor == "" || strings.Contains(people.Value[0].Descriptor, ",") {
		return false, nil
	}
	descriptor := people.Value[0].Descriptor
	wanted, err := c.writePermission(ctx)
	if err != nil {
		return false, err
	}
	type entry struct {
		ExtendedInfo struct{ EffectiveAllow, EffectiveDeny int }
	}
	for _, token := range wanted.tokens {
		lists, err := get[list[struct{ AcesDictionary map[string]entry }]](ctx, c, join("_apis", "accesscontrollists", wanted.namespace),
			url.Values{"token": {token}, "descriptors": {descriptor}, "includeExtendedInfo": {"true"}})
		if err != nil {
			return false, err
		}
		if len(lists.Value) == 0 { // the object has no list of its own
			continue
		}
		for holder, e := range lists.Value[0].AcesDictionary {
			if strings.EqualFold(holder, descriptor) {
				return e.ExtendedInfo.EffectiveAllow&^e.ExtendedInfo.EffectiveDeny&wanted.bit != 0, nil
			}
		}
		break
	}
	return false, nil
}

func (c *client) writePermission(ctx context.Context) (permission, error) {
	const (
		gitNamespace, contribute     = "2e9eb7ed-3c0a-47d4-87c1-0ffdd275fd87", 4
		areaNamespace, editWorkItems = "83e28ad4-2d72-4ceb-97b0-c7726d5502c3", 32
	)
	if c.Repo != "" {
		repo, err := c.repository(ctx)
		project := "repoV2/" + repo.Project.ID
		return permission{gitNamespace, contribute, []string{project + "/" + repo.ID, project}}, err
	}
	p, path, token := permission{namespace: areaNamespace, bit: editWorkItems}, c.path("wit", "classificationnodes", "areas"), ""
	for depth, name := range strings.Split(c.areaPath(), `\`) {
		if depth > 0 {
			path, token = path+"/"+join(name), token+":"
		}
		node, err := remembered[struct{ Identifier string }](ctx, c, path, nil)
		if err != nil {
			return p, err
		}
		token += "vstfs:///Classification/Node/" + node.Identifier
		p.tokens = append([]string{token}, p.tokens...)
	}
	return p, nil
}
