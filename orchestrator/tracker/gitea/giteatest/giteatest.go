// Package giteatest makes a [trackertest.World] on a real Gitea server.
//
// The first World of a test binary starts the gitea program on PATH, and the
// server goes when the binary does. Each World is a repository of its own, so
// tests may run in parallel. Without the program, the test is skipped.
//
// Start with [New]. For what only Gitea has, its World's Service is a [*Service].
package giteatest

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/lockflight/lockflight/internal/testenv"
	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/gitea"
	"github.com/lockflight/lockflight/orchestrator/tracker/internal/rest"
	"github.com/lockflight/lockflight/orchestrator/tracker/trackertest"
)

var shared struct {
	once   sync.Once
	server *server
	err    error
	worlds atomic.Int32

	mu     sync.Mutex
	tokens map[string]string
	people map[string]tracker.Person
}

// A Service is the [trackertest.Service] of a World.
type Service struct {
	*trackertest.Tap
	// URL is the server's address, and Repository is "writer/NAME".
	URL, Repository string

	t testing.TB
}

// New returns a World. The Writer owns the repository, and the Bot administers it.
func New(t testing.TB) trackertest.World {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the Gitea server is started by a POSIX shell")
	}
	program := testenv.Need(t, "gitea")
	shared.once.Do(func() { shared.server, shared.err = start(program) })
	require.NoError(t, shared.err)
	name := fmt.Sprint("repo-", shared.worlds.Add(1))
	s := &Service{Tap: new(trackertest.Tap), URL: shared.server.url, Repository: "writer/" + name, t: t}
	s.enrol()
	s.must("POST", "/user/repos", fields{"name": name, "auto_init": true, "default_branch": "main", "readme": "Default"})
	s.must("PUT", "collaborators/bot", fields{"permission": "admin"})
	token := s.token("bot", name, "write:issue", "write:repository", "read:user", "read:package")
	shared.server.taps.Store("token "+token, s.Tap)
	open := func(token string) tracker.Tracker {
		opened, err := gitea.Open(gitea.Options{URL: s.URL, Repository: s.Repository, Token: token})
		require.NoError(t, err)
		return opened
	}
	return trackertest.World{
		Tracker: open(token), WithToken: open, Service: s, Tap: s.Tap,
		Bot: shared.people["bot"], Writer: shared.people["writer"], Stranger: shared.people["stranger"],
		GitURL: strings.Replace(s.URL, "://", "://writer:"+shared.tokens["writer"]+"@", 1) + "/" + s.Repository + ".git",
		Config: fmt.Sprintf("tracker: {kind: gitea, url: %q, repository: %s}\n", s.URL, s.Repository),
		Env:    []string{"GITEA_URL=" + s.URL, "GITEA_TOKEN=" + token},
	}
}

// enrol makes the accounts, once.
func (s *Service) enrol() {
	shared.mu.Lock()
	defer shared.mu.Unlock()
	if shared.people != nil {
		return
	}
	shared.tokens, shared.people = map[string]string{}, map[string]tracker.Person{}
	for _, name := range []string{"writer", "bot", "stranger"} {
		if name != "writer" {
			s.must("POST", "/admin/users", fields{"username": name, "password": password, "email": name + "@example.test", "must_change_password": false})
		}
		shared.tokens[name] = s.token(name, "acting", "all")
		shared.people[name] = tracker.Person{ID: s.must("GET", "/users/"+name, nil).Get("id").String(), Name: name}
	}
}

func (s *Service) token(user, name string, scopes ...string) string {
	var made struct{ SHA1 string }
	login := &rest.Client{Service: "Gitea", Base: strings.Replace(s.URL, "://", "://"+user+":"+password+"@", 1)}
	require.NoError(s.t, login.Send(s.t.Context(), http.MethodPost, "api/v1/users/"+user+"/tokens", fields{"name": name, "scopes": scopes}, &made))
	return made.SHA1
}

// Token returns a token with every scope for one of the World's people.
func (s *Service) Token(p tracker.Person) string { return shared.tokens[p.Name] }

type fields = map[string]any

// Call makes any API request as a person, with a body that is sent as JSON
// unless it is nil. A path is under the repository's, unless it starts with a slash.
func (s *Service) Call(by tracker.Person, method, path string, body map[string]any) (string, error) {
	if !strings.HasPrefix(path, "/") {
		path = "repos/" + s.Repository + "/" + path
	}
	request := rest.Request{Method: method, Path: path}
	if body != nil {
		request.Body = body
	}
	api := &rest.Client{Service: "Gitea", Base: s.URL + "/api/v1", Authorize: rest.Token("Authorization", "token ", s.Token(by))}
	res, err := api.Do(s.t.Context(), request)
	if err != nil {
		return "", err
	}
	return string(res.Body), nil
}

var writer = tracker.Person{Name: "writer"}

func (s *Service) must(method, path string, body fields) gjson.Result {
	s.t.Helper()
	return s.mustAs(writer, method, path, body)
}

func (s *Service) mustAs(by tracker.Person, method, path string, body fields) gjson.Result {
	s.t.Helper()
	reply, err := s.Call(by, method, path, body)
	require.NoError(s.t, err)
	return gjson.Parse(reply)
}
