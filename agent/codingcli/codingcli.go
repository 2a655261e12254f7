// Package codingcli runs agents on Claude Code, Codex or Copilot CLI, headless,
// with the login that the program already has:
//
//	backend, err := codingcli.Open("claude-code:sonnet", nil)
//	ctx = agent.WithBackend(ctx, backend)
//
// The program gets only those of its file tools that the agent's definition
// names, and never its own shell. The sandboxed shell, and any tool that it
// lacks, are served to it over MCP on loopback. Nothing that the repository
// configures is run, and no tracker's token is in its environment.
//
// Its last message is the handoff, whatever its exit code says. A wrong one, or
// a change that the policy forbids, goes back in the same conversation. Each
// start of the program is one paid step of the journal, and a run that was
// interrupted resumes the conversation.
package codingcli

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/internal/lazy"
)

// DefaultTimeout ends a start of the program, if [Options] set no limit.
const DefaultTimeout = 45 * time.Minute

// Options are the optional settings of [Open].
type Options struct {
	// Path is the program's file. By default it is found on PATH.
	Path string
	// Timeout bounds each start of the program.
	Timeout time.Duration
}

// A program is what differs between the three.
type program struct {
	title, command, npm string
	// variables matches the names of those that it signs in and is set up with.
	variables lazy.Regexp
	// native maps built-in tools to the program's own.
	native map[string][]string
	// prepare fills in the arguments and writes the files that they name.
	prepare func(context.Context, *launch) error
	// hear takes in one line of output.
	hear func(*report, gjson.Result)
	// finish, if set, runs once the program has ended.
	finish func(*launch, *report)
	// callsPerTurn is above 1 where tool calls are counted in place of the model's.
	callsPerTurn int
	priced       bool
}

var programs = map[string]*program{"claude-code": &claude, "codex": &codex, "copilot": &copilot}

// A Backend is an [agent.Backend] on one program and model. It is safe for
// concurrent use.
type Backend struct {
	program           *program
	spec, model, path string
	timeout           time.Duration
}

// Serves reports whether a model spec names one of the programs.
func Serves(spec string) bool {
	name, _, _ := strings.Cut(spec, ":")
	return programs[name] != nil
}

// modelName leaves out what cmd.exe, which starts npm's programs on Windows, would act on.
var modelName = lazy.MustCompile(`^(\w[\w.:/@\[\]-]*)?$`)

// Open returns the backend for "claude-code", "codex" or "copilot". After a
// colon may come a model, as the program names it.
func Open(spec string, opts *Options) (*Backend, error) {
	name, model, _ := strings.Cut(spec, ":")
	p, o := programs[name], cmp.Or(opts, new(Options))
	if p == nil {
		return nil, fmt.Errorf("%q names no coding program; use claude-code, codex or copilot", spec)
	}
	if !modelName.MatchString(model) {
		return nil, fmt.Errorf("%q is not a model's name; give one that %s knows, or just %s", model, p.title, name)
	}
	path, err := exec.LookPath(cmp.Or(o.Path, p.command))
	if err != nil {
		return nil, fmt.Errorf("%s needs the program %s, which was not found; install it with `npm install -g %s` and sign in", name, cmp.Or(o.Path, p.command), p.npm)
	}
	path, err = filepath.Abs(path)
	return &Backend{program: p, spec: spec, model: model, path: path, timeout: cmp.Or(o.Timeout, DefaultTimeout)}, err
}

// ReportsCost reports whether the program prices its own calls. See [agent.Budget.Allows].
func (b *Backend) ReportsCost() bool { return b.program.priced }

// Run holds one conversation. An agent that gets nowhere ends it in [*agent.Stuck].
func (b *Backend) Run(ctx context.Context, r agent.Request) ([]byte, error) {
	c := &conversation{Backend: b, request: r}
	if err := c.chooseTools(); err != nil {
		return nil, err
	}
	return c.run(ctx)
}
