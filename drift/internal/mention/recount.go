package mention

import (
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

var (
	past = cue(`\b(?:gone|drop(?:ped|s)|remov(?:ed|al)|deleted|retired|renamed?|replac(?:ed|es)|superseded|legacy|old(?:er)?|former(?:ly)?|previous(?:ly)?|prior|predecessor|originally|` +
		`obsolete|deprecated|dead|stale|no longer|any ?more|used to|lived|existed|(?:not|n't|never) exist\w*|re(?:create|introduce|vive|surrect)|fall(?:s|ing)? back)\b`)
	pastTense = cue(`\b(?:was|were|had|did|git-?ignored)\b`)
	names     = lazy.MustCompile("`[^`]*`|\\w+(?:[-/.]\\w+)+")
	// succeeded starts where a name ends, and matches an arrow or a table's border with other code after it.
	succeeded = lazy.MustCompile("^[^|]*?(?:→|->|\\|) *`|^\\W*→$")
)

// A Recount is how near to a name a text speaks of the past. That says little,
// unless the text was written after the name's removal.
type Recount int

// The recounts, farthest first.
const (
	NoRecount Recount = iota
	// Nearby is in the name's paragraph or item, or in the line that leads into its list.
	Nearby
	// Outright is in its sentence, or sets something else against it.
	Outright
)

// Recounts judges a name on one of a file's lines.
func Recounts(lines []string, index int, name string) Recount {
	line := lines[index]
	left, right, _ := strings.Cut(line, name)
	if succeeded.MatchString(right) {
		return Outright
	}
	if strings.Count(left, "`")%2 == 1 {
		left, right = left[:strings.LastIndex(left, "`")], right[strings.Index(right, "`")+1:]
	}
	blank := func(text string) string { return names.ReplaceAllString(text, "_") }
	left, right = blank(left), blank(right)
	if before, after := sentenceAround(lines, index, left, right); past.MatchString(blank(before + "_" + after)) {
		return Outright
	}
	const reach = 300
	head, tail := wrapped(lines, index)
	passage := blank(leadOf(lines, index) + " " + last(head+left, reach) + "_" + first(right+tail, reach))
	if past.MatchString(passage) || pastTense.MatchString(passage) {
		return Nearby
	}
	return NoRecount
}

// leadOf returns the heading or the line with a colon that comes right before a list.
func leadOf(lines []string, index int) string {
	const reach = 30
	for i := index; i >= max(0, index-reach); i-- {
		if line := lines[i]; line != "" && line[0] != ' ' && !listItem.MatchString(line) {
			if i < index && (line[0] == '#' || strings.HasSuffix(strings.TrimRight(line, "* "), ":")) {
				return line
			}
			break
		}
	}
	return ""
}
