// Custom-tracker takes work items from a service of one's own; see backlog.go.
// A flow drafts an item's criteria, and the engine asks before it writes them.
// Run it in any repository.
//
// To use a tracker in every command, give it to cli.Options.Tracker.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/flows"
	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/local"
)

var drafter = agent.New[tracker.Item, handoff.Text](agent.Definition{Name: "drafter", Brief: "List the item's acceptance criteria."}, nil)

var addCriteria = agent.Func("criteria", func(ctx context.Context, t agent.Task[tracker.Item]) (handoff.Text, error) {
	criteria, err := agent.Call(ctx, drafter, t)
	if err != nil {
		return criteria, err
	}
	stale, err := flows.UpdateItem(ctx, t.Input, tracker.Edit{Criteria: criteria.Text})
	if stale {
		return criteria, tracker.ErrStale
	}
	return criteria, err
})

func main() {
	// The backlog ends with the process, so the runs need not outlast it either.
	home, err := os.MkdirTemp("", "state-")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(refine(context.Background(), home), os.RemoveAll(home)); err != nil {
		log.Fatal(err)
	}
}

func refine(ctx context.Context, home string) (err error) {
	items := new(backlog)
	item, err := items.Create(ctx, tracker.Draft{Title: "Trim slugs", Body: "Addresses end in a dash."})
	if err != nil {
		return err
	}
	engine, err := orchestrator.Open(ctx, ".", &orchestrator.Options{
		Home: home,
		Tracker: func(context.Context) (tracker.Tracker, error) {
			// Pull requests stay local here. They could as well be on GitHub.
			return tracker.Join(tracker.Tracker{Items: items}, local.New(".", home)), nil
		},
		Sandbox: sandbox.None(), // this flow runs no command; leave it out for one that does
		// For a real model, use provider.Open("anthropic:claude-sonnet-4-5").
		Backend: agenttest.Backend(agenttest.Script{"drafter": {{agenttest.Submit(handoff.Text{Text: "- No slug ends in a dash."})}}}),
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()

	run, err := orchestrator.Drive(ctx, engine, addCriteria, item, nil)
	if err != nil {
		return err
	}
	if run.State == orchestrator.Waiting {
		fmt.Printf("%s waits for consent to %s\n", run.ID, run.Waiting.Subject)
		if run, err = engine.Approve(ctx, run.ID, orchestrator.Approval{Digest: run.Waiting.Digest}, nil); err != nil {
			return err
		}
	}
	if item, err = items.Item(ctx, item.ID); err != nil {
		return err
	}
	fmt.Printf("%s is %s, and the item reads:\n\n%s", run.ID, run.State, item.Body)
	return nil
}
