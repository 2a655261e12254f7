package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/cmd/cli/config"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// A Command starts a flow. Make one with [ItemCommand].
type Command struct {
	flow    orchestrator.Flow
	summary string
	start   startFunc
}

type startFunc func(context.Context, *orchestrator.Engine, tracker.Item, *orchestrator.Settings) (orchestrator.Run, error)

// ItemCommand returns the command "NAME ITEM", which is named after the flow and
// starts it on what input makes of the work item. For a flow that takes the item
// itself, input is tracker.Item.WorkItem. The summary is the command's line in
// the help. It has the flags, the output and the exit codes of deliver.
func ItemCommand[In, Out handoff.Handoff](flow agent.Agent[In, Out], summary string, input func(tracker.Item) In) Command {
	return Command{orchestrator.FlowOf(flow), summary,
		func(ctx context.Context, e *orchestrator.Engine, item tracker.Item, s *orchestrator.Settings) (orchestrator.Run, error) {
			return orchestrator.Drive(ctx, e, flow, input(item), s)
		}}
}

const unconfined = "There is no sandbox: commands can reach all that you can."

func (c Command) cobra(a *app) *cobra.Command {
	return a.itemCommand(c.flow.Name(), c.summary, c.start)
}

func (a *app) itemCommand(name, summary string, start startFunc) *cobra.Command {
	cmd := &cobra.Command{Use: name + " ITEM", Short: summary, GroupID: startHeading}
	return a.driving(cmd, func(ctx context.Context, e *orchestrator.Engine, args []string, s *orchestrator.Settings) (run orchestrator.Run, err error) {
		at, err := a.checkout(ctx)
		if err != nil {
			return run, err
		}
		item, err := e.Item(ctx, at.itemRef(args[0]))
		if err != nil {
			return run, err
		}
		if err := a.announce(ctx); err != nil {
			return run, err
		}
		return start(ctx, e, item, s)
	})
}

// announce has the run that is about to start introduced.
func (a *app) announce(ctx context.Context) error {
	_, cfg, err := a.configured(ctx)
	if err != nil {
		return err
	}
	var warning string
	if user, err := config.LoadUser(); err == nil && user.Sandbox == config.None {
		warning = unconfined
	}
	a.introduce(func(m orchestrator.Models) string { return a.describeModels(cfg, m) }, warning)
	return nil
}
