package flows

import (
	"context"
	"fmt"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator"
)

const previewGate = "preview"

// address matches a URL that can stand in Markdown as it is.
var address = lazy.MustCompile(`https?://[\w\-.~:/?#!$&+,;=%]*[\w/]`)

// Preview returns the gate that deploys what [Propose] published with the
// engine's [orchestrator.Preview], if it has one. The deployment is taken down
// by [orchestrator.Unwind], or when the run ends.
func Preview[In, Out handoff.Handoff]() gate.Gate[In, Out] {
	return afterPublish(previewGate, func(ctx context.Context, w gate.Work[In, Out], p Published) (gate.Verdict, error) {
		run, err := orchestrator.Current(ctx)
		if err != nil || len(run.Preview.Up) == 0 || !p.Pull.Hosted() {
			return gate.Decide(""), err
		}
		env := []string{"LOCKFLIGHT_RUN=" + run.ID, "LOCKFLIGHT_BRANCH=" + p.Head.Branch, "LOCKFLIGHT_COMMIT=" + p.Head.Commit, "LOCKFLIGHT_PULL=" + p.Pull.ID}
		deploy := orchestrator.Outward{Action: orchestrator.Deploy, What: fmt.Sprintf("deploy a preview of %.12s", p.Head.Commit)}
		return untilSettled(ctx, w, p, func() (gate.Verdict, string, error) {
			if v, over, err := overtaken(ctx, run, p); over {
				return v, "", err
			}
			result, err := orchestrator.Write(ctx, deploy, func(ctx context.Context, _ string) (workspace.Result, error) {
				// A command that fails or is killed may have made half of it.
				if err := orchestrator.Defer(ctx, orchestrator.Undo{What: "The preview", Commands: run.Preview.Down, Env: env, Tree: w.Tree}); err != nil {
					return workspace.Result{}, err
				}
				return run.Preview.Up.RunOn(ctx, w.Workspace, w.Tree, env)
			})
			if result.Exit != 0 {
				return gate.Verdict{}, fmt.Sprintf("The preview could not be deployed (exit %d).\n\n%s", result.Exit, plain.Fence("", excerpt(result.Output))), err
			}
			if found := address.FindAllString(result.Output, -1); found != nil {
				return gate.Decide("**Preview:** " + found[len(found)-1]), "", err
			}
			return gate.Decide("**Preview:** deployed, though its command printed no address."), "", err
		})
	})
}
