package codingcli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

// A launch is one start of the program.
type launch struct {
	*conversation
	// dir is where it works, and files is for settings that end with it.
	dir, files string
	// resumed is the session to go on with, if any. A program that is told the
	// id of a new one sets chosen.
	resumed, chosen string
	input           string
	turns           int
	left            agent.Budget
	// tools is nil if none is served.
	tools     *toolServer
	args, env []string
}

// A report is what the program has said so far.
type report struct {
	session string
	text    string
	failure string
	// done says that it reported the end of its work.
	done  bool
	ended ending
	// seen is this start's usage, as far as events show it.
	seen agent.Usage
	// total is the conversation's, once the program has reported that.
	total *agent.Usage
	// lastReply is the id of the latest message from the model.
	lastReply string
	// called has a tool's name for each call.
	called []string
}

// The reasons for which a start is cut short.
var (
	errDeadline = errors.New("the deadline passed")
	errBudget   = errors.New("the run's budget is used up")
	errTurns    = errors.New("the agent is out of turns")
)

// lostSession matches what the programs say of a conversation that they do not have.
var lostSession = lazy.MustCompile(`(?i)no (conversation|rollout|session)\b.*\b(found|matched)`)

// start runs the program to its end. The error is for one that could not be run.
func (c *conversation) start(ctx context.Context, session, message string, turns int) (exchange, error) {
	l := &launch{
		conversation: c, dir: filepath.Join(c.home, "empty"), files: filepath.Join(c.home, "start"),
		resumed: session, input: plain.Mask(message), turns: turns, left: agent.Left(ctx), env: c.program.environment(os.Environ()),
	}
	if session == "" {
		l.input = paragraphs(c.prompt(), l.input)
	}
	if err := errors.Join(os.MkdirAll(l.dir, 0o700), os.MkdirAll(l.files, 0o700)); err != nil {
		return exchange{}, err
	}
	defer os.RemoveAll(l.files) //nolint:errcheck // only its owner can read it
	if ws := c.request.Workspace; ws != nil {
		l.dir = ws.Dir()
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	var err error
	called := new(tally)
	if l.tools, err = c.serveTools(running, called); err != nil {
		return exchange{}, err
	}
	defer func() {
		stop(nil)
		l.tools.close()
	}()
	// While a command runs, .git names a folder that it can write. The program's
	// own git is outside the sandbox, and must not take settings from there.
	l.set("GIT_DIR", filepath.Join(c.home, "empty"))
	if l.tools != nil {
		direct := strings.Trim(cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy"))+",127.0.0.1", ",")
		l.set("NO_PROXY", direct)
		l.env = append(l.env, "no_proxy="+direct)
	}
	if err := c.program.prepare(ctx, l); err != nil {
		return exchange{}, err
	}
	limit, cause := c.timeout, errDeadline
	if l.left.Time < limit {
		limit, cause = l.left.Time, errBudget
	}
	defer time.AfterFunc(limit, func() { stop(cause) }).Stop()
	rep, noted := &report{session: cmp.Or(session, l.chosen)}, false
	var noteErr error
	exit, stderr, err := l.watch(running, func(event gjson.Result) {
		c.program.hear(rep, event)
		if rep.seen.Calls > 0 && rep.session != "" && !noted {
			noted = true
			_, noteErr = journal.Do(context.WithoutCancel(ctx), "session", func(context.Context) (string, error) { return rep.session, nil })
		}
		switch {
		case rep.seen.Calls > turns+1: // the one over may be the handoff
			stop(errTurns)
		case rep.seen.Calls > l.left.Turns, rep.seen.Calls > 1 && (rep.seen.Tokens() >= l.left.Tokens || *cmp.Or(rep.seen.USD, new(0.0)) >= l.left.USD):
			stop(errBudget)
		}
	})
	if c.program.finish != nil {
		c.program.finish(l, rep)
	}
	for _, name := range rep.called {
		if slices.Contains(c.native, name) || name == patchTool {
			called.add(name) // ours were counted as they were served
		}
	}
	noteErr = errors.Join(noteErr, called.note(context.WithoutCancel(ctx)))
	cut := context.Cause(running)
	x := exchange{Session: rep.session, Ended: rep.ended, Text: rep.text, Usage: l.usage(rep)}
	switch {
	case noteErr != nil:
		return x, noteErr
	case rep.done && rep.failure == "": // even if it was stopped on its way out
	case errors.Is(cut, errDeadline):
		x.Ended = outOfTime
	case errors.Is(cut, errTurns):
		x.Ended = outOfTurns
	case cut != nil:
		x.Ended = interrupted
	case err != nil:
		return x, fmt.Errorf("running %s: %w", c.path, err)
	case x.Ended == "":
		x.Ended, x.Text = failed, cmp.Or(rep.failure, stderr, fmt.Sprintf("it ended with exit code %d and no result", exit))
	}
	if rep.seen.Calls == 0 && x.Ended != "" {
		x.Session = "" // it may never have stored the prompt
	}
	x.Text = plain.Mask(x.Text)
	return x, nil
}

// usage returns what this start added to the conversation's. Where the program
// was stopped before it said, each call counts as the size of the prompt.
func (l *launch) usage(rep *report) agent.Usage {
	u, before := rep.seen, l.used
	if l.resumed == "" {
		before = agent.Usage{}
	}
	if t := rep.total; t != nil {
		u.Input, u.Cached = max(t.Input-before.Input, u.Input), max(t.Cached-before.Cached, u.Cached)
		u.CacheWrite, u.Output = max(t.CacheWrite-before.CacheWrite, u.CacheWrite), max(t.Output-before.Output, u.Output)
		if t.USD != nil {
			u.USD = new(max(*t.USD-*cmp.Or(before.USD, new(0.0)), *cmp.Or(u.USD, new(0.0))))
		}
	}
	const bytesPerToken = 4
	if u.Input == 0 {
		u.Input = int64(u.Calls * len(l.prompt()) / bytesPerToken)
	}
	return u
}

// maxEvent bounds a line of output, which may hold a whole file or picture.
const maxEvent = 64 << 20

// watch runs the program and hands over each event. It returns once every
// process that the program started has ended.
func (l *launch) watch(ctx context.Context, hear func(gjson.Result)) (exit int, stderr string, err error) {
	events, stdout := io.Pipe()
	var reading sync.WaitGroup
	reading.Go(func() {
		lines := bufio.NewScanner(events)
		for lines.Buffer(nil, maxEvent); lines.Scan(); {
			hear(gjson.Parse(lines.Text()))
		}
		_ = events.CloseWithError(lines.Err()) // it never fails
	})
	complaints := new(tail)
	exit, err = sandbox.Supervise(ctx, sandbox.Command{
		Args: append([]string{l.path}, l.args...), Dir: l.dir, Env: l.env, Stdin: strings.NewReader(l.input), Stdout: stdout, Stderr: complaints,
	})
	_ = stdout.Close() // it never fails
	reading.Wait()
	return exit, complaints.String(), err
}

// write stores a file that ends with this start, and returns its path.
func (l *launch) write(name, text string) (string, error) {
	path := filepath.Join(l.files, name)
	return path, os.WriteFile(path, []byte(text), 0o600)
}

type object = map[string]any

func (l *launch) writeJSON(name string, value object) (string, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	return l.write(name, string(data))
}

// A tail keeps the end of a stream.
type tail struct{ data []byte }

func (t *tail) Write(p []byte) (int, error) {
	const keep = 16 << 10
	t.data = append(t.data, p...)
	t.data = t.data[max(len(t.data)-keep, 0):]
	return len(p), nil
}

// String returns the last lines, where a program says why it gave up.
func (t *tail) String() string {
	const keep = 500
	text := strings.TrimSpace(plain.Mask(string(t.data)))
	return strings.ToValidUTF8(text[max(len(text)-keep, 0):], "")
}
