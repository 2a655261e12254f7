// Pipeline is a flow of one's own that stops for a person. It announces the
// latest commit of the repository that it is run in.
//
// Each command is a new process, and nothing runs between them:
//
//	pipeline                   start, and stop at the draft
//	pipeline RUN FEEDBACK...   send the draft back
//	pipeline RUN               approve it
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/orchestrator"
)

type text = handoff.Text

var writer = agent.New[text, text](agent.Definition{Name: "writer", Brief: "Announce this change to users, in a sentence or two."}, nil)

// A flow is a function that calls agents. Each resumption calls it from the top,
// and the steps that are on record return at once.
var announce = agent.Func("announce", func(ctx context.Context, t agent.Task[text]) (text, error) {
	// Whatever is read from outside goes in a step.
	message, err := journal.Do(ctx, "read-commit", func(ctx context.Context) (string, error) {
		fmt.Println("reading", t.Input.Text)
		return t.Workspace.Repo().Git(ctx, "log", "-1", "--format=%B", "--end-of-options", t.Input.Text)
	})
	if err != nil {
		return text{}, err
	}
	approved := gate.Refine("draft", writer, 3, gate.Approval[text, text]("announcement"))
	return agent.Call(ctx, approved, agent.For(t, text{Text: message}))
})

func main() {
	if err := step(context.Background(), os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func step(ctx context.Context, args []string) (err error) {
	engine, err := orchestrator.Open(ctx, ".", &orchestrator.Options{
		Flows:   []orchestrator.Flow{orchestrator.FlowOf(announce)},
		Sandbox: sandbox.None(), // this flow runs no command; leave it out for one that does
		// For a real model, use provider.Open("anthropic:claude-sonnet-4-5").
		Backend: agenttest.Backend(agenttest.Script{"writer": {
			{agenttest.Submit(text{Text: "We are thrilled to unveil slugs!"})},
			{agenttest.Submit(text{Text: "Posts now have readable addresses."})},
		}}),
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()

	var run orchestrator.Run
	switch len(args) {
	case 0:
		run, err = orchestrator.Drive(ctx, engine, announce, text{Text: "HEAD"}, nil)
	case 1:
		run, err = engine.Approve(ctx, args[0], orchestrator.Approval{}, nil)
	default:
		run, err = engine.Reply(ctx, args[0], orchestrator.Reply{Text: strings.Join(args[1:], " ")}, nil)
	}
	if err != nil {
		return err
	}
	if run.State == orchestrator.Waiting {
		fmt.Printf("%s waits for your approval: %s", run.ID, run.Waiting.Text)
		return nil
	}
	final, err := orchestrator.Output[text](ctx, engine, run)
	if err != nil {
		return err
	}
	fmt.Printf("%s is %s after %d model calls: %s\n", run.ID, run.State, run.Usage.Calls, final.Text)
	return nil
}
