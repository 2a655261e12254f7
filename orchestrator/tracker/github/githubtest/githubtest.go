// Package githubtest makes a [trackertest.World] on a fake GitHub Enterprise
// server, with a real bare git repository behind it.
//
// The fake has the service's known traps: pull requests among the issues, pages,
// ETags, a review that fails whole, a combined status that is pending with none,
// logs behind a redirect, and closing keywords. [Traps] turns on those that not
// every repository has.
//
// If the variable [SpecVariable] names GitHub's OpenAPI description, each REST
// request and reply is checked against it. Replies leave out the fields that
// lockflight does not read.
//
// Start with [New]. For what only GitHub has, its World's Service is a [*Fake].
package githubtest

import (
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/internal/testenv"
	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/github"
	"github.com/lockflight/lockflight/orchestrator/tracker/trackertest"
)

// Repository is the name of every fake's repository.
const Repository = "acme/shop"

var (
	bot      = tracker.Person{ID: "11", Name: "bot"}
	writer   = tracker.Person{ID: "12", Name: "writer"}
	stranger = tracker.Person{ID: "13", Name: "stranger"}
)

// App is the account of an installation's token.
var App = tracker.Person{ID: "14", Name: "lockflight[bot]"}

// Traps are the ways in which a repository or a token may differ from the usual.
type Traps struct {
	// NoDrafts is a plan without draft pull requests.
	NoDrafts bool
	// NoLinks is a server from before sub-issues and dependencies.
	NoLinks  bool
	NoIssues bool
	// ReadOnly takes the Bot's write permission away.
	ReadOnly bool
	// Installation makes the Bot's token an installation's, as in Actions.
	Installation bool
	// Lag keeps the issues that are made from now on out of lists.
	Lag bool
	// AppKey is the key of an installed App, whose id is 1. Its tokens last an
	// hour, or with ShortTokens a minute.
	AppKey      *rsa.PublicKey
	ShortTokens bool
}

// A Fake is the [trackertest.Service] of a World.
type Fake struct {
	*trackertest.Tap
	// URL is the server's address, and Token the Bot's.
	URL, Token string

	t       testing.TB
	dir     string // the bare repository
	storage string // another host, for signed addresses
	spec    *spec

	mu       sync.Mutex
	traps    Traps
	serial   int64
	tokens   map[string]tracker.Person
	issues   []*issue
	labels   []string
	runs     []*Run
	statuses map[string][]object
	files    map[string][]byte
	notified []string
	charged  int
}

// New returns a World whose Service is a [*Fake].
func New(t testing.TB) trackertest.World {
	t.Helper()
	f := &Fake{Tap: new(trackertest.Tap), Token: "made-up-" + rand.Text(), t: t, dir: t.TempDir(), serial: 5000, statuses: map[string][]object{}, files: map[string][]byte{}}
	f.tokens = map[string]tracker.Person{f.Token: bot}
	testenv.Git(t, f.dir, "clone", "-q", "--bare", testenv.Repo(t, map[string]string{"README.md": "# Shop\n"}), ".")
	if os.Getenv(SpecVariable) != "" {
		var err error
		f.spec, err = loadSpec()
		require.NoError(t, err)
	}
	routes := f.routes()
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { f.Serve(w, r, routes) }))
	storage := httptest.NewServer(http.HandlerFunc(f.download))
	t.Cleanup(api.Close)
	t.Cleanup(storage.Close)
	f.URL, f.storage = api.URL, storage.URL
	open := func(token string) tracker.Tracker {
		opened, err := github.Open(github.Options{URL: f.URL, Repository: Repository, Token: token})
		require.NoError(t, err)
		return opened
	}
	return trackertest.World{
		Tracker: open(f.Token), WithToken: open, Service: f, Tap: f.Tap, Bot: bot, Writer: writer, Stranger: stranger, GitURL: f.dir,
		Config: fmt.Sprintf("tracker: {kind: github, url: %q, repository: %s}\n", f.URL, Repository),
		Env:    []string{"GITHUB_SERVER_URL=" + f.URL, "GITHUB_TOKEN=" + f.Token},
	}
}

// lock returns the function that unlocks.
func (f *Fake) lock() func() {
	f.mu.Lock()
	return f.mu.Unlock
}

// Set replaces the traps.
func (f *Fake) Set(traps Traps) {
	defer f.lock()()
	f.traps = traps
}

// Charged counts the requests that count against the rate limit: all but those answered 304.
func (f *Fake) Charged() int {
	defer f.lock()()
	return f.charged
}

// Notified returns the names that have been mentioned outside code.
func (f *Fake) Notified() []string {
	defer f.lock()()
	return f.notified
}

// Attach returns the address of a new attachment, which only a signed address serves.
func (f *Fake) Attach(data []byte) string {
	defer f.lock()()
	name := fmt.Sprintf("00000000-0000-0000-0000-%012d", f.next())
	f.files["/"+name] = data
	return f.URL + "/user-attachments/assets/" + name
}

func (f *Fake) next() int64 {
	f.serial++
	return f.serial
}

func (f *Fake) download(w http.ResponseWriter, r *http.Request) {
	defer f.lock()()
	if r.Header.Get("Authorization") != "" {
		f.t.Errorf("the token was sent to a signed address, %s", r.URL.Path)
	}
	if data, ok := f.files[r.URL.Path]; ok && r.URL.Query().Get("signature") == "good" {
		_, _ = w.Write(data)
	} else {
		w.WriteHeader(http.StatusForbidden)
	}
}

func (f *Fake) signed(name string) string {
	return f.storage + "/" + name + "?expires=60&signature=good"
}
