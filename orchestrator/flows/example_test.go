package flows_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/gate/check"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/internal/example"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/flows"
)

// Such a plan goes to a person even if it was approved in advance.
func ExamplePlan_Cautions() {
	plan := flows.Plan{
		Criteria: []flows.Criterion{{ID: "AC-001", Text: "Ten cost 90.", Proof: check.ByTest}},
		Changes:  []flows.PlannedChange{{Path: "price.js"}, {Path: ".github/workflows/ci.yml"}},
	}
	fmt.Println(plan.Cautions())
	// Output: [It lets agents change a file that steers CI, hooks or agents.]
}

// The stock flow with one more gate, as far as the plan's approval. A script
// stands in for the model, and git grep for the project's tests.
func ExampleDeliver() {
	script := agenttest.Script{
		"analyzer": {{agenttest.Submit(flows.Analysis{Verdict: flows.Proceed, Summary: "It is in menu.txt."})}},
		"planner": {{agenttest.Submit(flows.Plan{
			Summary:  "Add a line.",
			Criteria: []flows.Criterion{{ID: "AC-001", Text: "Coffee is on the menu.", Scenario: "Read the menu.", Proof: check.Manual}},
			Changes:  []flows.PlannedChange{{Path: "menu.txt", Why: "the new line"}},
		})}},
		"plan-*": {{agenttest.Submit(gate.Review{Summary: "Sound.", Findings: handoff.Findings{}})}},
	}
	dir, state, remove := example.Repo(map[string]string{"menu.txt": "tea\n", "7.md": "# Serve coffee\n\nPeople ask for it.\n"})
	defer remove()
	ctx := context.Background()
	engine, err := orchestrator.Open(ctx, dir, &orchestrator.Options{
		Home: state, Backend: agenttest.Backend(script), Sandbox: sandbox.None(),
		Checks: check.Config{Test: check.Commands{{Run: "git grep --no-index tea menu.txt"}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close() //nolint:errcheck // every step is already on disk
	item, err := engine.Item(ctx, "7.md")
	if err != nil {
		log.Fatal(err)
	}

	small := gate.Func("small", func(_ context.Context, w gate.Work[flows.Assignment, flows.Plan]) (gate.Verdict, error) {
		fmt.Println("planned:", w.Output.Paths())
		if len(w.Output.Changes) > 10 {
			return gate.Decide("Too large.", handoff.Blockf("Change ten files at most.")), nil
		}
		return gate.Decide("Small enough."), nil
	})
	deliver := flows.Deliver(&flows.DeliverOptions{PlanGates: []gate.Gate[flows.Assignment, flows.Plan]{small}})
	run, err := orchestrator.Drive(ctx, engine, deliver, flows.Request{Item: item}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.ID, run.State, run.Waiting.For, run.Waiting.Subject) // engine.Approve goes on from here
	// Output:
	// planned: [menu.txt]
	// deliver-7 waiting approval plan
}
