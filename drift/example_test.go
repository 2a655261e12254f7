package drift_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
	"testing/fstest"

	"github.com/lockflight/lockflight/drift"
	"github.com/lockflight/lockflight/internal/example"
)

func Example() {
	dir, err := os.MkdirTemp("", "drift")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is temporary
	if err := os.CopyFS(dir, fstest.MapFS{
		"AGENTS.md":   {Data: []byte("Rates live in `lib/rates.go`.\nTODO: say why.\n")},
		"lib/cart.go": {},
	}); err != nil {
		log.Fatal(err)
	}

	unfinished := &drift.Scanner{
		Name: "unfinished",
		Doc:  "A rule is not written yet.",
		Run: func(_ context.Context, p *drift.Pass) error {
			for _, d := range p.Documents() {
				for i, line := range strings.Split(d.Text, "\n") {
					if strings.HasPrefix(line, "TODO") {
						p.Report(drift.Finding{File: d.Path, Line: i + 1, Reference: "TODO", Text: "This rule is unfinished."})
					}
				}
			}
			return nil
		},
	}
	report, err := drift.Scan(context.Background(), dir, &drift.Options{Scanners: []*drift.Scanner{unfinished}})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Findings {
		fmt.Println(f.Place(), f.Text)
	}
	// Output:
	// AGENTS.md:1 There is no lib/rates.go.
	// AGENTS.md:2 This rule is unfinished.
}

// Git's history shows where a file went, so the rule that names it can be mended.
func ExampleReport_Fix() {
	dir, _, remove := example.Repo(map[string]string{"AGENTS.md": "Rates live in `lib/rates.go`.\n", "lib/rates.go": "package lib\n"})
	defer remove()
	if err := exec.Command("git", "-C", dir, "mv", "lib/rates.go", "lib/prices.go").Run(); err != nil {
		log.Fatal(err)
	}

	report, err := drift.Scan(context.Background(), dir, nil)
	if err != nil {
		log.Fatal(err)
	}
	fixed, err := report.Fix()
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range fixed {
		fmt.Println(f.Place(), f.Reference, "is now", f.Replacement)
	}
	// Output: AGENTS.md:1 lib/rates.go is now lib/prices.go
}
