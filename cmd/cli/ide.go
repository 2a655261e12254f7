package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lockflight/lockflight/agent/ide"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/orchestrator"
)

func nextCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "next RUN [TASK]", Short: "Show the open tasks of a run on --model ide", Args: asInUse, ValidArgsFunction: a.completeTask,
		RunE: func(cmd *cobra.Command, args []string) error {
			e, err := a.records(cmd.Context())
			if err != nil {
				return err
			}
			run, err := e.Status(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			tasks, err := e.Tasks(cmd.Context(), run.ID)
			if err != nil {
				return err
			}
			if len(args) > 1 {
				if tasks = slices.DeleteFunc(tasks, func(t ide.Task) bool { return t.ID != args[1] }); len(tasks) == 0 {
					return orchestrator.Refusef("%s has no open task %q; `%s` lists them", run.ID, args[1], a.command("next", run.ID))
				}
			}
			return a.print(tasks, func() { a.showTasks(run, tasks) })
		},
	}
}

func (a *app) showTasks(run orchestrator.Run, tasks []ide.Task) {
	switch len(tasks) {
	case 0:
		fmt.Fprintf(a.out, "%s has no open task. It is %s.\n", run.ID, plain.Line(standing(run.Headline())))
		a.showHints(hint{"See more", a.command("status", run.ID)})
	case 1:
		fmt.Fprint(a.out, plain.Printable(a.taskSheet(run, tasks[0])))
	default:
		fmt.Fprintf(a.out, "%s has %d open tasks. Do them in any order, each with fresh eyes.\n", run.ID, len(tasks))
		var hints []hint
		for _, t := range tasks {
			hints = append(hints, hint{t.Agent, a.command("next", run.ID, t.ID)})
		}
		a.showHints(hints...)
	}
}

// taskSheet returns all that it takes to do a task, as Markdown.
func (a *app) taskSheet(run orchestrator.Run, t ide.Task) string {
	sheet := fmt.Sprintf("# Task %s of %s\n\n", t.ID, run.ID)
	if t.Directory != "" {
		sheet += "Its directory is:\n\n" + plain.Fence("", t.Directory) + "\n"
	}
	if t.Fault != "" {
		sheet += "The last handoff was refused:\n\n" + plain.Fence("", t.Fault) + "\n"
	}
	return sheet + t.Brief + "\nThe schema is:\n\n" + plain.Fence("json", string(t.Schema)) +
		"\nGive the JSON to this command on standard input, or replace the - with a file outside the task's directory:\n\n" +
		plain.Fence("", a.command("submit", run.ID, t.ID, "-"))
}

func submitCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use: "submit RUN TASK FILE", Short: "Hand in a task's handoff, and go on", ValidArgsFunction: a.completeTask,
		Long: "Hand in a task's handoff, and go on.\n\nFILE holds JSON that fits the task's schema. With - as FILE, it is read from standard input.",
	}
	return a.driving(cmd, func(ctx context.Context, e *orchestrator.Engine, args []string, s *orchestrator.Settings) (orchestrator.Run, error) {
		text, err := a.readInput(ctx, args[2], handoff.MaxBytes)
		if err != nil {
			return orchestrator.Run{}, err
		}
		return e.Submit(ctx, args[0], args[1], text, s)
	})
}
