package feature_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"

	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/internal/example"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/flows/feature"
)

func ExampleDesign_Validate() {
	count := feature.Body{Schema: "{type: object, properties: {count: {type: integer}}}", Example: `{"count": "many"}`}
	design := feature.Design{Contracts: []feature.Contract{{
		ID: "API-001", Method: "GET", Path: "/notes/count", Responses: []feature.Response{{Status: 200, When: "Always.", Body: count}},
	}}}
	fmt.Println(design.Validate())
	// Output: API-001.responses.200.example: it does not fit the schema at /count: value must be an integer
}

// The flow as far as its first stop. A script stands in for the model.
func ExampleFlow() {
	script := agenttest.Script{feature.PRDWriter().Name(): {{agenttest.Submit(feature.PRD{
		Problem: "Readers lose track of their books.", Users: []string{"Readers"}, Goals: []string{"Each book shows whether it is read."},
		Requirements: []feature.Requirement{{ID: "REQ-001", Text: "A reader can mark a book read."}},
	})}}}
	dir, state, remove := example.Repo(nil)
	defer remove()
	ctx := context.Background()
	engine, err := orchestrator.Open(ctx, dir, &orchestrator.Options{Home: state, Backend: agenttest.Backend(script), Sandbox: sandbox.None()})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close() //nolint:errcheck // every step is already on disk

	request := feature.Request{Project: "Library", Name: "Mark a book read"}
	run, err := orchestrator.Drive(ctx, engine, feature.Flow(), request, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.State, run.Waiting.For, run.Waiting.Subject)
	fmt.Println(fs.Glob(os.DirFS(run.Worktree), request.Folder()+"/*.md"))
	// Output:
	// waiting approval prd
	// [.github/memorybank/library/mark-a-book-read/prd.md] <nil>
}
