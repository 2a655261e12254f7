package phase

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/gate/check"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/flows"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// A Phase is one step of a project.
type Phase struct {
	// ID is a string, so 0.1 is not 0.10.
	ID        string `json:"id"`
	Objective string `json:"objective"`
}

// Kind implements [handoff.Handoff].
func (Phase) Kind() string { return "phase" }

var idShape = lazy.MustCompile(`^[A-Za-z0-9]+([._-][A-Za-z0-9]+)*$`)

const maxID = 40

// Validate requires an id that can name a folder and a branch.
func (p Phase) Validate() error {
	var faults handoff.Faults
	if !idShape.MatchString(p.ID) || len(p.ID) > maxID || strings.HasSuffix(p.ID, ".lock") {
		faults.Addf("id", "%q cannot name a branch and a folder; use up to %d letters and digits with . - or _ between them, such as 0.1", p.ID, maxID)
	}
	return faults.Err()
}

const (
	logRoot      = "docs/log"
	branchPrefix = "phase/"
)

// Branch returns the name of the phase's branch.
func (p Phase) Branch() string { return branchPrefix + p.ID }

// Folder returns the path of the phase's log.
func (p Phase) Folder() string { return logRoot + "/phase-" + p.ID }

// WorkItem returns the phase as an item, after which its run is named.
func (p Phase) WorkItem() tracker.Item {
	return tracker.Item{ID: p.ID, Title: plain.Clip(plain.Line(p.Objective), 100), Body: p.Objective}
}

// A Request is the input of [Flow].
type Request struct {
	// Phase may lack its objective if the log has one. With another objective
	// than the log's, every handoff is made afresh.
	Phase Phase `json:"phase"`
	// Approved passes a plan unasked, unless it has [flows.Plan.Cautions]. It is
	// not consent to an outward write.
	Approved bool `json:"approved,omitempty"`
}

// Kind implements [handoff.Handoff].
func (Request) Kind() string { return "phase-request" }

// Validate checks the id.
func (r Request) Validate() error { return r.Phase.Validate() }

// WorkItem returns the item that the run is named after.
func (r Request) WorkItem() tracker.Item { return r.Phase.WorkItem() }

// A Dossier is the input of the first four agents, each of which adds to it.
type Dossier struct {
	Phase        Phase          `json:"phase"`
	Knowledge    Knowledge      `json:"knowledge"`
	Baseline     check.Baseline `json:"baseline"`
	Research     Research       `json:"research,omitzero"`
	Architecture Architecture   `json:"architecture,omitzero"`
	Plan         flows.Plan     `json:"plan,omitzero"`
}

// Kind implements [handoff.Handoff].
func (Dossier) Kind() string { return "dossier" }

// Paths returns the plan's files.
func (d Dossier) Paths() []string { return d.Plan.Paths() }

// Markdown returns the parts that there are so far.
func (d Dossier) Markdown() string {
	var p plain.Page
	p.Section("## The objective of phase "+d.Phase.ID, plain.Fence("", d.Phase.Objective))
	p.Add(d.Knowledge.Markdown())
	p.Section("## The project's checks today", d.Baseline.Markdown())
	p.Add(d.Research.Markdown())
	p.Add(d.Architecture.Markdown())
	if d.Plan.Summary != "" {
		p.Add(d.Plan.Markdown())
		if len(d.Architecture.Events) > 0 {
			p.Add(catalogue())
		}
	}
	return p.String()
}

// records are the files that only the engine writes.
var records = []string{logRoot, KnowledgeFile}

// job returns the work to build, in which each mapped event is a tested criterion.
func (d Dossier) job(design Design) flows.Job {
	plan := d.Plan
	plan.Criteria = slices.Clone(plan.Criteria)
	for _, e := range d.Architecture.Events {
		if m, ok := design.mapping(e.Name); ok {
			plan.Criteria = append(plan.Criteria, m.criterion(fmt.Sprintf("AC-%03d", len(plan.Criteria)+1), e))
		}
	}
	var p plain.Page
	p.Add(d.Knowledge.Markdown())
	p.Add(d.Architecture.Markdown())
	p.Add(design.Markdown())
	item := d.Phase.WorkItem()
	item.Title = "The objective of phase " + d.Phase.ID
	return flows.Job{Item: item, Plan: plan, Baseline: d.Baseline, Design: p.String(), Locked: records}
}
