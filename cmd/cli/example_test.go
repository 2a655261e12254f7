package cli_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/cmd/cli"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

func ExampleMain() {
	code := cli.Main(&cli.Options{Args: []string{"--version"}, Version: "1.2.3"})
	fmt.Println("exit", code)
	// Output:
	// lockflight 1.2.3
	// exit 0
}

// A flow of one's own becomes a command.
func ExampleItemCommand() {
	triage := agent.Func("triage", func(_ context.Context, t agent.Task[tracker.Item]) (handoff.Text, error) {
		return handoff.Text{Text: t.Input.Title + " is ready."}, nil
	})
	var help strings.Builder
	cli.Main(&cli.Options{
		Args: []string{"--help"}, Stdout: &help,
		Commands: []cli.Command{cli.ItemCommand(triage, "Say whether an item is ready", tracker.Item.WorkItem)},
	})
	for line := range strings.Lines(help.String()) {
		if strings.Contains(line, "triage") {
			fmt.Println(plain.Line(line))
		}
	}
	// Output: triage Say whether an item is ready
}
