// Custom-agent defines an agent in code: a brief, a tool, a typed result and a
// rule that the result must meet.
package main

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/agent/tool"
	"github.com/lockflight/lockflight/handoff"
)

// Triage is what the agent hands in. The model is given its schema.
type Triage struct {
	Severity string `json:"severity" jsonschema:"enum=low,enum=high"`
	Team     string `json:"team" jsonschema_description:"The team that owns the faulty part."`
}

// Kind makes Triage a handoff.
func (Triage) Kind() string { return "triage" }

var owners = map[string]string{"checkout": "payments", "search": "discovery"}

type ownerArgs struct {
	Part string `json:"part" jsonschema:"enum=checkout,enum=search"`
}

var owner = tool.New("owner", "Returns the team that owns a part of the shop.",
	func(_ context.Context, _ tool.Env, args ownerArgs) (string, error) {
		fmt.Println("tool: who owns", args.Part)
		return owners[args.Part], nil
	})

var triager = agent.New(
	agent.Definition{Name: "triager", Tier: agent.Light, Brief: "Rate the bug report, and look up which team should have it."},
	&agent.Options[handoff.Text, Triage]{
		Tools: []tool.Tool{owner},
		// The error goes back to the model, which mends its result.
		Check: func(report handoff.Text, t Triage) error {
			if strings.Contains(report.Text, "charged") && t.Severity != "high" {
				fmt.Println("refused:", t.Severity)
				return fmt.Errorf("severity: a fault about money is high, not %s", t.Severity)
			}
			return nil
		},
	})

func main() {
	// For a real model, use provider.Open("anthropic:claude-sonnet-4-5").
	backend := agenttest.Backend(agenttest.Script{"triager": {
		{agenttest.Call("owner", ownerArgs{Part: "checkout"}), agenttest.Submit(Triage{Severity: "low", Team: "payments"})},
		{agenttest.Submit(Triage{Severity: "high", Team: "payments"})},
	}})

	ctx := agent.WithBackend(context.Background(), backend)
	report := handoff.Text{Text: "I pressed Pay once and was charged twice."}
	triage, err := agent.Call(ctx, triager, agent.Task[handoff.Text]{Input: report})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("triage: %s, for %s\n", triage.Severity, triage.Team)
}
