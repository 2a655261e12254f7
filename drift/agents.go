package drift

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/lockflight/lockflight/contextmgr/agentfile"
)

// agentScanner compares .claude/agents with .github/agents. A repository that
// has only one of them, and has never synced, uses only that editor.
var agentScanner = &Scanner{
	Name: "agents",
	Doc:  "An agent's definition differs between .claude/agents and .github/agents.",
	Run: func(_ context.Context, p *Pass) error {
		set := agentfile.Load(p.files())
		synced := p.Has(agentfile.StateFile)
		if !synced && !slices.ContainsFunc(set.Agents, func(a agentfile.Agent) bool { return a.Side != set.Agents[0].Side }) {
			return nil
		}
		plan := set.Plan()
		for _, w := range plan.Writes {
			p.Report(Finding{File: cmp.Or(w.From, w.Path), Reference: w.Agent, Warning: true,
				Text: fmt.Sprintf("%s does not match this agent; `lockflight agents sync` writes it.", w.Path)})
		}
		for _, c := range plan.Conflicts {
			p.Report(Finding{File: c.Path, Reference: c.Agent, Warning: true, Text: fmt.Sprintf("The agent %s cannot be synced: %s.", c.Agent, c.Text)})
		}
		return nil
	},
}
