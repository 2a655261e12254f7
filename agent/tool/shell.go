package tool

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/handoff/plain"
)

type shellArgs struct {
	Command string `json:"command"`
}

// describeShell asks the sandbox, because a container on Windows runs sh.
func describeShell(env Env) string {
	name := "sh"
	if runtime.GOOS == "windows" {
		name = "PowerShell"
	}
	if env.Workspace != nil {
		if box, err := env.Workspace.Sandbox(); err == nil {
			name = box.Shell()
		}
	}
	return "Run a command in " + name + " at the repository's root, with no input or internet. Its children end with it."
}

func shell(ctx context.Context, env Env, args shellArgs) (string, error) {
	switch {
	case strings.TrimSpace(args.Command) == "":
		return "", errors.New("command is empty")
	case strings.Contains(args.Command, plain.Masked):
		return "", errMasked
	}
	result, err := env.Workspace.Run(ctx, workspace.Command{Line: args.Command})
	if err != nil {
		return "", err
	}
	end := fmt.Sprintf("[exit code %d]", result.Exit)
	if result.TimedOut {
		end = fmt.Sprintf("[stopped after %v]", workspace.DefaultTimeout)
	}
	// A stack trace names the worktree in every frame, and its path is long.
	slash := string(filepath.Separator)
	output := strings.NewReplacer("file://"+env.Workspace.Dir()+slash, "."+slash, env.Workspace.Dir()+slash, "."+slash).Replace(result.Output)
	return strings.TrimLeft(strings.TrimRight(output, "\n")+"\n"+end, "\n"), nil
}
