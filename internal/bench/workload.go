// Package bench holds the fixed workload of docs/performance.md, and the
// benchmarks that run it: a small shop in Node, an item that asks for coupon
// codes, and a script that takes the stock deliver through a 300-line change.
// The script .ci/bench runs them.
package bench

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/llms"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/agent/llm"
	"github.com/lockflight/lockflight/agent/rules"
	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/internal/testenv"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/flows"
)

//go:embed testdata/shop testdata/change
var testdata embed.FS

// ItemFile is the work item, in the repository.
const ItemFile = "items/41.md"

// CoderTurns is how many replies the coder gives by default.
const CoderTurns = 20

// A Workload is the fixed job. Its zero value is the one that the figures are of.
type Workload struct {
	// Files pads the repository to that many files, which no agent needs.
	Files int
	// CoderTurns gives the coder more replies: it reads, searches and edits, and
	// the change comes out the same.
	CoderTurns int
	// Delay is how long the model takes over each reply.
	Delay time.Duration
	// SecondRound has one reviewer send the code back, for a three-line mend.
	SecondRound bool
}

// Repo returns a new repository with the shop in it.
func (w Workload) Repo(t testing.TB) string {
	testenv.Need(t, "node")
	files := filesOf("shop")
	for n := 0; len(files) < w.Files; n++ {
		files[fmt.Sprintf("lib/area%03d/part%05d.js", n/100, n)] = fmt.Sprintf(padding, n)
	}
	return testenv.Repo(t, files)
}

const padding = `'use strict';

/** Returns the rows of report %[1]d, newest first. */
function report%[1]d(rows) {
  return rows.filter((row) => row.report === %[1]d).sort((a, b) => b.at - a.at);
}

module.exports = { report%[1]d };
`

// Options returns an engine's options as the command sets them, with a new home
// and the workload's model. That model serves any number of runs at once, and
// keeps no request.
func (w Workload) Options(t testing.TB) *orchestrator.Options {
	return &orchestrator.Options{
		Home:       t.TempDir(),
		Backend:    llm.New(forgetful{script: w.Script()}, &llm.Options{Name: agenttest.Name}),
		Extensions: []orchestrator.Extension{rules.Extension(&rules.Options{Home: t.TempDir()}), w.allowTurns},
	}
}

// forgetful plays each turn on a new model, since a model keeps its requests.
type forgetful struct {
	llms.Model
	script agenttest.Script
}

// GenerateContent implements [llms.Model].
func (f forgetful) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	return agenttest.New(f.script).GenerateContent(ctx, messages, options...)
}

// Open returns an engine on dir, which is closed with the test.
func Open(t testing.TB, dir string, opts *orchestrator.Options) *orchestrator.Engine {
	engine, err := orchestrator.Open(t.Context(), dir, opts)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, engine.Close()) })
	return engine
}

// Deliver takes the item, under the id n, to its draft pull request. Any other
// end is an error. Runs with different ids can go at once.
func Deliver(ctx context.Context, engine *orchestrator.Engine, n int) (orchestrator.Run, error) {
	item, err := engine.Item(ctx, ItemFile)
	if err != nil {
		return orchestrator.Run{}, err
	}
	item.ID = strconv.Itoa(n)
	run, err := orchestrator.Drive(ctx, engine, flows.Deliver(nil), flows.Request{Item: item, Auto: true}, nil)
	if err == nil && run.State != orchestrator.Delivered {
		err = fmt.Errorf("%s is %s: %s %+v", run.ID, run.State, run.Reason, run.Waiting)
	}
	return run, err
}

func (w Workload) coderTurns() int { return max(w.CoderTurns, CoderTurns) }

// allowTurns lifts the coder's limit for a workload that would reach it.
func (w Workload) allowTurns(_ context.Context, _ *workspace.Workspace, next agent.Backend) (agent.Backend, error) {
	return agent.BackendFunc(func(ctx context.Context, r agent.Request) ([]byte, error) {
		if r.Definition.Name == "coder" {
			r.Definition.MaxTurns = max(r.Definition.MaxTurns, 2*w.coderTurns())
		}
		return next.Run(ctx, r)
	}), nil
}

// filesOf returns the files of a folder of testdata.
func filesOf(folder string) map[string]string {
	files := map[string]string{}
	root := "testdata/" + folder
	err := fs.WalkDir(testdata, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := testdata.ReadFile(name)
		files[name[len(root)+1:]] = string(data)
		return err
	})
	if err != nil {
		panic(err) // the files are part of the build
	}
	return files
}
