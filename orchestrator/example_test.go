package orchestrator_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/internal/example"
	"github.com/lockflight/lockflight/orchestrator"
)

// A run waits for a person, and goes on when one approves. This flow runs no
// command, so it needs no sandbox.
func ExampleDrive() {
	dir, state, remove := example.Repo(nil)
	defer remove()
	ctx := context.Background()
	engine, err := orchestrator.Open(ctx, dir, &orchestrator.Options{Home: state, Sandbox: sandbox.None()})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close() //nolint:errcheck // every step is already on disk

	writer := agent.Func("writer", func(_ context.Context, t agent.Task[handoff.Text]) (handoff.Text, error) {
		return handoff.Text{Text: t.Input.Text + ", faster."}, nil
	})
	flow := gate.Refine("slogan", writer, 3, gate.Approval[handoff.Text, handoff.Text]("slogan"))
	run, err := orchestrator.Drive(ctx, engine, flow, handoff.Text{Text: "Boats"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(run.State, ": ", run.Waiting.Text)

	run, err = engine.Approve(ctx, run.ID, orchestrator.Approval{Digest: run.Waiting.Digest}, nil)
	if err != nil {
		log.Fatal(err)
	}
	slogan, err := orchestrator.Output[handoff.Text](ctx, engine, run)
	fmt.Println(run.State, slogan.Text, err)
	// Output:
	// waiting: Boats, faster.
	// done Boats, faster. <nil>
}

// A dry run leaves the write out. Without that, it still waits for consent.
func ExampleWrite() {
	dir, state, remove := example.Repo(nil)
	defer remove()
	ctx := context.Background()
	engine, err := orchestrator.Open(ctx, dir, &orchestrator.Options{Home: state, Sandbox: sandbox.None()})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close() //nolint:errcheck // every step is already on disk

	flow := agent.Func("announce", func(ctx context.Context, t agent.Task[handoff.Text]) (handoff.Text, error) {
		post := orchestrator.Outward{Action: "announce", What: "post to the team's channel", Detail: t.Input.Text}
		return orchestrator.Write(ctx, post, func(context.Context, string) (handoff.Text, error) {
			fmt.Println("posted:", t.Input.Text) // a real one first looks for its marker there
			return t.Input, nil
		})
	})
	run, err := orchestrator.Drive(ctx, engine, flow, handoff.Text{Text: "Version 2 is out."}, &orchestrator.Settings{DryRun: new(true)})
	fmt.Println(run.State, run.Skipped, err)
	run, err = engine.Resume(ctx, run.ID, "", &orchestrator.Settings{DryRun: new(false)})
	fmt.Println(run.State, err)
	run, err = engine.Approve(ctx, run.ID, orchestrator.Approval{}, nil)
	fmt.Println(run.State, err)
	// Output:
	// done [post to the team's channel] <nil>
	// waiting <nil>
	// posted: Version 2 is out.
	// done <nil>
}
