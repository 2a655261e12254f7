package phase_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/gate/check"
	"github.com/lockflight/lockflight/internal/example"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/flows/phase"
)

// The researcher has a question, which stops the phase before anything is planned.
// A script stands in for the model, and git grep for the project's tests.
func ExampleFlow() {
	script := agenttest.Script{"*researcher": {{agenttest.Submit(phase.Research{
		Summary: "There are no accounts yet.", Findings: []phase.Observation{}, Questions: []string{"By password or by passkey?"},
	})}}}
	dir, state, remove := example.Repo(map[string]string{"menu.txt": "tea\n"})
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

	run, err := orchestrator.Drive(ctx, engine, phase.Flow(), phase.Request{Phase: phase.Phase{ID: "0.1", Objective: "Let people sign in"}}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.ID, run.State, run.Waiting.For, strings.Contains(run.Waiting.Text, "passkey")) // engine.Reply goes on from here
	// Output: phase-0-1 waiting escalation true
}
