// Package plain keeps text from outside as text. Work items, model replies and
// command output pass through it on their way to a terminal, a tracker, a
// model or the journal.
//
// Choose by where the text is going:
//
//   - From a file's bytes: [Decode].
//   - To a terminal or a log: [Printable], or [Line] for one line.
//   - Into a prompt, as material and not as orders: [Fence] or [Code].
//   - Into your own Markdown: [Prose], [Inline] or [Cell]. [Page] puts the blocks together.
//   - To a tracker: [Inert], or [Defuse] for a title or a commit message.
//   - Anywhere that is kept, if it may hold a secret: [Mask].
package plain

import (
	"errors"
	"strings"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lockflight/lockflight/internal/scrub"
)

// ErrNotText is what [Decode] returns for bytes that are not text.
var ErrNotText = errors.New("not UTF-8 or UTF-16 text; save it as UTF-8")

// Decode returns a file's text, without a byte order mark and with line feeds
// as line ends. It reads UTF-8, and UTF-16 that has a byte order mark.
func Decode(data []byte) (string, error) {
	decoded, _, err := transform.Bytes(encoding.BOMOverride(transform.Nop), data)
	text := string(decoded)
	if err != nil || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", ErrNotText
	}
	return scrub.LineFeeds(text), nil
}

// Printable returns s as valid UTF-8 without terminal escapes, control
// characters other than line feed and tab, or marks that reorder text.
func Printable(s string) string { return scrub.Printable(s) }

// Line returns s as one printable line, with runs of white space folded.
func Line(s string) string { return scrub.Line(s) }

// Masked stands where [Mask] took a secret out.
const Masked = scrub.Masked

// Mask replaces secrets in s with [Masked]: the values of environment
// variables that are named like secrets, values given to [Hide], passwords in
// URLs, and tokens whose shape gives them away. Values under eight bytes, and
// stand-ins such as "password", are left, since ordinary text is full of them.
func Mask(s string) string { return scrub.Mask(s) }

// Hide makes [Mask] remove a secret that is not in the environment, such as a
// token fetched at run time.
func Hide(secret string) { scrub.Hide(secret) }

// Clip returns s if it fits in limit bytes, and otherwise its start, cut
// between characters, and an ellipsis.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	const mark = "…"
	end := limit - len(mark)
	if end < 0 {
		return ""
	}
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + mark
}
