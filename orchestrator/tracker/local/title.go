package local

import (
	"cmp"
	"html"
	"strings"
	"unicode"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

// maxTitle is what every hosted tracker takes.
const maxTitle = 250

var (
	heading = lazy.MustCompile(`\A#{1,6}[\pZ\t]+(.*?)(?:[ \t]+#+)?[ \t]*(?:\n|\z)|\A(.+)\n=+[ \t]*(?:\n|\z)`)
	// A row is a comment, or a line with its underline.
	row = lazy.MustCompile(`\A(?:[ \t]*<!--(?s:.*?)(?:-->|\z)|(.*)(?:\n(?:-{3,}|={3,})[ \t]*(?m:$))?)\n?`)
	// Markdown, Jira and Word put these before a line's words.
	marks      = lazy.MustCompile(`^(?:[\s\pZ#>=•\x{f0b7}-]|\\#|[*+] |\[[ xX]\] |h[1-6]\. )+`)
	emphasis   = lazy.MustCompile(`^\*{1,3}([^*]+)\*{1,3}:?$|^_{1,3}([^_]+ [^_]+)_{1,3}$|^“([^“”]+)”$|^"([^"]+)"$`)
	titleLabel = lazy.MustCompile(`(?i)^[*_]*(?:title|subject|summary)[*_]* *[:=][*_]*\s+`)
	hyperlink  = lazy.MustCompile(`\[([^\[\]]+)\]\(https?://[^()\s]+\)`)
	htmlStart  = lazy.MustCompile(`(?i)^<(?:h[1-6]|div|p|b|strong|span)\b[^<>]*>.*</`)
	htmlBreak  = lazy.MustCompile(`(?i)</(?:h[1-6]|div|p)>.*|<br\b.*`)
	htmlTag    = lazy.MustCompile(`<[^<>]*>`)
	// notTitle matches the parts of a form, the line above an Azure DevOps
	// item's title, and a link to another item.
	notTitle = lazy.MustCompile(`(?i)^(?:title|description|summary|user story|background|context|overview|problem|acceptance criteria):?$` +
		`|^(?:user story|product backlog item|bug|task|feature|issue) \d+$|^(?:parent|predecessor): .*\.md$`)
)

// cutHeading returns the title in the heading that a text starts with, if it
// does, and the rest.
func cutHeading(text string) (title, rest string) {
	if m := heading.FindStringSubmatch(text); m != nil {
		if title = unmarked(m[1] + m[2]); !notTitle.MatchString(title) {
			return title, text[len(m[0]):]
		}
	}
	return "", text
}

// firstWords returns the first line of a text that can be its title. What is
// before end is no part of a section that an edit may replace.
func firstWords(text string) (title string, end int) {
	var first string
	inCriteria := false
	for rest := text; rest != ""; {
		m := row.FindStringSubmatch(rest)
		rest = rest[len(m[0]):]
		words := unmarked(marks.ReplaceAllString(m[1], ""))
		if !strings.ContainsFunc(words, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }) {
			first = cmp.Or(first, words)
			continue
		}
		if notTitle.MatchString(words) {
			first, inCriteria = cmp.Or(first, words), inCriteria || strings.HasPrefix(strings.ToLower(words), "acceptance")
			continue
		}
		if inCriteria {
			return words, 0
		}
		return words, len(text) - len(rest)
	}
	return first, 0
}

// unmarked returns a title without what only sets it apart.
func unmarked(title string) string {
	if title = strings.TrimSpace(title); htmlStart.MatchString(title) {
		title = html.UnescapeString(htmlTag.ReplaceAllString(htmlBreak.ReplaceAllString(title, ""), ""))
	}
	title = emphasis.ReplaceAllString(title, "$1$2$3$4")
	title = emphasis.ReplaceAllString(titleLabel.ReplaceAllString(title, ""), "$1$2$3$4")
	return plain.Line(hyperlink.ReplaceAllString(title, "$1"))
}
