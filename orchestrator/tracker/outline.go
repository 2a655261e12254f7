package tracker

import (
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

// The levels of what people use for headings, below Markdown's six.
const (
	bold  = 7 // a line that is all bold
	label = 8 // a few words and a colon
)

// A line of Markdown ends in a line feed. An underlined heading is one line.
type line struct {
	text string
	// prose is false in a code block or a comment, and level is 0 unless it is a heading.
	prose bool
	level int
}

var (
	hashes    = lazy.MustCompile(`^ {0,3}(#{1,6})[ \t]|^h([1-6])\. `) // or Jira's
	underline = lazy.MustCompile(`^(?:={3,}|-{3,})\s*$`)
	listEntry = lazy.MustCompile(`^\s*(?:[-*+>|]|\d+[.)])\s`)
	boldLine  = lazy.MustCompile(`^(?:\*\*[^*]+\*\*|__[^_]+__):?\s*$|^(?:\*\*[^*]+(?::\*\*|\*\*:))`)
	labelLine = lazy.MustCompile(`^\pL[\pL' /]{0,30}:(?:\s|$)`)
	// criterion matches the labels that are used within criteria.
	criterion = lazy.MustCompile(`(?i)^[*_]*(?:scenario|examples?|given|when|then|and|but|background|AC[- ]?\d+)\b`)
	// labelled matches a label with more words on its line.
	labelled = lazy.MustCompile(`^([^:\n]{1,40}:(?:\*\*|__)?)[ \t]+(\S.*\n)$`)
	opening  = lazy.MustCompile("^\\s*(`{3,}|~{3,}|<!--)([^`]*)$")
)

// outline splits Markdown into lines, and closes a code block or a comment that is left open.
func outline(markdown string) (lines []line) {
	closer, alone, jira := "", true, false
	for text := range strings.Lines(markdown) {
		text = strings.TrimRight(text, "\r\n") + "\n"
		trimmed, last := strings.TrimSpace(text), len(lines)-1
		switch m := opening.FindStringSubmatch(text); {
		case closer != "":
			if closer == "-->" && strings.Contains(text, closer) || strings.HasPrefix(trimmed, closer) && strings.Trim(trimmed, closer[:1]) == "" {
				closer = ""
			}
		case m != nil && m[1] != "<!--":
			closer = m[1]
		case m != nil && !strings.Contains(text, "-->"):
			closer = "-->"
		case underline.MatchString(text) && alone && last >= 0 && lines[last].underlinable():
			lines[last].text, lines[last].level = lines[last].text+text, map[byte]int{'=': 1, '-': 2}[text[0]]
			continue
		default:
			alone = last < 0 || lines[last].text == "\n" || !lines[last].prose || lines[last].level > 0
			level := levelOf(text)
			if jira = jira || level > 0 && level < bold && text[0] == 'h'; jira && strings.HasPrefix(text, "# ") {
				level = 0 // Jira numbers a list so
			}
			lines = append(lines, line{text, true, level})
			continue
		}
		lines = append(lines, line{text: text})
	}
	if closer != "" {
		lines = append(lines, line{text: closer + "\n"})
	}
	return lines
}

// words returns the line without its end or its underline.
func (l line) words() string {
	words, _, _ := strings.Cut(l.text, "\n")
	return words
}

func (l line) underlinable() bool {
	return l.prose && l.text != "\n" && (l.level == 0 || l.level >= bold) && !listEntry.MatchString(l.text)
}

func levelOf(text string) int {
	switch m := hashes.FindStringSubmatch(text); {
	case m != nil && m[2] != "":
		return int(m[2][0] - '0')
	case m != nil:
		return len(m[1])
	case criterion.MatchString(text):
		return 0
	case boldLine.MatchString(text):
		return bold
	case labelLine.MatchString(text):
		return label
	}
	return 0
}

func join(lines []line) string {
	var b strings.Builder
	for _, l := range lines {
		b.WriteString(l.text)
	}
	return b.String()
}
