package plain

import (
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/lockflight/lockflight/internal/lazy"
)

// structure matches the start of a heading, an underline or a table's rule,
// also inside a quote or a list.
var structure = lazy.MustCompile(`^((?:[ \t>]|[-*+][ \t]|\d+[.)][ \t])*)(#{1,6}(?:[ \t]|$)|=+[ \t]*$|[-|: \t]*-[-|: \t]*$)`)

// Prose returns a model's Markdown for a place among the engine's own. It can
// hold no heading and no table, so it cannot pass for the engine's.
func Prose(markdown string) string {
	markdown = Inert(Printable(markdown))
	var code []text.Segment
	for block := goldmark.DefaultParser().Parse(text.NewReader([]byte(markdown))).FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() == ast.KindFencedCodeBlock {
			code = append(code, block.Lines().Sliced(0, block.Lines().Len())...)
		}
	}
	var b strings.Builder
	end := 0
	for line := range strings.Lines(markdown) {
		if end += len(line); len(code) > 0 && code[0].Start < end {
			code = code[1:]
		} else {
			line = structure.ReplaceAllString(strings.TrimSuffix(line, "\n"), `$1\$2`) + "\n"
		}
		b.WriteString(line)
	}
	// An escaped line can change what the next ones are.
	return strings.TrimSpace(Inert(b.String()))
}

// Inline returns a model's Markdown for a place inside one of the engine's lines.
func Inline(markdown string) string { return Line(Prose(Line(markdown))) }

// A Page is Markdown under construction.
type Page struct{ strings.Builder }

// Add appends a block, unless it is empty.
func (p *Page) Add(block string) {
	if block = strings.TrimSpace(block); block == "" {
		return
	}
	if p.Len() > 0 {
		p.WriteString("\n")
	}
	p.WriteString(block + "\n")
}

// Section appends a heading and its body, unless the body is empty.
func (p *Page) Section(title, body string) {
	if strings.TrimSpace(body) != "" {
		p.Add(title)
		p.Add(body)
	}
}

// Bullets returns a list with one line for each value.
func Bullets[T any](values []T, line func(T) string) string {
	var b strings.Builder
	for _, v := range values {
		b.WriteString("- " + line(v) + "\n")
	}
	return b.String()
}
