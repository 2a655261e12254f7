// Drift-scanner adds a scanner to the stock ones. It finds the environment
// variables that agents are told about and that the code no longer has.
//
// To run a scanner in the drift command and in deliver's gate, give it to
// cli.Options.Scanners.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"regexp"
	"strings"
	"testing/fstest"

	"github.com/lockflight/lockflight/drift"
)

var variable = regexp.MustCompile(`\bSHOP_[A-Z_]+\b`)

var variables = &drift.Scanner{
	Name: "variables",
	Doc:  "A rule names an environment variable that the code does not.",
	// Read through the pass: in a gate, the files are those of a git tree.
	Run: func(ctx context.Context, p *drift.Pass) error {
		for _, document := range p.Documents() {
			used, err := p.InCode(ctx, variable.FindAllString(document.Text, -1))
			if err != nil {
				return err
			}
			for i, line := range strings.Split(document.Text, "\n") {
				for _, name := range variable.FindAllString(line, -1) {
					if !used[name] {
						p.Report(drift.Finding{File: document.Path, Line: i + 1, Reference: name, Text: "Nothing reads " + name + "."})
					}
				}
			}
		}
		return nil
	},
}

var sample = fstest.MapFS{
	"AGENTS.md":     {Data: []byte("Set SHOP_DATABASE before the tests.\nSet SHOP_CACHE too.\nRates live in `src/rates.js`.\n")},
	"src/config.js": {Data: []byte("export const database = process.env.SHOP_DATABASE;\n")},
}

func main() {
	dir, err := os.MkdirTemp("", "shop-")
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(os.CopyFS(dir, sample), scan(context.Background(), dir), os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
}

func scan(ctx context.Context, dir string) error {
	report, err := drift.Scan(ctx, dir, &drift.Options{Scanners: []*drift.Scanner{variables}})
	if err != nil {
		return err
	}
	for _, f := range report.Findings {
		fmt.Printf("%s: %s [%s]\n", f.Place(), f.Text, f.Scanner)
	}
	return nil
}
