package ado

import (
	"unicode/utf16"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// The service's limits, in UTF-16 units.
const (
	maxItemTitle   = 255
	maxPullTitle   = 400
	maxDescription = 4000
	maxComment     = 150_000
	// maxField leaves room, within a field's million, for what HTML adds.
	maxField = 150_000
)

// joiner is invisible, and ends a pattern that the service would act on.
const joiner = "\u2060"

var (
	// The service is not known to spare code, so these patterns do not.
	personMention = lazy.MustCompile(`(?i)@((?:<|&lt;)[0-9a-f]{8}-)`)
	itemMention   = lazy.MustCompile(`(^|[^&\w/=])#(\d+\b)`)
)

// outgoing returns Markdown that fits a limit and notifies nobody by id.
func outgoing(markdown string, limit int) string {
	return tracker.Fit(personMention.ReplaceAllString(markdown, "@"+joiner+"$1"), limit)
}

// description returns a pull request's body. An item that is mentioned there
// would be linked, and could be completed by the merge.
func description(markdown string) string {
	return outgoing(unlinked(markdown), maxDescription)
}

func unlinked(text string) string { return itemMention.ReplaceAllString(text, "$1#"+joiner+"$2") }

// title returns one line that fits a limit.
func title(text string, limit int) string {
	text = plain.Line(text)
	units := utf16.Encode([]rune(text))
	if len(units) <= limit {
		return text
	}
	if units = units[:limit-1]; units[limit-2]&0xfc00 == 0xd800 { // half a character
		units = units[:limit-2]
	}
	return string(utf16.Decode(units)) + "…"
}
