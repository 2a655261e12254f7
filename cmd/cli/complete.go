package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/lockflight/lockflight/handoff/plain"
)

// completeRun completes a first argument that is a run's id. A shell has no use
// for an error, so one only means that nothing is offered.
func (a *app) completeRun(cmd *cobra.Command, args []string, typed string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	if e, err := a.records(cmd.Context()); err == nil && len(args) == 0 {
		runs, _ := e.Headlines(cmd.Context())
		for _, run := range runs {
			if strings.HasPrefix(run.ID, typed) {
				ids = append(ids, cobra.CompletionWithDesc(run.ID, plain.Line(standing(run)+": "+run.Title)))
			}
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

// completeTask completes a run, one of its open tasks, and then a file.
func (a *app) completeTask(cmd *cobra.Command, args []string, typed string) (ids []cobra.Completion, _ cobra.ShellCompDirective) {
	switch {
	case len(args) == 0:
		return a.completeRun(cmd, args, typed)
	case len(args) > 1:
		return nil, cobra.ShellCompDirectiveDefault
	}
	if e, err := a.records(cmd.Context()); err == nil {
		tasks, _ := e.Tasks(cmd.Context(), args[0])
		for _, t := range tasks {
			if strings.HasPrefix(t.ID, typed) {
				ids = append(ids, t.ID)
			}
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}
