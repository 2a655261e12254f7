package audit_test

import (
	"context"
	"fmt"
	"log"
	"path/filepath"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/internal/example"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/audit"
)

// A trail observes an engine, and has each approval of its runs.
func Example() {
	dir, state, remove := example.Repo(nil)
	defer remove()
	path := filepath.Join(state, "audit.jsonl")
	trail, err := audit.Open(path, nil)
	if err != nil {
		log.Fatal(err)
	}
	opts := &orchestrator.Options{Home: state, Sandbox: sandbox.None()}
	opts.AddObserver(trail.Observe)
	ctx := context.Background()
	engine, err := orchestrator.Open(ctx, dir, opts)
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close() //nolint:errcheck // every step is already on disk

	flow := agent.Func("release", func(ctx context.Context, t agent.Task[handoff.Text]) (handoff.Text, error) {
		_, err := journal.Ask(ctx, "go", journal.Question{For: journal.ForApproval, Subject: "release", Text: t.Input.Text})
		return t.Input, err
	})
	run, err := orchestrator.Drive(ctx, engine, flow, handoff.Text{Text: "Release version 2?"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := engine.Approve(ctx, run.ID, orchestrator.Approval{By: "ann"}, nil); err != nil {
		log.Fatal(err)
	}

	events, err := audit.Read(ctx, path, engine, run.ID)
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range events {
		fmt.Println(e.Metadata.Code, e.Actor.User != nil && e.Actor.User.UID == audit.UserID("ann"))
	}
	// Output:
	// approval.given true
}
