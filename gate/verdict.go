package gate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/plain"
)

// Outcome is what a gate decided.
type Outcome string

// The three outcomes.
const (
	Pass     Outcome = "pass"     // the work goes on
	Revise   Outcome = "revise"   // it goes back to its agent
	Escalate Outcome = "escalate" // a person must look
)

// A Verdict is a gate's judgement, and what a record of [journal.KindGate] holds.
type Verdict struct {
	Outcome Outcome `json:"outcome"`
	// Summary is one line for people.
	Summary string `json:"summary,omitempty"`
	// Findings say what to change. A pass has advisory ones only.
	Findings handoff.Findings `json:"findings,omitempty"`
	// Opinion marks a reviewer's verdict, which a person may waive. A verdict
	// without it, such as a failing check's, cannot be waived.
	Opinion bool `json:"opinion,omitempty"`
	// Data is the gate's evidence, for later gates; see [WithData] and [Data].
	Data json.RawMessage `json:"data,omitempty"`
	// Answer is what a person said, if the gate asked one. Its text goes to the
	// agent, and refills the rounds.
	Answer *journal.Answer `json:"answer,omitempty"`

	// Gate is set by [Check].
	Gate string `json:"gate,omitempty"`
	// Tree is the only state of the files that the verdict counts for. [Check]
	// sets it to the tree that the gate was given, so only a gate that changed
	// the files and vouches for the result sets it itself.
	Tree workspace.Tree `json:"tree,omitempty"`
	// Parts are the verdicts that this one was combined from.
	Parts []Verdict `json:"parts,omitempty"`
	// Waived lists the blocking findings that a person set aside.
	Waived handoff.Findings `json:"waived,omitempty"`
	// Open lists the blocking findings that [Lenient] let through.
	Open handoff.Findings `json:"open,omitempty"`
}

// Decide returns a verdict that revises if any finding blocks, and else passes.
func Decide(summary string, findings ...handoff.Finding) Verdict {
	v := Verdict{Outcome: Pass, Summary: summary, Findings: findings}
	if len(v.Findings.Only(handoff.Blocking)) > 0 {
		v.Outcome = Revise
	}
	return v
}

// Passed reports whether the outcome is [Pass].
func (v Verdict) Passed() bool { return v.Outcome == Pass }

// WithData returns v with data as its evidence.
func WithData[T any](v Verdict, data T) (_ Verdict, err error) {
	v.Data, err = json.Marshal(data)
	return v, err
}

// Data returns the evidence of the named gate among the verdicts and their
// parts. It is an error if there is none.
func Data[T any](verdicts []Verdict, gate string) (T, error) {
	var data T
	found := Find(verdicts, gate)
	if len(found) == 0 || found[len(found)-1].Data == nil {
		return data, fmt.Errorf("the gate %s has left no evidence; it must come earlier", gate)
	}
	return data, json.Unmarshal(found[len(found)-1].Data, &data)
}

// Find returns the named gate's verdicts among the given ones and their parts,
// in order.
func Find(verdicts []Verdict, gate string) []Verdict {
	var found []Verdict
	for _, v := range verdicts {
		if v.Gate == gate {
			found = append(found, v)
		} else {
			found = append(found, Find(v.Parts, gate)...)
		}
	}
	return found
}

func (v Verdict) validate() error {
	for _, f := range v.Findings {
		if f.Severity != handoff.Blocking && f.Severity != handoff.Advisory {
			return fmt.Errorf("a finding has the severity %q", f.Severity)
		}
	}
	switch {
	case v.Outcome != Pass && v.Outcome != Revise && v.Outcome != Escalate:
		return fmt.Errorf("its verdict has the outcome %q; want pass, revise or escalate", v.Outcome)
	case v.Passed() && len(v.Findings.Only(handoff.Blocking)) > 0:
		return errors.New("it passed work that it has a blocking finding about")
	case !v.Passed() && len(v.Findings) == 0 && v.Summary == "" && v.Answer == nil:
		return errors.New("it stopped the work and gave no reason")
	}
	return nil
}

func (v Verdict) stamped(gate string, tree workspace.Tree) Verdict {
	v.Gate, v.Tree, v.Summary = gate, cmp.Or(v.Tree, tree), plain.Mask(v.Summary)
	v.Findings = slices.Clone(v.Findings)
	if !v.Passed() && v.Answer == nil && len(v.Findings.Only(handoff.Blocking)) == 0 {
		v.Findings = append(v.Findings, handoff.Blockf("%s", cmp.Or(v.Summary, "The work did not pass.")))
	}
	for i, f := range v.Findings {
		v.Findings[i].From, v.Findings[i].Text = cmp.Or(f.From, gate), plain.Mask(f.Text)
	}
	return v
}

// Combine returns the worst of the parts' outcomes, with all their findings.
func Combine(parts []Verdict) Verdict {
	v := Verdict{Outcome: Pass, Parts: parts}
	for _, p := range parts {
		if p.Outcome == Escalate || p.Outcome == Revise && v.Passed() {
			v.Outcome = p.Outcome
		}
		if p.Answer != nil && !p.Passed() {
			v.Answer = p.Answer
		}
		v.Findings, v.Waived, v.Open = append(v.Findings, p.Findings...), append(v.Waived, p.Waived...), append(v.Open, p.Open...)
	}
	v.Findings, v.Waived, v.Open = merged(v.Findings), merged(v.Waived), merged(v.Open)
	v.Opinion = !slices.ContainsFunc(parts, func(p Verdict) bool { return !p.Opinion && p.Passed() == v.Passed() })
	return v
}
