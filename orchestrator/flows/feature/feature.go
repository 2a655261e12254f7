// Package feature holds the flow that takes an idea to stories, and writes no code.
//
// Three agents draft a [PRD], a [Design] and [Stories] in turn. Each handoff is
// written as a Markdown file in the memory bank, and from then on the file is what
// counts: people may edit it, and every later step reads and checks it afresh.
// The engine adds the contracts as OpenAPI, and drafts WireMock stubs from them.
//
// Give [Flow] and a [Request] to orchestrator.Drive. [PRDWriter], [DesignWriter] and
// [StoryWriter] also serve alone, and package story builds the stories.
package feature

import (
	"context"
	"fmt"
	"path"
	"strings"
	"unicode"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/contextmgr"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// Flow returns the flow: a PRD, a design with API contracts and stories, each
// approved by a person, and after one more consent the stories on the tracker.
func Flow() agent.Agent[Request, Created] {
	return agent.Func("feature", func(ctx context.Context, t agent.Task[Request]) (Created, error) {
		d, err := openDesk(ctx, t)
		if err != nil {
			return Created{}, err
		}
		if err := phase(ctx, d, prdFile, PRDWriter(), d.approve); err != nil {
			return Created{}, err
		}
		if err := phase(ctx, d, designFile, DesignWriter(), d.approve); err != nil {
			return Created{}, err
		}
		if err := phase(ctx, d, storiesFile, StoryWriter(), d.approve, d.consent); err != nil {
			return Created{}, err
		}
		return d.create(ctx)
	})
}

// A Request is the input of [Flow].
type Request struct {
	// Project and Name decide the feature's [Request.Folder].
	Project string `json:"project"`
	Name    string `json:"name"`
	// Idea is whatever the person has written about the feature, if anything.
	Idea string `json:"idea,omitempty"`
	// Parent is the item that the stories go under. Without one, an item is made of the PRD.
	Parent tracker.Item `json:"parent,omitzero"`
}

// Kind implements [handoff.Handoff].
func (Request) Kind() string { return "feature-request" }

// Validate requires names of which folders can be made on any system.
func (r Request) Validate() error {
	var faults handoff.Faults
	for _, name := range [][2]string{{"project", r.Project}, {"name", r.Name}} {
		if _, err := (contextmgr.Notebook{}).Path(folderName(name[1]) + "/prd"); err != nil || folderName(name[1]) == "" {
			faults.Addf(name[0], "%q cannot name a folder on every system; give other words, of no more than 64 characters", plain.Clip(name[1], 80))
		}
	}
	return faults.Err()
}

// WorkItem returns what the run is named after. A changed idea is a reply to
// the unfinished run of the same name.
func (r Request) WorkItem() tracker.Item {
	return tracker.Item{ID: folderName(r.Name), Title: r.Name, Body: r.Idea}
}

// Folder returns where in the repository the feature's files go.
func (r Request) Folder() string {
	return path.Join(contextmgr.MemoryBank, folderName(r.Project), folderName(r.Name))
}

func (r Request) branch() string { return "design/" + folderName(r.Name) }

// folderName keeps the letters of every script, so that two names stay two folders.
func folderName(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "-")
}

// An Assignment is what one of the feature's agents works from.
type Assignment struct {
	Request Request `json:"request"`
	// Notes is the project's notes, as Markdown.
	Notes string `json:"notes,omitempty"`
	// PRD and Design are the approved files, once there are any.
	PRD    string `json:"prd,omitempty"`
	Design string `json:"design,omitempty"`
	// Current is the agent's own file as it stands, with people's edits.
	Current string `json:"current,omitempty"`
}

// Kind implements [handoff.Handoff].
func (Assignment) Kind() string { return "feature-assignment" }

// Markdown returns the documents, fenced. The PRD takes the place of the idea,
// parts of which a person may have struck out.
func (a Assignment) Markdown() string {
	var p plain.Page
	p.Add(fmt.Sprintf("The feature is named %s.", plain.Code(a.Request.Name)))
	p.Add(a.Notes)
	document := func(title, text string) {
		if strings.TrimSpace(text) != "" {
			p.Section("## "+title, plain.Fence("markdown", text))
		}
	}
	if a.PRD == "" {
		document("The idea", a.Request.Idea)
		if a.Request.Parent.ID != "" {
			p.Add(a.Request.Parent.Markdown())
		}
	}
	document("The approved PRD", a.PRD)
	document("The approved design", a.Design)
	document("Your document as it stands, which people may have edited", a.Current)
	return p.String()
}
