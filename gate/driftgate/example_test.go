package driftgate_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/gate/driftgate"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/internal/example"
)

// A coder renames a file that a rule names. The gate sends the work back, and
// the coder may then mend that line of the rule.
func Example() {
	dir, state, remove := example.Repo(map[string]string{"AGENTS.md": "Rates live in `lib/rates.go`.\n", "lib/rates.go": "package lib\n"})
	defer remove()
	ctx := context.Background()
	repo, err := workspace.Find(ctx, dir)
	if err != nil {
		log.Fatal(err)
	}
	ws, err := workspace.Open(ctx, repo, workspace.Options{Dir: state})
	if err != nil {
		log.Fatal(err)
	}
	defer ws.Close(ctx) //nolint:errcheck // the files are thrown away

	type text = handoff.Text
	coder := agent.Func("coder", func(_ context.Context, t agent.Task[text]) (text, error) {
		if len(t.Feedback) == 0 {
			return text{}, os.Rename(filepath.Join(ws.Dir(), "lib/rates.go"), filepath.Join(ws.Dir(), "lib/prices.go"))
		}
		fmt.Println("stale:", t.Feedback[0].Place())
		return text{}, os.WriteFile(filepath.Join(ws.Dir(), "AGENTS.md"), []byte("Rates live in `lib/prices.go`.\n"), 0o644)
	})
	round := agent.Func("round", func(ctx context.Context, t agent.Task[text]) (_ text, err error) {
		policy := workspace.Allow("**")
		if policy.Lines, err = driftgate.Mendable(ctx, t.Workspace, t.Feedback); err != nil {
			return text{}, err
		}
		return agent.Call(ctx, agent.Writing(coder, func(text) workspace.Policy { return policy }), t)
	})
	_, err = agent.Call(ctx, gate.Refine("build", round, 3, driftgate.New[text, text]()), agent.Task[text]{Workspace: ws})
	fmt.Println(err)
	// Output:
	// stale: AGENTS.md:1
	// <nil>
}
