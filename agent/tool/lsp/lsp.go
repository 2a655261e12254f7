// Package lsp lets agents navigate code as the compiler does, through language
// servers: the tools symbols, definition, references and hover take a path and a
// name, and an edit's result lists the errors that it caused.
//
// For an engine, add the extension:
//
//	opts.Extensions = append(opts.Extensions, lsp.Extension(nil))
//
// For one agent, give it the [Navigator.Tools] of [New].
//
// A server starts on first use, in the workspace's sandbox, where it cannot
// change the worktree. It is told of every change before each question, whoever
// made it, and is started again if it dies.
package lsp

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/tool"
	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/handoff/journal"
)

// Kind marks the journal's record of the file types that servers cover.
const Kind journal.Kind = "lsp"

// A Navigator holds the servers of one workspace. It is safe for concurrent use.
type Navigator struct {
	ws       *workspace.Workspace
	servers  []Server
	keepers  []*keeper // by server; nil for one that is off or not installed
	prepared sync.Once
}

// New returns a navigator with the given servers and, for the files that none of
// them matches, the usual ones that its commands can find. It starts none. Close it.
func New(ws *workspace.Workspace, servers []Server) *Navigator {
	box, _ := ws.Sandbox() // if there is none, starting a server says so
	n := &Navigator{ws: ws, servers: withUsual(box, servers)}
	n.keepers = make([]*keeper, len(n.servers))
	for i, s := range n.servers {
		if s.Installed(box) {
			n.keepers[i] = &keeper{ws: ws, server: s, name: fmt.Sprint("lsp-", i), covers: func(file string) bool { return serverOf(n.servers, file) == i }}
		}
	}
	return n
}

// keeperOf returns nil for a file that no server covers.
func (n *Navigator) keeperOf(file string) *keeper {
	if i := serverOf(n.servers, file); i >= 0 {
		return n.keepers[i]
	}
	return nil
}

// Close ends the servers. A tool that is called after that starts its server again.
func (n *Navigator) Close() error {
	var ending sync.WaitGroup
	for _, k := range n.keepers {
		if k != nil {
			ending.Go(k.stop)
		}
	}
	ending.Wait()
	return nil
}

// Extension returns a function that an engine takes as an orchestrator.Extension.
// Each agent that has grep, or names one of the four tools, gets all four, so a
// panel's members keep one prefix. The servers are shared, and end with the pass.
// Where they cover no file of the repository, requests stay as they are.
func Extension(servers []Server) func(context.Context, *workspace.Workspace, agent.Backend) (agent.Backend, error) {
	return func(_ context.Context, ws *workspace.Workspace, next agent.Backend) (agent.Backend, error) {
		return backend{New(ws, servers), next}, nil
	}
}

type backend struct {
	*Navigator
	next agent.Backend
}

// Run implements [agent.Backend].
func (b backend) Run(ctx context.Context, r agent.Request) ([]byte, error) {
	named := r.Definition.Tools
	r.Definition.Tools = slices.DeleteFunc(slices.Clone(named), func(name string) bool { return slices.Contains(toolNames, name) })
	if r.Workspace == nil || r.Workspace != b.ws || len(named) == len(r.Definition.Tools) && !slices.Contains(named, "grep") {
		return b.next.Run(ctx, r)
	}
	types, err := b.covered(ctx)
	if err != nil {
		return nil, err
	}
	if len(types) > 0 {
		r.Tools = slices.Clip(r.Tools)
		for _, t := range slices.Concat(b.Tools(), b.improved(named, types)) {
			if !slices.ContainsFunc(r.Tools, func(own tool.Tool) bool { return own.Name == t.Name }) {
				r.Tools = append(r.Tools, t)
			}
		}
	}
	return b.next.Run(ctx, r)
}

// covered returns the types of the repository's files that have a server, such
// as ".go". It is recorded, so that requests stay the same throughout a run.
func (n *Navigator) covered(ctx context.Context) ([]string, error) {
	var globs []string
	for i, s := range n.servers {
		if n.keepers[i] != nil {
			globs = append(globs, s.Files)
		}
	}
	if globs == nil {
		return nil, nil
	}
	return journal.Once(ctx, Kind, fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, globs))), func(ctx context.Context) ([]string, error) {
		files, err := n.ws.Files(ctx)
		var types []string
		for _, file := range files {
			if ext := path.Ext(file); !slices.Contains(types, ext) && n.keeperOf(file) != nil {
				types = append(types, ext)
			}
		}
		slices.Sort(types)
		return types, err
	})
}
