package drift

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/lockflight/lockflight/drift/internal/mention"
	"github.com/lockflight/lockflight/drift/internal/repo"
	"github.com/lockflight/lockflight/internal/grep"
	"github.com/lockflight/lockflight/internal/lazy"
)

// instructs reports whether a document says how the repository is. A skill or
// an agent says how to do a job, and so also names what the job makes or is given.
func (d *Document) instructs() bool { return d.bundle == "" }

var formName = lazy.MustCompile(`(?i)(?:^|[-_.])(?:templates?|examples?|naming)(?:[-_.]|$)`)

// isForm reports whether a page of a skill is named as one that shows how to write something.
func (d *Document) isForm() bool { return d.skill != "" && formName.MatchString(path.Base(d.Path)) }

// borrowed reports whether a document, with the other pages of its skill, is
// long and yet shows no sign of describing this repository.
func (ix *Index) borrowed(d *Document) bool {
	const long = 3000
	unit := cmp.Or(d.bundle, d.Path)
	borrowed, known := ix.borrowedUnits[unit]
	if known {
		return borrowed
	}
	size := 0
	var pages []*Document
	for _, page := range ix.Documents() {
		if cmp.Or(page.bundle, page.Path) == unit {
			size, pages = size+len(page.Text), append(pages, page)
		}
	}
	ix.borrowedUnits[unit] = size > long && !slices.ContainsFunc(pages, ix.grounded)
	return ix.borrowedUnits[unit]
}

// grounded reports whether a document names a path of this repository. Skills
// and agents are often copied between projects, so theirs must be stated in full,
// and be more than what any project has right under src.
func (ix *Index) grounded(d *Document) bool {
	return slices.ContainsFunc(d.mentionsOf(mention.Path), func(m mention.Mention) bool {
		name := withoutDots(path.Clean(m.Text))
		if d.instructs() {
			return ix.Has(name) || len(ix.repo.EndingIn(name)) > 0 || len(ix.history().EndingIn(name)) > 0
		}
		anyones := path.Dir(name) == "src" && !mention.Distinctive(path.Base(name))
		return strings.Contains(name, "/") && !anyones && name[0] != '.' && (m.Claim == mention.Stated || m.Claim == mention.Conditional && mention.Distinctive(path.Base(name))) &&
			(ix.Has(path.Join(d.scope, name)) || strings.Count(name, "/") > 2 && ix.history().Had(path.Join(d.scope, name)))
	})
}

// A timing says when a line was written, beside the commit that removed what it names.
type timing int

const (
	// knowingly: the line was written about the removal.
	knowingly timing = iota
	// afterwards: the document took up the name after the removal. Its author
	// may have known, and meant the past or something else.
	afterwards
	// reworded: the document had the name, and the line has been edited since.
	reworded
	// stranded: the line has not been touched since the thing was there.
	stranded
)

func (ix *Index) timing(c claim, removal repo.Removal) timing {
	line, then := strings.TrimSpace(c.document.line(c.Line)), ix.textBefore(c.document, removal.Commit)
	at, when := strings.Index(then, line), stranded
	if at < 0 {
		at, when = strings.Index(then, c.Text), reworded
	}
	recount := c.recount()
	switch {
	case when != stranded && removal.To != "" && strings.Contains(line, removal.To) && !strings.Contains(c.Text, removal.To):
		return knowingly
	case at < 0 && recount > mention.NoRecount:
		return knowingly
	case at < 0:
		return afterwards
	case when == reworded && recount == mention.Outright:
		return knowingly
	case recount == mention.Outright && mention.Recounts(strings.Split(then, "\n"), strings.Count(then[:at], "\n"), c.Text) < recount:
		return knowingly
	}
	return when
}

// An oldText is a document as it was before a commit.
type oldText struct{ commit, text string }

// textBefore returns a document as it was before a commit. Rules are often moved to
// another folder or another tool's file, so it looks for a file that had many of its lines.
func (ix *Index) textBefore(d *Document, commit string) string {
	if d.before != nil && d.before.commit == commit {
		return d.before.text
	}
	const fewPlaces = 8
	h := ix.history()
	places := h.EndingIn(path.Join(path.Base(path.Dir(d.Path)), path.Base(d.Path)))
	if d.instructs() {
		places = slices.Concat([]string{path.Join(d.scope, "AGENTS.md"), path.Join(d.scope, "CLAUDE.md"), ".github/copilot-instructions.md", path.Base(d.Path)}, places)
	}
	lines := map[string]bool{}
	for line := range strings.Lines(d.Text) {
		lines[strings.TrimSpace(line)] = true
	}
	kept := func(text string) (n int) {
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); lines[line] {
				n += len(line)
			}
		}
		return n
	}
	text := h.Before(commit, d.Path)
	for _, place := range places[:min(len(places), fewPlaces)] {
		if other := h.Before(commit, place); 3*kept(other) > len(other) && kept(other) > kept(text) {
			text = other
		}
	}
	d.before = &oldText{commit, text}
	return text
}

// bearsOn reports whether a removal is evidence against a claim. One that was
// made afterwards must be a plain statement about this repository.
func (ix *Index) bearsOn(c claim, removal repo.Removal) bool {
	when := ix.timing(c, removal)
	return when > afterwards || when == afterwards && c.Claim == mention.Stated && !ix.borrowed(c.document)
}

// spelt returns those of the paths that source code has in a string, as it
// does the files that it reads and writes when it runs.
func (ix *Index) spelt(ctx context.Context, names []string) (map[string]bool, error) {
	found := map[string]bool{}
	if len(names) == 0 {
		return found, nil
	}
	var mu sync.Mutex
	slices.Sort(names)
	words := grep.NewWords(slices.Compact(names))
	edge := func(text []byte, at int) bool {
		return at >= 0 && at < len(text) && strings.IndexByte(`"'/`, text[at]) >= 0
	}
	return found, ix.repo.Each(ctx, isSource, func(_ string, text []byte) {
		words.Find(text, func(name string, at int) {
			if edge(text, at-1) && edge(text, at+len(name)) {
				mu.Lock()
				defer mu.Unlock()
				found[name] = true
			}
		})
	})
}
