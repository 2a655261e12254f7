package flows

import (
	"context"
	"errors"
	"strings"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/gate/check"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// A Release is a documenter's handoff.
type Release struct {
	Note string `json:"note" jsonschema:"minLength=1" jsonschema_description:"The release note: what changed for those who use the product."`
	Docs string `json:"docs,omitempty" jsonschema_description:"Which pages of documentation the change calls for, and why. Leave out if none."`
}

// Kind implements [handoff.Handoff].
func (Release) Kind() string { return "release" }

// A DocsJob is a merged change, and the documentation that it calls for.
type DocsJob struct {
	Delivery Delivery `json:"delivery"`
	Release  Release  `json:"release"`
}

// Kind implements [handoff.Handoff].
func (DocsJob) Kind() string { return "docs-job" }

// Markdown returns the change and what is wanted.
func (j DocsJob) Markdown() string {
	var p plain.Page
	p.Add(j.Delivery.Markdown())
	p.Section("## The release note", plain.Prose(j.Release.Note))
	p.Section("## The documentation that is wanted", plain.Prose(j.Release.Docs))
	return p.String()
}

// Documenter returns the stock agent that writes a merged change's release note.
func Documenter() agent.Agent[Delivery, Release] {
	return agent.New[Delivery, Release](Definition("documenter"), nil)
}

// DocsWriter returns the stock agent that drafts pages of documentation.
func DocsWriter() agent.Agent[DocsJob, Description] {
	return agent.New[DocsJob, Description](Definition("docs-writer"), nil)
}

// Document returns the stage that follows a merge. It puts the release note on
// the item and, where the documenter asks for pages, opens a draft pull request
// of their own.
func Document(documenter agent.Agent[Delivery, Release], writer agent.Agent[DocsJob, Description], merged tracker.Pull, private Private) agent.Agent[Delivery, Release] {
	drafting := gate.Refine("docs", writer, Rounds, check.Lint[DocsJob, Description]())
	return agent.Func("document", func(ctx context.Context, t agent.Task[Delivery]) (Release, error) {
		item, ws := t.Input.Item, t.Workspace
		release, err := agent.Call(ctx, documenter, t)
		if err != nil {
			return release, err
		}
		item.Revision = "" // the note takes the place of nothing that people wrote
		note := plain.Prose(private.Redact(release.Note)) + "\n\nMerged in " + merged.URL
		if _, err := UpdateItem(ctx, item, tracker.Edit{ReleaseNote: note}); err != nil && !errors.Is(err, tracker.ErrNotFound) {
			return release, err
		}
		if strings.TrimSpace(release.Docs) == "" {
			return release, nil
		}
		if err := orchestrator.StartOver(ctx, ws); err != nil {
			return release, err
		}
		d, err := agent.Call(ctx, drafting, agent.For(t, DocsJob{t.Input, release}))
		if err != nil {
			return release, err
		}
		tree, err := ws.Tree(ctx)
		if err != nil || tree == ws.BaseTree() {
			return release, err
		}
		summary := private.Redact(d.Summary)
		_, err = openDraft(ctx, Proposal{
			Tree: tree, Branch: "docs/" + strings.TrimPrefix(BranchOf(item), "feature/"), Item: item.URL, Title: private.Redact(d.Title), Summary: summary,
			Body: plain.Prose(summary) + "\n\n---\nDocuments " + merged.URL + ", for " + itemLink(item) + ". A model wrote these pages, and no reviewer has read them.",
		})
		return release, err
	})
}
