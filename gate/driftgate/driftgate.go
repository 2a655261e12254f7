// Package driftgate sends back a change that leaves a rule of the repository
// stale, or adds a deprecated pattern. Drift that the base had is not its concern.
//
// An agent may not change instructions. So that it can answer the gate, [Mendable]
// opens to it the very lines that the gate found, and no others:
//
//	policy.Lines, err = driftgate.Mendable(ctx, task.Workspace, task.Feedback)
//
// [New] is the gate, which the ready flows have already. Package drift scans for it.
package driftgate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/drift"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/plain"
)

// Name is the gate's name.
const Name = "drift"

// maxListed bounds the findings of one verdict.
const maxListed = 100

type settingsKey struct{}

// With returns a context in which the gate takes its scanners and files from
// opts. It chooses for itself what to compare. An engine does this for each run,
// with its own options, so only a caller with no engine needs it.
func With(ctx context.Context, opts drift.Options) context.Context {
	return context.WithValue(ctx, settingsKey{}, opts)
}

// New returns the gate. The registry, the baseline and the ignore comments are
// the base's, so only a person can set a finding aside, by waiving it.
func New[In, Out handoff.Handoff]() gate.Gate[In, Out] {
	return gate.Func(Name, func(ctx context.Context, w gate.Work[In, Out]) (gate.Verdict, error) {
		if w.Workspace == nil {
			return gate.Verdict{}, errors.New("the drift gate needs a workspace")
		}
		opts, _ := ctx.Value(settingsKey{}).(drift.Options)
		opts.Tree, opts.Head, opts.Since, opts.Frozen = string(w.Tree), w.Workspace.Base(), w.Workspace.Base(), true
		report, err := drift.Scan(ctx, w.Workspace.Repo().Root, &opts)
		if _, mendable := errors.AsType[drift.InputError](err); mendable {
			// The fault is in the base, which no round of work can change.
			return opinion(gate.Decide("Drift cannot be checked.", handoff.Blockf("%s.", plain.Line(err.Error()))), gate.Escalate), nil
		} else if err != nil {
			return gate.Verdict{}, err
		}
		return verdictOf(report, w.Waived()), nil
	})
}

// opinion lets a person waive a verdict, since a scanner can be wrong.
func opinion(v gate.Verdict, outcome gate.Outcome) gate.Verdict {
	if !v.Passed() {
		v.Opinion, v.Outcome = true, outcome
	}
	return v
}

func verdictOf(report *drift.Report, waived handoff.Findings) gate.Verdict {
	var findings handoff.Findings
	for _, f := range report.Each() {
		finding := handoff.Blockf("%s", plain.Line(f.Text)).At(f.File, f.Line)
		if f.Warning {
			finding.Severity = handoff.Advisory
		} else if isRule(f.File) && f.Line > 0 {
			finding.Text += " Make this line true again: you may reword or delete it, and must leave the file's other lines as they are."
		}
		if !slices.ContainsFunc(waived, func(w handoff.Finding) bool { return w.Path == finding.Path && w.Text == finding.Text }) {
			findings = append(findings, finding)
		}
	}
	blocking := findings.Only(handoff.Blocking)
	summary := ""
	if len(blocking) > 0 {
		summary = fmt.Sprintf("Places where the change and the repository's rules disagree: %d.", len(blocking))
	}
	findings = append(blocking, findings.Only(handoff.Advisory)...)
	return opinion(gate.Decide(summary, findings[:min(len(findings), maxListed)]...), gate.Revise)
}

// Mendable returns the lines of instructions that the gate's findings in feedback
// are about. If there are any, it records the state of the files as a step.
func Mendable(ctx context.Context, ws *workspace.Workspace, feedback handoff.Findings) (workspace.Lines, error) {
	lines := map[string][]int{}
	for _, f := range feedback.Only(handoff.Blocking) {
		if slices.Contains(strings.Split(f.From, ", "), Name) && f.Line > 0 && isRule(f.Path) {
			lines[f.Path] = append(lines[f.Path], f.Line)
		}
	}
	if len(lines) == 0 {
		return workspace.Lines{}, nil
	}
	tree, err := ws.Tree(journal.Scope(ctx, "stale-lines"))
	return workspace.Lines{Tree: tree, Open: lines}, err
}

// isRule keeps CI definitions, hooks and settings closed, whatever a scanner finds in them.
func isRule(file string) bool {
	return workspace.Steers(file) && slices.ContainsFunc([]string{".md", ".mdc", ".cursorrules"}, func(end string) bool { return strings.HasSuffix(strings.ToLower(file), end) })
}
