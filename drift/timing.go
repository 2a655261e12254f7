package drift

import (
	"path"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/drift/internal/mention"
	"github.com/lockflight/lockflight/drift/internal/repo"
)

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
	at, when := then.find(c, line)
	if when != stranded && removal.To != "" && strings.Contains(line, removal.To) && !strings.Contains(c.Text, removal.To) {
		return knowingly
	}
	switch recount := c.recount(); {
	case when == afterwards && recount > mention.NoRecount:
		return knowingly
	case recount < mention.Outright:
	case when == reworded && removal.Commit != "": // a change in hand cannot mend a line by merely touching it
		return knowingly
	case mention.Recounts(then.lines, at, c.Text) < mention.Outright:
		return knowingly
	}
	return when
}

// An oldText is a document as it was before a commit.
type oldText struct {
	commit, text string
	lines        []string
	// places has the indexes of the lines with each text.
	places map[string][]int
}

func newOldText(commit, text string) *oldText {
	old := &oldText{commit, text, strings.Split(text, "\n"), map[string][]int{}}
	for i, line := range old.lines {
		line = strings.TrimSpace(line)
		old.places[line] = append(old.places[line], i)
	}
	return old
}

// find returns the index of the old line that a claim's line comes from, if it was not written afterwards.
func (old *oldText) find(c claim, line string) (int, timing) {
	if places := old.places[line]; places != nil {
		i, _ := slices.BinarySearch(places, c.Line-1)
		return places[min(i, len(places)-1)], stranded
	}
	if before, _, ok := strings.Cut(old.text, line); ok {
		return strings.Count(before, "\n"), stranded
	}
	if before, _, ok := strings.Cut(old.text, c.Text); ok {
		return strings.Count(before, "\n"), reworded
	}
	return 0, afterwards
}

// textBefore returns a document as it was before a commit. Rules are often moved to
// another folder or another tool's file, so it looks for a file that had many of its lines.
func (ix *Index) textBefore(d *Document, commit string) *oldText {
	if d.before != nil && d.before.commit == commit {
		return d.before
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
	d.before = newOldText(commit, text)
	return d.before
}
