package workspace_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/internal/example"
)

func ExampleAllow() {
	policy := workspace.Allow("**/*.md")
	for _, path := range []string{"docs/cart.md", "cart.go", "AGENTS.md"} {
		fmt.Println(path, policy.Check(workspace.Change{Path: path, Op: workspace.Modified}))
	}
	// Output:
	// docs/cart.md <nil>
	// cart.go only files that match **/*.md may be changed
	// AGENTS.md it steers lockflight, CI or agents, and may be changed only if the approved plan names it
}

// A step writes two files, and its policy allows one of them.
func ExampleApply() {
	dir, state, remove := example.Repo(map[string]string{"cart.go": "package cart\n"})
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

	applied, err := workspace.Apply(ctx, ws, "document", workspace.Allow("*.md"), func(context.Context) (string, error) {
		return "Wrote the page.", errors.Join(
			os.WriteFile(filepath.Join(ws.Dir(), "cart.md"), []byte("# Carts\n"), 0o644),
			os.WriteFile(filepath.Join(ws.Dir(), "cart.go"), nil, 0o644))
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(repo.Changes(ctx, ws.BaseTree(), applied.Tree))
	fmt.Println("undone:", applied.Undone[0].Path)
	// Output:
	// [{cart.md added}] <nil>
	// undone: cart.go
}
