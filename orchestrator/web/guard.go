package web

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator"
)

// A Denial is why a request was turned away.
type Denial string

// The reasons for which a request is turned away.
const (
	NoCredentials Denial = "no credentials"
	WrongToken    Denial = "wrong token"
	ForeignHost   Denial = "foreign host"
	CrossSite     Denial = "cross-site request"
)

// An Access is one decision on a request. It holds no secret.
type Access struct {
	// Denial is empty if the request was let in, and User then names the person.
	Denial Denial
	User   string
	// Remote is the network address that the request came from.
	Remote string
}

const cookieName = "lockflight"

// A guard decides who gets in.
type guard struct {
	Options
	hosts []string
	// folder is where the cookie applies. Cookies ignore ports, so one for the whole
	// host would go to every server on it, such as the preview of an agent's code.
	folder string
}

var soundHost = lazy.MustCompile(`^[a-z0-9_.:-]+$`)

func newGuard(o Options) (*guard, error) {
	g := &guard{Options: o, hosts: []string{"localhost"}, folder: fmt.Sprintf("%.12x/", sha256.Sum256([]byte("folder of "+o.Token)))}
	for _, host := range o.Hosts {
		if !soundHost.MatchString(hostname(host)) || strings.Contains(host, "/") {
			return nil, orchestrator.Refusef("%q is not a host's name; give one such as tools.example.com", host)
		}
		g.hosts = append(g.hosts, hostname(host))
	}
	return g, nil
}

func hostname(host string) string {
	if _, err := netip.ParseAddr(host); err != nil {
		host = (&url.URL{Host: host}).Hostname()
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

// admit returns who made the request. If it returns false, it has answered.
func (g *guard) admit(w http.ResponseWriter, r *http.Request) (user string, ok bool) {
	access := Access{Remote: r.RemoteAddr}
	shown := false
	switch {
	case !g.serves(r.Host):
		access.Denial = ForeignHost
	case crossSite(r):
		access.Denial = CrossSite
	case g.Authenticate != nil:
		if access.User = g.Authenticate(r); access.User == "" {
			access.Denial = NoCredentials
		}
	default:
		if shown, access.Denial = g.checkToken(r); access.Denial == "" {
			access.User = g.User
		}
	}
	if access.Denial == "" && shown && reads(r) && r.URL.Query().Has("token") && !g.signIn(w, r) {
		return "", false
	}
	if g.Observe != nil && (access.Denial != "" || shown || !reads(r)) {
		g.Observe(access)
	}
	if access.Denial != "" {
		g.turnAway(w, access.Denial)
	}
	return access.User, access.Denial == ""
}

func (g *guard) serves(host string) bool {
	ip, err := netip.ParseAddr(hostname(host))
	return err == nil && ip.IsLoopback() || slices.Contains(g.hosts, hostname(host))
}

var sameOrigin = http.NewCrossOriginProtection()

// crossSite reports whether a page from elsewhere made the request, even one on
// another port of this host. Only a link that a person follows is let through.
func crossSite(r *http.Request) bool {
	if reads(r) && r.Header.Get("Sec-Fetch-Mode") == "navigate" && r.Header.Get("Sec-Fetch-Dest") == "document" {
		return false
	}
	// The check passes every read, so it is asked about a write.
	return sameOrigin.Check(&http.Request{Method: http.MethodPost, URL: r.URL, Host: r.Host, Header: r.Header}) != nil
}

// checkToken also reports whether the token was shown outside its cookie.
func (g *guard) checkToken(r *http.Request) (shown bool, _ Denial) {
	var offered []string
	if bearer, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
		offered = append(offered, bearer)
	}
	if query := r.URL.Query(); query.Has("token") {
		offered = append(offered, query.Get("token"))
	}
	if shown = len(offered) > 0; !shown {
		// Another server on this host can set a namesake.
		for _, c := range r.CookiesNamed(cookieName) {
			offered = append(offered, c.Value)
		}
	}
	switch {
	case len(offered) == 0:
		return shown, NoCredentials
	case slices.ContainsFunc(offered, func(token string) bool { return subtle.ConstantTimeCompare([]byte(token), []byte(g.Token)) == 1 }):
		return shown, ""
	}
	return shown, WrongToken
}

// signIn moves the token from the address to the cookie. If it returns false, it
// has sent the browser on to the cookie's folder first.
func (g *guard) signIn(w http.ResponseWriter, r *http.Request) bool {
	if !strings.HasSuffix("/"+r.URL.Path, "/"+g.folder) {
		seeOther(w, g.folder+"?"+r.URL.Query().Encode())
		return false
	}
	// With no Path the browser takes the folder, under whatever prefix it sees.
	http.SetCookie(w, &http.Cookie{
		Name: cookieName, Value: g.Token, HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	})
	// A redirect would lose a strict cookie where the link was on another site.
	query := r.URL.Query()
	query.Del("token")
	w.Header().Set("Refresh", "0; url="+strings.TrimSuffix("./?"+query.Encode(), "?"))
	return true
}

// seeOther leaves the address relative, which [http.Redirect] would not.
func seeOther(w http.ResponseWriter, address string) {
	w.Header().Set("Location", address)
	w.WriteHeader(http.StatusSeeOther)
}

func (g *guard) turnAway(w http.ResponseWriter, why Denial) {
	forbidden := map[Denial]string{
		ForeignHost: "This server does not go by that name. Use the address that it printed, or give it the name with --host or Options.Hosts.",
		CrossSite:   "Requests from other sites are refused.",
	}[why]
	status, signIn := http.StatusForbidden, "Sign in first."
	if forbidden == "" {
		status = http.StatusUnauthorized
		if g.Authenticate == nil {
			w.Header().Set("WWW-Authenticate", `Bearer realm="lockflight"`)
			signIn = "Open the address, with its token, that the server printed when it started."
		}
	}
	problem(w, status, cmp.Or(forbidden, signIn))
}
