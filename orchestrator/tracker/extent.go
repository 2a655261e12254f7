package tracker

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker/internal/extent"
)

// endMark closes a section whose end the next edit could not tell otherwise.
const endMark = "<!-- end -->"

var (
	// Word copies a heading's number with a tab after it.
	wordNumber = lazy.MustCompile(`^\d[\d.]*\t`)
	// foreign matches a picture, a closing tag and a link's definition.
	foreign = lazy.MustCompile(`^(?:!\[|<img\b|</\w+>\s*$|\[[^\]]{2,}\]: )`)
	italic  = lazy.MustCompile(`^\*[^*\s][^*]*\*$`)
)

// ends reports whether a line ranks with this heading, and so begins something else.
func (heading line) ends(l line) bool {
	if !l.prose {
		return false
	}
	if number := strings.TrimRight(wordNumber.FindString(heading.text), ".\t"); number != "" && wordNumber.MatchString(l.text) {
		return !strings.HasPrefix(l.text, number+".")
	}
	return l.level > 0 && l.level <= cmp.Or(heading.level, label) || l.divides()
}

// divides reports whether a line ends any section.
func (l line) divides() bool {
	return l.words() == endMark || criteria.headedBy(l.words()) || releaseNote.headedBy(l.words())
}

// after returns what follows a new text that takes the place of the section under this heading.
func (heading line) after(text string, under []line) string {
	reach := heading.reach(under)
	old, rest := strings.TrimSpace(join(under[:reach])), strings.TrimLeft(join(under[reach:]), "\n")
	if beyond, done := strings.CutPrefix(strings.TrimLeft(join(under), "\n"), text); done && len(old) <= len(text) {
		return strings.TrimLeft(beyond, "\n")
	}
	// A new section has no mark, since consent is asked for on its text.
	if again := outline(text + "\n" + rest); old != "" && strings.TrimSpace(join(again[heading.reach(again):])) != strings.TrimSpace(rest) {
		return endMark + "\n\n" + rest
	}
	return rest
}

// reach returns how many of the lines after this heading an edit replaces.
func (heading line) reach(lines []line) int {
	if i := slices.IndexFunc(lines, heading.ends); i >= 0 && lines[i].words() == endMark {
		return i + 1
	}
	var rows []extent.Row
	var starts []int
	for i, l := range lines {
		joined := i > 0 && strings.TrimSpace(lines[i-1].text) != ""
		if !l.prose && i > 0 && !lines[i-1].prose || strings.TrimSpace(l.text) == "" {
			continue
		}
		row := extent.Row{Kind: heading.kindOf(l), Text: l.words(), Joined: joined && l.prose}
		if !l.prose && i+1 < len(lines) {
			row.Text = lines[i+1].words() // a block of code is known by its first line
		} else if underline.MatchString(l.text) && len(rows) > 0 {
			row.Kind = extent.Stop
		}
		if rows, starts = append(rows, row), append(starts, i); row.Kind == extent.Stop {
			break
		}
	}
	return append(starts, len(lines))[extent.Of(rows, heading.level > 0 && heading.level < bold)]
}

func (heading line) kindOf(l line) extent.Kind {
	switch ends := heading.ends(l); {
	case ends && l.level >= bold && !l.divides():
		return extent.Peer
	case ends || foreign.MatchString(l.text):
		return extent.Stop
	case l.level >= bold:
		return extent.Label
	case l.level > 0 || italic.MatchString(l.words()): // as [demote] leaves one
		return extent.Heading
	case strings.IndexAny(l.text, " \t") == 0:
		return extent.Entry
	}
	return extent.Prose
}
