package cli

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/cmd/cli/screen"
	"github.com/lockflight/lockflight/gate/check"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/orchestrator"
)

var stateTones = map[orchestrator.State]screen.Tone{
	orchestrator.Delivered: screen.Good, orchestrator.Done: screen.Good, orchestrator.Waiting: screen.Warning,
	orchestrator.Failed: screen.Bad, orchestrator.Rejected: screen.Bad, orchestrator.Cancelled: screen.Faint,
}

func titleOf(run orchestrator.Run) string { return strings.TrimSuffix(run.ID+": "+run.Title, ": ") }

// standing says where a run stands, as in "waiting for approval (plan)".
func standing(run orchestrator.Headline) string {
	switch {
	case run.State == orchestrator.Failed && run.Reason == errStopped.Error():
		return "stopped"
	case run.State != orchestrator.Waiting:
		return string(run.State)
	case run.Subject == string(run.For):
		return "waiting for " + run.Subject
	case run.For == journal.ForEscalation:
		return "waiting for help (" + run.Subject + ")"
	default:
		return fmt.Sprintf("waiting for %s (%s)", run.For, run.Subject)
	}
}

// showRun writes a run's state, what it has made and what it asks.
func (a *app) showRun(run orchestrator.Run) {
	out := a.out
	out.Say("", out.Line(screen.Strong, run.ID)+" is "+out.Line(stateTones[run.State], standing(run.Headline()))+out.Paint(screen.Plain, strings.TrimSuffix(": "+plain.Line(run.Title), ": ")))
	fmt.Fprintln(out)
	switch {
	case run.State == orchestrator.Waiting:
		out.Markdown("  ", run.Waiting.Text)
		fmt.Fprintln(out)
	case run.Reason != "" && run.Reason != errStopped.Error():
		out.Say("  ", out.Paint(screen.Plain, run.Reason))
		fmt.Fprintln(out)
	}
	if run.Summary != "" && run.State != orchestrator.Waiting {
		out.Markdown("  ", run.Summary)
		fmt.Fprintln(out)
	}
	if len(run.Findings) > 0 && run.State != orchestrator.Waiting {
		out.Findings("  ", run.Findings)
		fmt.Fprintln(out)
	}
	if len(run.Evidence) > 0 {
		a.showEvidence(run.Evidence)
		fmt.Fprintln(out)
	}
	field := func(name, value string) {
		if value != "" {
			fmt.Fprintf(out, "  %s  %s\n", screen.Pad(out.Paint(screen.Faint, name), len("Pull request")), out.Paint(screen.Plain, strings.ReplaceAll(value, "\n", " ")))
		}
	}
	field("Branch", run.Branch)
	field("Pull request", run.PullRequest)
	for _, item := range run.Items {
		field("Item", item)
	}
	if run.State == orchestrator.Waiting && run.Waiting.For == journal.ForEscalation {
		field("Files", run.Worktree)
	}
	for _, write := range run.Skipped {
		field("Left out", write)
	}
	out.Say("  "+screen.Pad(out.Paint(screen.Faint, "Cost"), len("Pull request  ")), spending(run.Usage))
}

func (a *app) showEvidence(evidence []check.Evidence) {
	out := a.out
	tones := map[string]screen.Tone{"pass": screen.Good, "fail": screen.Bad}
	var rows [][]string
	for _, e := range evidence {
		test := out.Line(screen.Plain, cmp.Or(e.Test, "none"))
		if e.Coarse {
			test += out.Paint(screen.Warning, " (exit code only)")
		}
		if e.Weak {
			test += out.Paint(screen.Warning, " (weak)")
		}
		rows = append(rows, []string{
			out.Line(screen.Plain, e.Criterion), test,
			out.Line(cmp.Or(tones[e.Before], screen.Warning), e.Before), out.Line(cmp.Or(tones[e.After], screen.Warning), e.After),
		})
	}
	out.Table("  ", []string{"Criterion", "Test", "Before", "After"}, rows)
}

func spending(u agent.Usage) string {
	if u.Calls == 0 {
		return "no model calls"
	}
	cost := "price unknown"
	if u.USD != nil {
		cost = screen.Dollars(*u.USD)
	}
	return fmt.Sprintf("%s; %d calls, %s in (%s cached), %s out", cost, u.Calls, screen.Tokens(u.Input), screen.Tokens(u.Cached), screen.Tokens(u.Output))
}

// hintsFor returns the commands that move a run on, or show more of it.
func (a *app) hintsFor(run orchestrator.Run) []hint {
	id, q := run.ID, run.Waiting
	var hints []hint
	add := func(purpose string, args ...string) { hints = append(hints, hint{purpose, a.command(args...)}) }
	switch {
	case run.State == orchestrator.Delivered:
		hints = append(hints, hint{"See the change", a.commandLine("git", "log", "-p", run.Base.Branch+".."+run.Branch)})
		add("Read the log", "log", id)
		add("Ask for a fix", "reply", id, "what to change")
		if q.For == journal.ForApproval {
			add("Mark it ready", "approve", id, "--digest", q.Digest)
		}
	case run.State == orchestrator.Failed:
		add("Go on", "resume", id)
	case run.State != orchestrator.Waiting:
		add("Read the log", "log", id)
	case q.For == journal.ForAgent:
		add("Get the task", "next", id)
	case q.For == journal.ForBudget:
		add("Go on", append([]string{"resume", id}, higherLimit(run)...)...)
	case q.Step == "":
		add("Look again", "resume", id)
	default:
		yes := yesTo(q)
		add(strings.ToUpper(yes[:1])+yes[1:], "approve", id, "--digest", q.Digest)
		add("Reply", "reply", id, "your words")
		if q.Waivable {
			add("Waive", "approve", id, "--digest", q.Digest, "--waive")
		}
		if q.For == journal.ForEscalation && q.Tree != "" {
			add("After an edit", "resume", id)
		}
		add("Give up", "cancel", id)
	}
	if len(run.Skipped) > 0 && run.State != orchestrator.Cancelled {
		add("Make the writes", "resume", id, "--dry-run=false")
	}
	return hints
}

// higherLimit returns the flag that a wait for the budget names, with twice the room.
func higherLimit(run orchestrator.Run) []string {
	limits, used := run.Settings.Budget, run.Usage
	for flag, value := range map[string]any{
		"--max-usd":    math.Ceil(2 * max(*cmp.Or(used.USD, new(agent.DefaultUSD)), limits.USD)),
		"--max-tokens": 2 * max(used.Tokens(), limits.Tokens),
		"--max-turns":  2 * max(used.Calls, limits.Turns),
		"--max-time":   2 * cmp.Or(limits.Time, agent.DefaultTime),
	} {
		if strings.Contains(run.Waiting.Text, flag) {
			return []string{flag, fmt.Sprint(value)}
		}
	}
	return nil
}
