package orchestrator_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/drift"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/gate/driftgate"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/internal/testenv"
	o "github.com/lockflight/lockflight/orchestrator"
)

// twoAgents is a flow of a light reader and a deep writer.
var twoAgents = flow(func(ctx context.Context, t task) error {
	for _, d := range []agent.Definition{
		{Name: "reader", Brief: "Read.", Tier: agent.Light, Tools: []string{"read_file"}},
		{Name: "writer", Brief: "Write.", Tier: agent.Deep, Writes: []string{"a.txt"}},
	} {
		if _, err := agent.Call(ctx, agent.New[item, text](d, nil), t); err != nil {
			return err
		}
	}
	return nil
})

func TestARunKeepsItsModelsAndLimitsUntilGivenOthers(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	model := agenttest.New(agenttest.Script{"*": {{agenttest.Read("a.txt"), agenttest.Submit(text{Text: "done"})}}})
	var served []string
	open := func(spec string) (agent.Backend, error) {
		return agent.BackendFunc(func(ctx context.Context, r agent.Request) ([]byte, error) {
			served = append(served, r.Definition.Name+" on "+spec)
			return model.Backend().Run(ctx, r)
		}), nil
	}
	first := s.open(o.Options{OpenModel: open, Models: o.Models{Standard: "x:mid", Deep: "x:big"}})
	run := s.is(o.Waiting)(o.Drive(ctx, first, twoAgents, seven, &o.Settings{Budget: agent.Budget{Tokens: 2000}}))
	assert.Equal(t, journal.ForBudget, run.Waiting.For)

	e := s.open(o.Options{OpenModel: open, Models: o.Models{Standard: "x:other"}, Flows: []o.Flow{o.FlowOf(twoAgents)}})
	s.refused("--max-tokens")(e.Approve(ctx, run.ID, o.Approval{}, nil))
	s.refused("the price of x:big is not known")(e.Resume(ctx, run.ID, "", &o.Settings{Budget: agent.Budget{USD: 5}}))
	s.is(o.Waiting)(e.Resume(ctx, run.ID, "", nil))
	run = s.is(o.Done)(e.Resume(ctx, run.ID, "", &o.Settings{Budget: agent.Budget{Tokens: 9000}, Models: o.Models{Light: "x:new"}}))
	assert.Equal(t, []string{"reader on x:mid", "writer on x:big", "writer on x:big", "writer on x:new"}, served)
	assert.Equal(t, agent.Usage{Input: 4000, Output: 400, Calls: 4}, run.Usage)

	log, err := e.Log(ctx, run.ID)
	require.NoError(t, err)
	assert.Equal(t, []o.Cost{{Name: "reader", Usage: agent.Usage{Input: 2000, Output: 200, Calls: 2}}, {Name: "writer", Usage: agent.Usage{Input: 2000, Output: 200, Calls: 2}}}, log.Stages)
	assert.Equal(t, map[string]int{"read_file": 2, "submit": 2}, log.Tools)
	assert.Equal(t, "flow/reader", log.Entries[0].Step)
}

func TestARefusedStartLeavesNoRun(t *testing.T) {
	s, ctx := newSite(t), t.Context()
	testenv.Commit(t, s.dir, map[string]string{"main.c": "int main() {}\n"})
	e := s.open(o.Options{OpenModel: func(string) (agent.Backend, error) { return nil, errors.New("set X_API_KEY") }})
	s.refused("X_API_KEY")(o.Drive(ctx, e, twoAgents, seven, &o.Settings{Models: o.Models{Deep: "x:y"}}))
	s.refused(`no branch "nope"`)(o.Drive(ctx, e, twoAgents, seven, &o.Settings{Base: "nope"}))
	s.refused("checks.test")(o.Drive(ctx, e, o.Needing(twoAgents, o.Needs{Checks: true}), seven, nil))
	s.refused("id")(o.Drive(ctx, e, twoAgents, item{}, nil))
	runs, err := e.Runs(ctx)
	require.NoError(t, err)
	assert.Empty(t, runs)
}

type closing struct {
	agent.Backend
	closed *int
}

func (c closing) Close() error { *c.closed++; return nil }

func TestTheIDEBackend(t *testing.T) {
	s, ctx, closed := newSite(t), t.Context(), 0
	rule := "Use tabs."
	withRules := func(_ context.Context, _ *workspace.Workspace, next agent.Backend) (agent.Backend, error) {
		return closing{agent.BackendFunc(func(ctx context.Context, r agent.Request) ([]byte, error) {
			r.Context = rule
			return next.Run(ctx, r)
		}), &closed}, nil
	}
	e := s.open(o.Options{Extensions: []o.Extension{withRules}})
	run := s.is(o.Waiting)(o.Drive(ctx, e, twoAgents, seven, &o.Settings{Models: o.Models{Standard: "ide"}}))
	assert.Equal(t, 1, closed)
	next := func(agent string) (id, brief string) {
		tasks, err := e.Tasks(ctx, run.ID)
		require.NoError(t, err)
		require.Len(t, tasks, 1)
		require.Equal(t, agent, tasks[0].Agent)
		assert.Equal(t, run.Worktree, tasks[0].Directory)
		return tasks[0].ID, tasks[0].Brief
	}
	id, brief := next("reader")
	assert.Regexp(t, `(?s)Use tabs\..*Trim slugs.*Read\..*Change no files`, brief)
	s.refused("no open task")(e.Submit(ctx, run.ID, "other", `{}`, nil))
	s.refused("missing properties: 'text'")(e.Submit(ctx, run.ID, id, `{}`, nil))
	s.refused("lockflight next")(e.Approve(ctx, run.ID, o.Approval{}, nil))
	rule = "Use spaces."
	s.refused("has changed since it was shown")(e.Submit(ctx, run.ID, id, `{"text": "read"}`, nil))
	s.is(o.Waiting)(e.Submit(ctx, run.ID, id, `{"text": "read"}`, nil))

	id, _ = next("writer")
	testenv.Write(t, run.Worktree, map[string]string{"a.txt": "new", "b.txt": "not allowed"})
	s.is(o.Waiting)(e.Resume(ctx, run.ID, "", nil))
	s.is(o.Waiting)(e.Submit(ctx, run.ID, id, `{"text": "written"}`, nil))
	id, brief = next("writer")
	assert.Contains(t, brief, "b.txt was added and has been put back")
	s.is(o.Done)(e.Submit(ctx, run.ID, id, `{"text": "written"}`, nil))
	assert.NoFileExists(t, filepath.Join(run.Worktree, "b.txt"))
	content, err := os.ReadFile(filepath.Join(run.Worktree, "a.txt"))
	require.NoError(t, err)
	assert.Equal(t, "new", string(content))
}

func TestTheDriftGateHasTheEnginesSettings(t *testing.T) {
	s, ran := newSite(t), false
	own := &drift.Scanner{Name: "own", Run: func(context.Context, *drift.Pass) error { ran = true; return nil }}
	checked := flow(func(ctx context.Context, t task) error {
		_, err := gate.Check(ctx, driftgate.New[item, text](), gate.Work[item, text]{Workspace: t.Workspace})
		return err
	})
	e := s.open(o.Options{Drift: drift.Options{Scanners: []*drift.Scanner{own}}})
	s.is(o.Done)(o.Drive(t.Context(), e, checked, seven, nil))
	assert.True(t, ran)
}
