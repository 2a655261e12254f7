// Custom-gate is the whole lockflight command, with one more gate in deliver.
package main

import (
	"bytes"
	"context"
	"fmt"
	"os"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/cmd/cli"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/orchestrator/flows"
)

const maxLines = 400

// shortFiles sends the work back to the coder while a changed file is too long.
// It reads the recorded tree, so its verdict is about exactly what gets committed.
func shortFiles(ctx context.Context, w gate.Work[flows.Job, flows.Built]) (gate.Verdict, error) {
	repo := w.Workspace.Repo()
	changes, err := repo.Changes(ctx, w.Workspace.BaseTree(), w.Tree)
	if err != nil {
		return gate.Verdict{}, err
	}
	var findings handoff.Findings
	for _, change := range changes {
		if change.Op == workspace.Deleted {
			continue
		}
		content, err := repo.ReadFile(ctx, w.Tree, change.Path)
		if err != nil {
			return gate.Verdict{}, err
		}
		if lines := bytes.Count(content, []byte("\n")); lines > maxLines {
			findings = append(findings, handoff.Blockf("It has %d lines. Split it.", lines).At(change.Path, maxLines+1))
		}
	}
	return gate.Decide(fmt.Sprintf("%d of %d changed files are too long.", len(findings), len(changes)), findings...), nil
}

func main() {
	os.Exit(cli.Main(&cli.Options{Deliver: &flows.DeliverOptions{
		CodeGates: []gate.Gate[flows.Job, flows.Built]{gate.Func("short-files", shortFiles)},
	}}))
}
