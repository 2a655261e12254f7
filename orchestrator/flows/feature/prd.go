package feature

import (
	"fmt"
	"slices"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/flows"
)

// A PRD says what a feature is for and what it must do, and not how.
type PRD struct {
	Problem      string        `json:"problem" jsonschema:"minLength=1" jsonschema_description:"Who cannot do what today, and what that costs them."`
	Users        []string      `json:"users" jsonschema:"minItems=1" jsonschema_description:"Each kind of user, and what they may and may not do."`
	Goals        []string      `json:"goals" jsonschema:"minItems=1" jsonschema_description:"Outcomes, each with how it would be seen."`
	Requirements []Requirement `json:"requirements" jsonschema:"minItems=1"`
	OutOfScope   []string      `json:"out_of_scope,omitempty"`
	Assumptions  []string      `json:"assumptions,omitempty" jsonschema_description:"What you decided that the idea did not say."`
	Questions    []string      `json:"questions,omitempty" jsonschema_description:"What only a person can settle, each with the answer that holds until they do."`
}

// A Requirement is one thing that the feature must do or be.
type Requirement struct {
	ID   string `json:"id" jsonschema:"pattern=^REQ-[0-9]{3}$" jsonschema_description:"REQ-001, REQ-002 and so on."`
	Text string `json:"text" jsonschema:"minLength=1"`
}

// Kind implements [handoff.Handoff].
func (PRD) Kind() string { return "prd" }

// Validate requires each requirement to have an id of its own.
func (d PRD) Validate() error {
	var faults handoff.Faults
	seen := map[string]bool{}
	for i, r := range d.Requirements {
		if seen[r.ID] {
			faults.Addf(fmt.Sprintf("requirements[%d].id", i), "%s is taken; give it the next free number", r.ID)
		}
		seen[r.ID] = true
	}
	return faults.Err()
}

// Markdown returns the document, without a title.
func (d PRD) Markdown() string {
	var p plain.Page
	p.Section("## Problem", plain.Prose(d.Problem))
	p.Section("## Users", plain.Bullets(d.Users, plain.Inline))
	p.Section("## Goals", plain.Bullets(d.Goals, plain.Inline))
	p.Section("## Requirements", plain.Bullets(d.Requirements, func(r Requirement) string { return r.ID + ": " + plain.Inline(r.Text) }))
	p.Section("## Out of scope", plain.Bullets(d.OutOfScope, plain.Inline))
	p.Section("## Assumptions", plain.Bullets(d.Assumptions, plain.Inline))
	p.Section("## Open questions", plain.Bullets(d.Questions, plain.Inline))
	return p.String()
}

// PRDWriter returns the stock agent that writes a PRD.
func PRDWriter() agent.Agent[Assignment, PRD] {
	return agent.New[Assignment, PRD](flows.Definition("feature-prd"), nil)
}

// requirementLine matches an id that starts a line, whatever marks are before it.
var requirementLine = lazy.MustCompile(`(?m)^[^\pL\n]*(?:\[[xX]\][^\pL\n]*)?(REQ-\d+)`)

// requirementsIn returns the ids of a PRD's requirements. The rest of it is free text.
func requirementsIn(prd string) (ids []string) {
	for _, m := range requirementLine.FindAllStringSubmatch(prd, -1) {
		ids = append(ids, m[1])
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
