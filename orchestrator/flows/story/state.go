package story

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/gate/check"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/flows"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// A Story is all that is known of a story so far. It is what each agent after
// requirements is given, and the result of [Flow].
type Story struct {
	Item         tracker.Item   `json:"item"`
	Baseline     check.Baseline `json:"baseline"`
	Requirements Requirements   `json:"requirements,omitzero"`
	Plan         Plan           `json:"plan,omitzero"`
	Dev          Work           `json:"dev,omitzero"`
	QE           Work           `json:"qe,omitzero"`
	// Found is the branch that the run took up, if there was one.
	Found Found `json:"found,omitzero"`
}

// Found is a story's branch as a run first saw it.
type Found struct {
	Head orchestrator.Head `json:"head"`
	// Changed lists the files that it changes, and Records the engine's own.
	Changed []string `json:"changed,omitempty"`
	Records []string `json:"records,omitempty"`
	// Page is the text of plan.md, if the plan's handoff is missing.
	Page string `json:"page,omitempty"`
}

// Kind implements [handoff.Handoff].
func (Story) Kind() string { return "story" }

// Paths returns the plan's files and the branch's.
func (s Story) Paths() []string { return slices.Concat(s.Plan.Paths(), s.Found.Changed) }

// Markdown returns the story as agents read it.
func (s Story) Markdown() string {
	var p plain.Page
	p.Add(s.Item.Markdown())
	p.Add(s.Requirements.Markdown())
	if s.planned() {
		p.Add(s.Plan.Markdown())
	} else if s.Found.Page != "" {
		p.Section("## The plan that was saved on the branch", plain.Fence("markdown", s.Found.Page))
	}
	p.Section("## The project's checks before the change", s.Baseline.Markdown())
	p.Section("## Files that the story's branch has already changed", plain.Bullets(s.Found.Changed, plain.Code))
	p.Section("## Dev's work so far", s.Dev.Markdown())
	p.Section("## QE's work so far", s.QE.Markdown())
	return p.String()
}

func (s Story) planned() bool { return len(s.Plan.Criteria) > 0 }

func (s Story) scope() Scope { return cmp.Or(TaggedScope(s.Item), s.Plan.Scope) }

// command returns what a colleague types to do a part of the story.
func (s Story) command(part Part) string {
	return commandFor(cmp.Or(s.fileName(), s.Item.ID), part)
}

// ownCommand is [Story.command] for whoever runs this, and so has the whole path.
func (s Story) ownCommand(part Part) string { return commandFor(cmp.Or(s.Item.File, s.Item.ID), part) }

var bareWord = lazy.MustCompile(`^[\pL\pN_./:-]+$`)

func commandFor(item string, part Part) string {
	if !bareWord.MatchString(item) {
		item = "'" + strings.ReplaceAll(item, "'", `'\''`) + "'"
	}
	return plain.Code("lockflight story " + item + " --" + string(part))
}

// fileName leaves out a folder outside the repository, which is nobody else's business.
func (s Story) fileName() string {
	file := s.Item.File
	if strings.HasPrefix(file, "/") || strings.Contains(file, ":") {
		return file[strings.LastIndex(file, "/")+1:]
	}
	return file
}

// built returns the story and its work in the shape that the shared stages take.
// A criterion that was to be checked by hand counts as tested once it has a test.
func (s Story) built(works ...Work) (flows.Job, flows.Built) {
	var b flows.Built
	var summaries []string
	for _, w := range works {
		for _, c := range w.Contributions {
			summaries = append(summaries, c.Summary)
		}
		b.Tests = append(b.Tests, w.tests()...)
	}
	b.Summary = strings.Join(summaries, "\n\n")
	plan := s.Plan.Plan
	plan.Criteria = slices.Clone(plan.Criteria)
	b.Tests = slices.DeleteFunc(b.Tests, func(t check.Test) bool { return !s.Plan.has(t.Criterion) })
	for i, c := range plan.Criteria {
		if c.Proof == check.Manual && slices.ContainsFunc(b.Tests, func(t check.Test) bool { return t.Criterion == c.ID }) {
			plan.Criteria[i].Proof = check.ByTest
		}
	}
	return flows.Job{Item: s.Item, Plan: plan, Baseline: s.Baseline}, b
}

// withoutPrivate drops customers' words. Only the requirements agent reads them.
func withoutPrivate(item tracker.Item) tracker.Item {
	item.Pages = slices.DeleteFunc(slices.Clone(item.Pages), func(p tracker.Page) bool { return p.Private })
	return item
}

func revisionOf(item tracker.Item) string { return tracker.Revision(item.Title, item.Body) }
