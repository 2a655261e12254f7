// Package web shows an engine's runs in a browser, and lets people approve,
// reply to and cancel them.
//
// A [Handler] names its pages in the query and links to them relatively, so it
// works under any prefix that ends in a slash, stripped or not:
//
//	view, err := web.New(ctx, engine, &web.Options{Hosts: []string{"tools.example.com"}})
//	defer view.Close()
//	mux.Handle("/runs/", view)
//	fmt.Println("https://tools.example.com/runs/?token=" + view.Token())
//
// It is never open: a request needs the token, or the word of
// [Options.Authenticate]. Pages are drawn from a run's records alone, so they
// serve every flow, a program's own too. [WritePage] writes one as a file.
package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/http"

	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator"
)

// DefaultParallel is how many runs a [Handler] drives at once.
const DefaultParallel = 4

// Options are the optional settings of [New].
type Options struct {
	// Token lets its bearer in. It has 20 to 200 letters, digits, dashes and
	// underscores. The default is a new random one.
	Token string
	// User is the name under which the bearer's answers are recorded.
	User string
	// Authenticate takes the token's place, for a server that has its own sign-in.
	// It returns the name of a person who may read and answer every run, or "".
	Authenticate func(*http.Request) string
	// Hosts are the names, besides those of loopback, by which the server is reached.
	Hosts []string
	// Observe is told of each refusal, each use of the token outside its cookie,
	// and each request to change a run. Calls may overlap.
	Observe func(Access)

	// Drive is called in a goroutine once an answer is recorded and its run is
	// queued. The default calls [orchestrator.Engine.Resume]. Where a watcher or a
	// worker does the driving, it need only tell that one, or do nothing.
	Drive func(ctx context.Context, run string) error
	// Parallel bounds the calls of Drive that are under way; see [DefaultParallel].
	Parallel int
}

// A Handler serves the web view of one engine.
type Handler struct {
	engine *orchestrator.Engine
	guard  *guard
	crew   *crew
}

var soundToken = lazy.MustCompile(`^[\w-]{20,200}$`)

// New returns the view of an engine's runs. The runs that it drives have ctx's
// values, and stop when ctx ends or [Handler.Close] is called.
func New(ctx context.Context, e *orchestrator.Engine, opts *Options) (*Handler, error) {
	o := *cmp.Or(opts, new(Options))
	switch {
	case o.Parallel < 0:
		return nil, orchestrator.Refusef("Parallel is %d; give 1 or more, or 0 for the default", o.Parallel)
	case o.Authenticate != nil && o.Token != "":
		return nil, orchestrator.Refusef("Authenticate takes the token's place; give only one of them")
	case o.Authenticate == nil:
		if o.Token = cmp.Or(o.Token, rand.Text()); !soundToken.MatchString(o.Token) {
			return nil, orchestrator.Refusef("the token must have 20 to 200 letters, digits, dashes and underscores; leave it out for a random one")
		}
		plain.Hide(o.Token)
	}
	g, err := newGuard(o)
	if err != nil {
		return nil, err
	}
	return &Handler{engine: e, guard: g, crew: newCrew(ctx, e, o)}, nil
}

// Token returns what to put after "?token=" in the address. It is empty under
// [Options.Authenticate].
func (h *Handler) Token() string { return h.guard.Token }

// Close stops the runs that the handler drives, and returns once their calls
// under way are recorded. They can be resumed. Call it before closing the engine.
func (h *Handler) Close() { h.crew.close() }

// ServeHTTP implements [http.Handler].
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range safetyHeaders {
		w.Header().Set(name, value)
	}
	user, ok := h.guard.admit(w, r)
	if !ok {
		return
	}
	var err error
	switch query := r.URL.Query(); {
	case r.Method == http.MethodPost:
		err = h.act(w, r, user)
	case !reads(r):
		w.Header().Set("Allow", "GET, HEAD, POST")
		problem(w, http.StatusMethodNotAllowed, "Only GET, HEAD and POST are served.")
	case !query.Has("run"):
		err = h.serveList(w, r)
	case query.Has("step"):
		err = h.serveConversation(w, r)
	case query.Has("file"):
		err = h.serveFile(w, r)
	default:
		err = h.serveRun(w, r)
	}
	if err != nil {
		problem(w, statusOf(err), wordsOf(err))
	}
}

func reads(r *http.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }

var (
	errNoPart  = errors.New("this run has no such part")
	errBadForm = errors.New("the form cannot be used")
)

func statusOf(err error) int {
	_, refused := errors.AsType[*orchestrator.Refusal](err)
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case errors.Is(err, journal.ErrNoRun), errors.Is(err, errNoPart):
		return http.StatusNotFound
	case tooLarge:
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, errBadForm):
		return http.StatusBadRequest
	case refused, errors.Is(err, journal.ErrHeld):
		return http.StatusConflict
	}
	return http.StatusInternalServerError
}

func wordsOf(err error) string { return plain.Clip(plain.Line(plain.Mask(err.Error())), 2000) }
