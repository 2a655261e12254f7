package mention

import (
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

var (
	// apart matches a line that continues no other.
	apart = lazy.MustCompile("^[\\s>]*(?:$|#|```|~~~|\\|)")
	// A run is names in a row, which share their sentence's cues.
	run       = lazy.MustCompile(`\b_+(?:(?:[\s,/()]|\b(?:and|or|nor)\b)+_+)*\b`)
	runBefore = lazy.MustCompile(`\b_(?:[\s,/(]|\b(?:and|or|nor)\b)*(?:[,/]|\b(?:and|or|nor))\s*$`)
	runAfter  = lazy.MustCompile(`^\s*(?:[,/]|(?:and|or|nor)\b)(?:[\s,/]|\b(?:and|or|nor)\b)*_\b`)
	emphasis  = strings.NewReplacer("**", "")
)

// wrapped returns the text that a line continues and the text that continues it,
// in a paragraph or a list's item, with a blank for each code span.
func wrapped(lines []string, index int) (before, after string) {
	const reach = 6
	continues := func(i int) bool {
		return i > 0 && i < len(lines) && !apart.MatchString(lines[i]) && !apart.MatchString(lines[i-1]) && !listItem.MatchString(strings.TrimLeft(lines[i], "> "))
	}
	plain := func(i int) string { return codeSpan.ReplaceAllString(strings.TrimLeft(lines[i], "> \t"), "_") }
	for i := index; i > index-reach && continues(i); i-- {
		before = plain(i-1) + " " + before
	}
	for i := index + 1; i <= index+reach && continues(i); i++ {
		after += " " + plain(i)
	}
	return before, after
}

// sentenceAround returns the words of a name's sentence on each side of it, without the
// other names of its run. It is given the rest of the line, in which names are blanked.
func sentenceAround(lines []string, index int, before, after string) (string, string) {
	const reach, kept = 600, 160
	head, tail := wrapped(lines, index)
	if head != "" {
		before = strings.TrimLeft(before, "> \t")
	}
	before, after = last(head+before, reach), first(after+tail, reach)
	before = last(runBefore.ReplaceAllString(run.ReplaceAllString(emphasis.Replace(before), "_"), ""), kept)
	after = first(runAfter.ReplaceAllString(run.ReplaceAllString(emphasis.Replace(after), "_"), ""), kept)
	if ends := sentenceEnd.FindAllStringIndex(before, -1); ends != nil {
		before = before[ends[len(ends)-1][1]:]
	}
	const name = "__" // a full stop may come right after it
	if end := sentenceEnd.FindStringIndex(name + after); end != nil {
		after = after[:end[1]-len(name)]
	}
	return before, after
}

func first(text string, n int) string { return text[:min(len(text), n)] }

func last(text string, n int) string { return text[max(0, len(text)-n):] }
