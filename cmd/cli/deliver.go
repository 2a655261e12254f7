package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/flows"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

func deliverCommand(a *app) *cobra.Command {
	var quick, auto bool
	cmd := a.itemCommand("deliver", "Take a work item to a draft pull request",
		func(ctx context.Context, e *orchestrator.Engine, item tracker.Item, s *orchestrator.Settings) (orchestrator.Run, error) {
			_, cfg, err := a.configured(ctx)
			if err != nil {
				return orchestrator.Run{}, err
			}
			return orchestrator.Drive(ctx, e, flows.Deliver(a.deliverOptions(cfg)), flows.Request{Item: item, Quick: quick, Auto: auto}, s)
		})
	cmd.Long = `Take a work item to a draft pull request: a plan that you approve, tests that
are seen to fail, code that makes them pass, and a review.

ITEM is the path of a Markdown file, or an id or a URL on your tracker. If it
has an unfinished run, that goes on.`
	cmd.Flags().BoolVar(&quick, "quick", false, "skip the plan's panel and use one reviewer, for a small change")
	cmd.Flags().BoolVar(&auto, "auto", false, "go on unasked with a plan that its panel passed")
	return cmd
}
