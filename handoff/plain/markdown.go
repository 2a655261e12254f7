package plain

import (
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

// Fence returns text as a Markdown code block that nothing in it can close.
func Fence(language, text string) string {
	fence := strings.Repeat("`", max(3, longestTicks(text)+1))
	return fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence + "\n"
}

// Code returns text as a Markdown code span on one line.
func Code(text string) string {
	text = Line(text)
	ticks := strings.Repeat("`", longestTicks(text)+1)
	if len(ticks) > 1 || text == "" {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// Cell returns Markdown for one cell of a table: on one line, and [Inert].
func Cell(markdown string) string {
	return strings.ReplaceAll(inert(Line(markdown)), "|", `\|`)
}

func longestTicks(text string) int {
	longest, run := 0, 0
	for i := range len(text) {
		if text[i] == '`' {
			run++
			longest = max(longest, run)
		} else {
			run = 0
		}
	}
	return longest
}

// joiner is invisible, and ends the pattern that a tracker would act on.
const joiner = "\u2060"

var (
	mention = lazy.MustCompile(`(^|[^A-Za-z0-9])@([\w<])`)
	closing = lazy.MustCompile(`(?i)(?:\b|_)(?:clos(?:e|es|ed|ing)|fix(?:es|ed|ing)?|resolv(?:e|es|ed|ing)|reopen(?:s|ed)?)` +
		`[\s\pZ:*_~\\\[(<]*(?:[\w./-]*\\?[#!]\d|GH-\d|https?://)`)
	// Azure DevOps moves an item to any state that is named before it, and teams
	// name their own states.
	transition = lazy.MustCompile(`(\pL)([*_~]*(?::[\s\pZ*_~]*\\?#|:?[\s\pZ*_~\[]+(?i:AB)\\?#)\d)`)
)

// Defuse returns text for a title or a commit message, in which nothing
// notifies a person or closes an item. Secrets are masked.
func Defuse(text string) string {
	return defuse(Mask(Printable(text)))
}

func defuse(text string) string {
	if strings.Contains(text, "@") {
		// A match takes the character that the next may need, as in @_@name.
		for range 2 {
			text = mention.ReplaceAllString(text, "${1}@"+joiner+"${2}")
		}
	}
	text = closing.ReplaceAllStringFunc(text, func(phrase string) string { return phrase[:2] + joiner + phrase[2:] })
	if strings.Contains(text, "#") {
		text = transition.ReplaceAllString(text, "${1}"+joiner+"${2}")
	}
	return text
}
