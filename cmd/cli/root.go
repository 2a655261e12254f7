package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lockflight/lockflight/orchestrator"
)

// The order of the help is that of the table. Cobra has this switch only as a global.
func init() { cobra.EnableCommandSorting = false }

// execute parses the arguments and runs their command.
func (a *app) execute(ctx context.Context) error {
	root, err := a.root()
	if err != nil {
		return err
	}
	// Help and completion scripts are text, which --json must wrap.
	var text strings.Builder
	if root.SetOut(a.out); a.json {
		root.SetOut(&text)
	}
	root.SetErr(a.errOut)
	root.SetArgs(a.opts.Args)
	root.InitDefaultCompletionCmd(a.opts.Args...)
	if completion, _, err := root.Find([]string{"completion"}); err == nil && completion != root {
		completion.RunE = showHelp // cobra checks the arguments only of a command that runs
	}
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = func(_ *cobra.Command, args []string) error {
			if topic, _, _ := root.Find(args); topic == root {
				return noSuchCommand(root, args)
			}
			return nil
		}
	}
	parsed := false
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }

	cmd, err := root.ExecuteContextC(ctx)
	if _, worded := errors.AsType[*orchestrator.Refusal](err); err != nil && !parsed && !worded {
		return orchestrator.Refusef("%w; see `%s --help`", err, cmd.CommandPath())
	}
	if err == nil && text.Len() > 0 {
		err = a.print(map[string]string{"text": text.String()}, nil)
	}
	return cmp.Or(err, a.close())
}

func (a *app) root() (*cobra.Command, error) {
	var version bool
	root := &cobra.Command{
		Use:           "lockflight",
		Long:          "lockflight takes a work item to a reviewed pull request.\nTo see it work, with no key, run `lockflight demo`.",
		SilenceErrors: true, SilenceUsage: true, SuggestionsMinimumDistance: 2,
		Args: noSuchCommand,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !version {
				return showHelp(cmd, args)
			}
			return a.printVersion()
		},
	}
	root.Flags().BoolVar(&version, "version", false, "print the version")
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", "", "work as if started in `DIR`")
	root.PersistentFlags().Bool("json", false, "print one JSON value on standard output") // read by wantsJSON
	for _, group := range commands {
		root.AddGroup(&cobra.Group{ID: group.heading, Title: group.heading + ":"})
		for _, build := range group.members {
			cmd := build(a)
			cmd.GroupID = group.heading
			root.AddCommand(cmd)
		}
	}
	for _, own := range a.opts.Commands {
		if own.start == nil {
			return nil, orchestrator.Refusef("one of the program's commands is empty; make it with cli.ItemCommand")
		}
		if taken, _, _ := root.Find([]string{own.flow.Name()}); taken != root {
			return nil, orchestrator.Refusef("there is already a command named %s; give the flow another name", taken.Name())
		}
		root.AddCommand(own.cobra(a))
	}
	return root, root.MarkPersistentFlagDirname("directory")
}

func showHelp(cmd *cobra.Command, _ []string) error { return cmd.Help() }

func noSuchCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		return orchestrator.Refusef("there is no command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return fmt.Errorf("there is no command %q", args[0])
}

// asInUse requires the arguments that the command's Use line names. Those in
// brackets are optional.
func asInUse(cmd *cobra.Command, args []string) error {
	names := strings.Fields(cmd.Use)[1:]
	if len(args) > len(names) {
		return orchestrator.Refusef("%q is one argument too many; use `%s %s`, with quotes around text that has spaces", args[len(names)], cmd.Parent().CommandPath(), cmd.Use)
	}
	for i, name := range names {
		if i < len(args) && args[i] == "" || i >= len(args) && !strings.HasPrefix(name, "[") {
			return orchestrator.Refusef("%s is missing; use `%s %s`", strings.Trim(name, "[]"), cmd.Parent().CommandPath(), cmd.Use)
		}
	}
	return nil
}

// wantsJSON looks for --json itself, so that a usage error is JSON too.
func wantsJSON(args []string) (on bool) {
	for _, arg := range args {
		if arg == "--" || strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
			break
		}
		if value, ok := strings.CutPrefix(arg, "--json="); ok {
			on, _ = strconv.ParseBool(value) // cobra reports a bad one
		}
		on = on || arg == "--json"
	}
	return on
}
