package links

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/internal/rest"
)

// ZendeskOptions name one Zendesk account, and one way to sign in to it.
type ZendeskOptions struct {
	// URL is the account's address, such as https://acme.zendesk.com.
	URL string
	// Token is an OAuth token or, with Email, an API token.
	Token, Email string
	// ClientID and ClientSecret are an OAuth client, whose tokens are fetched and renewed.
	ClientID, ClientSecret string

	// HTTP supplies the transport, and Sleep waits between attempts. Both have defaults.
	HTTP  *http.Client
	Sleep func(context.Context, time.Duration) error
}

// Zendesk returns a reader of one account's tickets, with their comments and
// internal notes. Its pages are Private.
func Zendesk(o ZendeskOptions) (tracker.Links, error) {
	base, err := serviceURL("Zendesk", o.URL)
	if err != nil {
		return nil, err
	}
	client := func() *rest.Client {
		return &rest.Client{Service: "Zendesk", Base: base.String(), HTTP: o.HTTP, Sleep: o.Sleep, BadToken: "check that the Zendesk credentials are current and may read tickets"}
	}
	api := client()
	switch token := strings.TrimSpace(o.Token); {
	case o.ClientID != "" && o.ClientSecret != "":
		plain.Hide(o.ClientSecret)
		api.Authorize = (&oauthClient{api: client(), id: o.ClientID, secret: strings.TrimSpace(o.ClientSecret)}).authorize
	case token != "" && o.Email != "":
		plain.Hide(token)
		api.Authorize = rest.Token("Authorization", "Basic ", base64.StdEncoding.EncodeToString([]byte(o.Email+"/token:"+token)))
	case token != "":
		api.Authorize = rest.Token("Authorization", "Bearer ", token)
	default:
		return nil, errors.New("there are no Zendesk credentials; give a token, or an OAuth client's id and secret")
	}
	return zendesk{api}, nil
}

type zendesk struct{ api *rest.Client }

// maxCommentPages covers the 5,000 comments that a ticket can have.
const maxCommentPages = 50

var ticketPath = lazy.MustCompile(`^/(?:agent/tickets|tickets|api/v2/tickets|hc/(?:[\w-]+/)?requests)/(\d{1,19})(?:\.json|/.*)?$`)

func (z zendesk) Read(ctx context.Context, address string) (tracker.Page, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || !z.api.Owns(u) || !ticketPath.MatchString(u.Path) {
		return tracker.Page{}, errors.ErrUnsupported
	}
	path := "api/v2/tickets/" + ticketPath.FindStringSubmatch(u.Path)[1]
	var reply struct {
		Ticket struct{ Subject, Status string }
	}
	if err := z.api.Get(ctx, path+".json", nil, &reply); err != nil {
		return tracker.Page{}, err
	}
	var text plain.Page
	text.Add("Status: " + reply.Ticket.Status)
	if err := z.addComments(ctx, &text, path+"/comments.json?page%5Bsize%5D=100"); err != nil {
		return tracker.Page{}, err
	}
	return tracker.Page{URL: address, Title: plain.Line(reply.Ticket.Subject), Text: bounded(text.String()), Private: true}, nil
}

// addComments adds comments, oldest first, until the page is full.
func (z zendesk) addComments(ctx context.Context, text *plain.Page, next string) error {
	for range maxCommentPages {
		var page struct {
			Comments []struct {
				Body      string
				PlainBody string `json:"plain_body"`
				Public    bool
				CreatedAt string `json:"created_at"`
			}
			Meta struct {
				HasMore bool `json:"has_more"`
			}
			Links struct{ Next string }
		}
		if err := z.api.Get(ctx, next, nil, &page); err != nil {
			return err
		}
		for _, c := range page.Comments {
			kind := "Internal note"
			if c.Public {
				kind = "Comment"
			}
			text.Section("## "+kind+", "+plain.Line(c.CreatedAt), cmp.Or(c.Body, c.PlainBody))
		}
		if !page.Meta.HasMore || text.Len() > tracker.MaxPageBytes {
			break
		}
		next = page.Links.Next
		if u, err := url.Parse(next); err != nil || !z.api.Owns(u) {
			return fmt.Errorf("the next page of comments is not at %s; set the account's own zendesk.com address", z.api.Base)
		}
	}
	return nil
}

// An oauthClient gets tokens by the client credentials grant.
type oauthClient struct {
	api        *rest.Client
	id, secret string

	mu      sync.Mutex
	token   string
	expires time.Time
}

func (c *oauthClient) authorize(ctx context.Context, h http.Header) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Until(c.expires) < time.Minute {
		var reply struct {
			AccessToken string `json:"access_token"`
			ExpiresIn   int    `json:"expires_in"`
		}
		grant := map[string]string{"grant_type": "client_credentials", "client_id": c.id, "client_secret": c.secret, "scope": "read"}
		if err := c.api.Send(ctx, http.MethodPost, "oauth/tokens", grant, &reply); err != nil {
			return err
		}
		plain.Hide(reply.AccessToken)
		c.token, c.expires = reply.AccessToken, time.Now().Add(time.Duration(cmp.Or(reply.ExpiresIn, 1800))*time.Second)
	}
	h.Set("Authorization", "Bearer "+c.token)
	return nil
}
