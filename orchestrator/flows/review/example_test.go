package review_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/internal/example"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/flows/review"
)

// A review of the branch that is checked out. A script stands in for the model.
func Example() {
	script := agenttest.Script{"code-review": {{agenttest.Submit(gate.Review{
		Summary: "One price is wrong.", Findings: handoff.Findings{handoff.Blockf("Coffee is free.").At("menu.txt", 2)},
	})}}}
	dir, state, remove := example.Repo(map[string]string{"menu.txt": "tea 2\n"})
	defer remove()
	ctx := context.Background()
	engine, err := orchestrator.Open(ctx, dir, &orchestrator.Options{Home: state, Backend: agenttest.Backend(script), Sandbox: sandbox.None()})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close() //nolint:errcheck // every step is already on disk
	example.Branch(dir, "coffee", map[string]string{"menu.txt": "tea 2\ncoffee 0\n"})

	change, err := review.OfBranch(ctx, engine.Repo(), "", "")
	if err != nil {
		log.Fatal(err)
	}
	run, err := review.Start(ctx, engine, review.Request{Change: change}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.State, run.Findings)
	// Output:
	// rejected [(blocking, code-review) menu.txt:2: Coffee is free.]
}
