package tracker

import (
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

// Text that was pasted from Word or a web page has bare headings: lines like any
// other. These tell where the section under one ends, and in doubt end it early,
// since an edit replaces all of it.

// endMark closes a section that nothing else would.
const endMark = "<!-- end -->"

var (
	usualHeading = lazy.MustCompile(`(?i)^(?:(?:technical |design |implementation |additional )?(?:notes?|details|information)|description|discussion|` +
		`comments|background|context|(?:in |out of )?scope|non-goals|assumptions|dependencies|risks|(?:open )?questions|design|testing|test plan|` +
		`links|references|attachments|related work|repro steps|system info|planning|classification|deployment|development)\s*$`)
	// Word copies a heading's number with a tab after it.
	wordNumber = lazy.MustCompile(`^\d[\d.]*\t`)
	bullet     = lazy.MustCompile(`^\s*(?:[-*+•◦▪·\x{f0a7}\x{f0b7}☐☑☒]|o\t|\d[\d.]*[.)\t]|\[[ xX]\]|AC[- ]?\d)`)
)

// followsBare reports whether a line begins what comes after a bare heading's section.
func followsBare(heading, l line) bool {
	if number := strings.TrimRight(wordNumber.FindString(heading.text), ".\t"); number != "" && wordNumber.MatchString(l.text) {
		return !strings.HasPrefix(l.text, number+".")
	}
	return l.words() == endMark || usualHeading.MatchString(l.words())
}

// listEnd returns where a list ends, if the lines start with one, and else their
// count.
func listEnd(lines []line) int {
	listed := false
	for i, l := range lines {
		switch words := l.words(); {
		case !l.prose || strings.TrimSpace(words) == "":
		case bullet.MatchString(words):
			listed = true
		case !listed:
			return len(lines)
		case strings.IndexAny(words, " \t") != 0 && !criterion.MatchString(words):
			return i
		}
	}
	return len(lines)
}
