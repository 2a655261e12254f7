package story_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/gate/check"
	"github.com/lockflight/lockflight/internal/example"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/flows/requirements"
	"github.com/lockflight/lockflight/orchestrator/flows/story"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

func ExampleTaggedScope() {
	fmt.Println(story.TaggedScope(tracker.Item{Title: "[Backend] Trim slugs"}))
	fmt.Println(story.TaggedScope(tracker.Item{Title: "Trim slugs", Tags: []string{"frontend", "[backend]"}}))
	fmt.Printf("%q\n", story.TaggedScope(tracker.Item{Title: "Speed up the backend"}))
	// Output:
	// backend
	// full-stack
	// ""
}

// Dev's part of a story starts with its requirements, and this one's are
// unclear. A script stands in for the model, and git grep for the project's tests.
func ExampleStart() {
	script := agenttest.Script{"requirements": {{agenttest.Submit(requirements.Analysis{
		Summary: "Add coffee to the menu.",
		Gaps:    []requirements.Gap{{Kind: requirements.UndefinedScope, Text: "Say which branches serve it."}},
	})}}}
	dir, state, remove := example.Repo(map[string]string{"menu.txt": "tea 2\n", "7.md": "# Serve coffee\n\nPeople ask for it.\n"})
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

	run, err := story.Start(ctx, engine, story.Request{Item: item, Part: story.Dev}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(run.ID, run.State, run.Waiting.For, run.Waiting.Subject) // engine.Reply goes on from here
	// Output:
	// story-7 waiting approval clarity
}
