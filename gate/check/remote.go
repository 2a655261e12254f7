package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/handoff/journal"
)

// CI is the value of [Command.Via] for tests that run only on a server.
const CI = "ci"

// viaCI reports whether the tests' results come from a [Remote].
func (c Config) viaCI() bool { return c.Test.viaCI() }

func (cs Commands) viaCI() bool {
	return slices.ContainsFunc(cs, func(c Command) bool { return c.Via == CI })
}

// A Remote has the whole suite run on a tree, somewhere else. It is asked once
// for each tree, inside a journal step, and may make steps of its own or wait.
//
// Besides the base and the work itself, it is given trees that the proof needs:
// the base with the new tests, and the new code with the base's tests.
type Remote func(ctx context.Context, tree workspace.Tree) (RemoteResult, error)

// A RemoteResult is how a run on a server ended.
type RemoteResult struct {
	// Reports holds files by name. Those that end in .xml, .trx, .json or .jsonl,
	// or have no extension, are read. With none, the evidence is coarse.
	Reports map[string][]byte
	Passed  bool
	// Log is the output of what failed.
	Log string
}

type remoteKey struct{}

// WithRemote returns a context in which `via: ci` takes its results from remote.
func WithRemote(ctx context.Context, remote Remote) context.Context {
	return context.WithValue(ctx, remoteKey{}, remote)
}

// ErrNoRemote is for `via: ci` in a context that has no [Remote].
var ErrNoRemote = errors.New("checks.test is via: ci, but this run has no CI to ask; use a hosted tracker that has CI, or give checks.test a command")

// ask returns the recorded result of CI on a tree, or waits for one.
func (p *project) ask(ctx context.Context, c Command, tree workspace.Tree) (result, error) {
	return journal.Once(ctx, journal.KindCheck, "ci-"+string(tree), func(ctx context.Context) (result, error) {
		remote, _ := ctx.Value(remoteKey{}).(Remote)
		if remote == nil {
			return result{}, ErrNoRemote
		}
		files, err := p.list(ctx, tree)
		if err != nil {
			return result{}, err
		}
		ran, err := remote(ctx, tree)
		if err != nil {
			return result{}, err
		}
		r := ran.read(files)
		if tree == p.base {
			err = p.usable(c, r)
		}
		return r, err
	})
}

func (ran RemoteResult) read(files *listing) result {
	r, room := newReader(files, "", ""), maxReport
	for _, name := range slices.Sorted(maps.Keys(ran.Reports)) {
		if ext := strings.ToLower(path.Ext(name)); ext != "" && !matches([]string{reportFiles}, ext) {
			continue
		}
		if room -= len(ran.Reports[name]); room < 0 {
			r.Problem = errTooLarge.Error()
			break
		}
		if err := r.readReport(ran.Reports[name]); err != nil {
			r.Problem = scrub(fmt.Sprintf("the report %s cannot be read: %v", name, err), "")
			break
		}
	}
	slices.SortStableFunc(r.Broken, func(a, b brokenUnit) int { return cmp.Compare(a.File, b.File) })
	if !ran.Passed {
		r.Exit = 1
	}
	if !r.clean() || len(r.Cases) == 0 {
		r.Output = ends(scrub(ends(ran.Log, 16*maxOutput), ""), maxOutput)
	}
	return r.result
}

// ending returns the tree's file that a path on another machine ends in, or "".
func (l *listing) ending(name string) string {
	for found := true; found; {
		if _, name, found = strings.Cut(name, "/"); l.has(name) {
			return name
		}
	}
	return ""
}
