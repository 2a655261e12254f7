// Package agent defines agents and the one way to run them.
//
// An [Agent] turns one handoff into another. [Func] makes one from a Go function,
// and [New] makes one from a [Definition] that a model carries out on a [Backend].
// [Call] runs either kind: it validates both handoffs, records the result in the
// journal, and holds the agent to its write policy.
//
//	summarise := agent.New[Ticket, Summary](definition, nil)
//	ctx = agent.WithBackend(ctx, backend)
//	summary, err := agent.Call(ctx, summarise, agent.Task[Ticket]{Input: ticket})
//
// Agents hold no state of a run, so one value serves many runs at once.
//
// # Composing
//
// A flow is a [Func] that calls other agents, each with a task made by [For].
// Package gate puts an agent under checks and reviews, which gives an agent again.
// Package orchestrator runs any agent durably, and supplies its backend, budget
// and workspace. None of that is needed to call one.
//
// # Files
//
// An agent is read-only unless [Definition.Writes] or [Writing] gives it a policy.
// It works on the files of [Task.Workspace], and whatever else it changes there is
// undone. See package workspace.
//
// # Backends
//
// The same definition runs on any of these packages:
//
//   - llm is the built-in loop, with the tools of package tool. Its package provider
//     opens it on a vendor's model.
//   - codingcli runs Claude Code, Codex or Copilot CLI.
//   - ide waits for an editor's agent.
//   - agenttest plays a script, for tests that need no key.
//
// A backend of your own answers a [Request], and pays through [Spend]. One that
// wraps another can add to each request, as package rules adds a repository's
// instructions.
//
// # Cost
//
// [WithBudget] bounds all the calls in a context by money, tokens, turns and time,
// and its [Meter] says what they took. [Prices] adds to the built-in table.
package agent
