package tracker

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A section is a part of a body that an [Edit] replaces.
type section struct {
	title string
	// names match the ways in which people head it, the surest first.
	names func() []*regexp.Regexp
}

var (
	criteria = sectionOf("Acceptance criteria", `acceptance[\s\x{a0}_-]+criteri(?:a|on|as)`,
		`acceptance|criteria|ACs?|success criteria|conditions of (?:satisfaction|acceptance)`, `done when`)
	done        = sectionOf("Definition of done", `definition of done`)
	releaseNote = sectionOf("Release note", `release notes?`)
)

func sectionOf(title string, names ...string) section {
	// Marks, numbers and emoji may come before a name, and a remark in brackets after it.
	const before, after = `(?i)^ {0,3}(?:(?:#{1,6}|h[1-6]\.)[ \t]+[^\pL]*|\d[\d.]*\t|[*_]{2}[^\pL]*|[^\pL\pN\pP\s>+|\x60]+ *)?(?:`, `)(?: *\([^()]*\))?[:*_#\s\x{a0}]*$`
	// These are slow to compile, and most commands need none.
	return section{title, sync.OnceValue(func() (compiled []*regexp.Regexp) {
		for _, name := range names {
			compiled = append(compiled, regexp.MustCompile(before+name+after))
		}
		return compiled
	})}
}

func (s section) headedBy(line string) bool {
	return slices.ContainsFunc(s.names(), func(name *regexp.Regexp) bool { return name.MatchString(line) })
}

// Apply returns a body with the edit made, for services that keep all of an
// item in one text. The section's own heading, the notes and pictures after its
// criteria, the rest of the body and a marker at the end all stay. Applying it
// again changes nothing.
func (e Edit) Apply(body string) string {
	return releaseNote.set(criteria.set(body, e.Criteria), e.ReleaseNote)
}

func (s section) set(body, text string) string {
	if text = strings.TrimSpace(text); text == "" {
		return body
	}
	marker := Marker(body)
	if body = strings.TrimRightFunc(body, unicode.IsSpace); marker != "" {
		body = body[:strings.LastIndexByte(body, '\n')+1]
	}
	lines := outline(body)
	start := s.find(lines)
	if start < 0 {
		lines = s.unfold(lines)
		start = s.find(lines)
	}
	if start < 0 {
		lines = outline(strings.TrimRightFunc(join(lines), unicode.IsSpace) + "\n\n## " + s.title)
		start = len(lines) - 1
	}
	heading, under := lines[start], lines[start+1:]
	// Nothing in the new text may end the section, or the next edit would leave the rest behind.
	// A line that stands alone after the first pass may have become an underlined heading.
	fresh := outline(text)
	for range 2 {
		fresh = outline(join(demote(fresh, heading.ends)))
	}
	body = strings.Trim(join(lines[:start+1])+"\n"+join(fresh)+"\n"+heading.after(join(fresh), under), "\n") + "\n"
	if marker != "" {
		return Sign(body, marker)
	}
	return body
}

// demote puts the headings among the lines in italics, each a paragraph's end.
func demote(lines []line, heading func(line) bool) []line {
	for i, l := range lines {
		if heading(l) {
			lines[i].text = "*" + strings.Trim(l.words(), "#*_ \t") + "*\n"
			if i+1 < len(lines) && lines[i+1].text != "\n" {
				lines[i].text += "\n"
			}
		}
	}
	return lines
}

// unfold gives a label such as "Acceptance criteria: it works" a line of its own.
func (s section) unfold(lines []line) []line {
	for i, l := range lines {
		if m := labelled.FindStringSubmatch(l.text); l.prose && m != nil && s.names()[0].MatchString(m[1]) {
			return slices.Concat(lines[:i], outline(m[1]), []line{{text: m[2], prose: true}}, lines[i+1:])
		}
	}
	return lines
}

// find returns the index of the section's heading, or -1.
func (s section) find(lines []line) int {
	for _, name := range s.names() {
		if i := slices.IndexFunc(lines, func(l line) bool { return l.prose && name.MatchString(l.words()) }); i >= 0 {
			return i
		}
	}
	return -1
}

// Markdown returns the body of a new item, for services that keep all of it in one text.
func (d Draft) Markdown() string {
	body := d.Body
	if d.Priority > 0 {
		body = fmt.Sprintf("Priority: %d\n\n%s", d.Priority, body)
	}
	// A new item's definition of done is no stand-in for its criteria, which go before it.
	lines := outline(body)
	i := criteria.find(lines)
	if i < 0 {
		i = done.find(lines)
	}
	if d.Criteria != "" && i >= 0 && !criteria.names()[0].MatchString(lines[i].words()) {
		body = join(lines[:i]) + "## " + criteria.title + "\n\n" + join(lines[i:])
	}
	if body = (Edit{Criteria: d.Criteria}).Apply(body); d.Marker != "" {
		return Sign(body, d.Marker)
	}
	return body
}

// Revision returns an [Item.Revision] for a text.
func Revision(title, body string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(title+"\x00"+body)))
}

// HeadsCriteria reports whether a line heads the acceptance criteria, for
// drivers that edit a body which is not Markdown.
func HeadsCriteria(line string) bool { return criteria.headedBy(line) }

// HeadsReleaseNote reports whether a line heads the release note.
func HeadsReleaseNote(line string) bool { return releaseNote.headedBy(line) }
