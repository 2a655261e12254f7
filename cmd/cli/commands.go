package cli

import "github.com/spf13/cobra"

// commands lists every command, in the order and under the headings of the help.
var commands = []struct {
	heading string
	members []func(*app) *cobra.Command
}{
	{"Set up", []func(*app) *cobra.Command{
		demoCommand,
		initCommand,
		doctorCommand,
		versionCommand,
	}},
	{startHeading, []func(*app) *cobra.Command{
		deliverCommand,
		storyCommand,
		featureCommand,
		requirementsCommand,
		phaseCommand,
		reviewCommand,
		prCommand,
		branchCommand,
	}},
	{"Move a run on", []func(*app) *cobra.Command{
		approveCommand,
		replyCommand,
		resumeCommand,
		nextCommand,
		submitCommand,
	}},
	{"Look at runs", []func(*app) *cobra.Command{
		statusCommand,
		logCommand,
		replayCommand,
	}},
	{"Keep agents' context true", []func(*app) *cobra.Command{
		contextCommand,
		driftCommand,
		agentsCommand,
	}},
	{"Serve", []func(*app) *cobra.Command{
		watchCommand,
		serveCommand,
		workerCommand,
		mcpCommand,
	}},
	{"Tidy up", []func(*app) *cobra.Command{
		cancelCommand,
		cleanCommand,
	}},
}

// startHeading is where a program's own commands go too.
const startHeading = "Start a run"
