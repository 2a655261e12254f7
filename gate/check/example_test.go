package check_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"testing/fstest"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/gate/check"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/internal/example"
)

func ExampleDetect() {
	config, stacks := check.Detect(fstest.MapFS{
		"api/go.mod":       {Data: []byte("module example.com/api\n")},
		"web/package.json": {Data: []byte(`{"scripts": {"test": "vitest"}}`)},
	}, "sh")
	fmt.Println(stacks)
	fmt.Println(config.Test[0])
	// Output:
	// [Go in api Vitest in web]
	// go test -json -count=1 ./... (in api)
}

// An agent adds a test and claims that it passes. The engine sees it fail, and
// sends the work back. This project's test command is git grep, which gives only
// an exit code.
func ExampleGreen() {
	dir, state, remove := example.Repo(map[string]string{"menu.go": "package menu\nconst Tea = 2\n", "menu.want": "Tea\n"})
	defer remove()
	ctx := check.With(journal.New().Context(context.Background()), check.Config{
		Test:      check.Commands{{Run: "git grep --no-index --all-match -f menu.want -- '*.go'"}},
		TestFiles: []string{"*.want"},
	})
	repo, err := workspace.Find(ctx, dir)
	if err != nil {
		log.Fatal(err)
	}
	ws, err := workspace.Open(ctx, repo, workspace.Options{Dir: state, Sandbox: sandbox.None()}) // leave it out to confine the tests
	if err != nil {
		log.Fatal(err)
	}
	defer ws.Close(ctx) //nolint:errcheck // the files are thrown away

	type text = handoff.Text
	coder := agent.Func("coder", func(_ context.Context, t agent.Task[text]) (text, error) {
		file, content := "menu.want", "Tea\nCoffee\n"
		if len(t.Feedback) > 0 {
			fmt.Println("sent back by", t.Feedback[0].From)
			file, content = "menu.go", "package menu\nconst Tea, Coffee = 2, 3\n"
		}
		return text{Text: "All tests pass."}, os.WriteFile(filepath.Join(ws.Dir(), file), []byte(content), 0o644)
	})
	green := check.Green(func(text, text) check.Proof {
		return check.Proof{
			Criteria: []check.Criterion{{ID: "AC-001", Proof: check.ByTest}},
			Tests:    []check.Test{{Criterion: "AC-001", File: "menu.want", Name: "Coffee"}},
			Named:    []string{"menu.want"},
		}
	})
	show := gate.Func("show", func(_ context.Context, w gate.Work[text, text]) (gate.Verdict, error) {
		report, err := check.ReportOf(w.Passed)
		for _, e := range report.Evidence {
			fmt.Println(e.Criterion, "before:", e.Before, "after:", e.After)
		}
		return gate.Decide("Shown."), err
	})
	build := gate.Refine("build", agent.Writing(coder, func(text) workspace.Policy { return workspace.Allow("menu.*") }), 3, green, show)
	_, err = agent.Call(ctx, build, agent.Task[text]{Workspace: ws})
	fmt.Println(err)
	// Output:
	// sent back by green
	// AC-001 before: fail after: pass
	// <nil>
}
