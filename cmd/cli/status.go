package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/lockflight/lockflight/cmd/cli/screen"
	"github.com/lockflight/lockflight/orchestrator"
)

func statusCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "status [RUN]", Short: "List the runs, or show what one waits for", Args: asInUse, ValidArgsFunction: a.completeRun,
		RunE: func(cmd *cobra.Command, args []string) error {
			e, err := a.records(cmd.Context())
			if err != nil {
				return err
			}
			if len(args) == 0 {
				return a.listRuns(cmd.Context(), e)
			}
			run, err := e.Status(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.print(run, func() {
				a.showRun(run)
				a.showHints(a.hintsFor(run)...)
			})
		},
	}
}

func (a *app) listRuns(ctx context.Context, e *orchestrator.Engine) error {
	if a.json {
		runs, err := e.Runs(ctx)
		if err != nil {
			return err
		}
		return a.print(runs, nil)
	}
	runs, err := e.Headlines(ctx)
	if err == nil {
		a.showRuns(runs)
	}
	return err
}

func (a *app) showRuns(runs []orchestrator.Headline) {
	out := a.out
	if len(runs) == 0 {
		fmt.Fprintln(out, "This repository has no runs.")
		a.showHints(hint{"Start one", a.command("deliver", "ITEM")})
		return
	}
	rows := make([][]string, 0, len(runs))
	for _, run := range runs {
		rows = append(rows, []string{
			out.Line(screen.Strong, run.ID), out.Line(stateTones[run.State], standing(run)), screen.Cost(run.Usage), out.Line(screen.Plain, run.Title),
		})
	}
	out.Table("", []string{"Run", "State", "Cost", "Title"}, rows)
}
