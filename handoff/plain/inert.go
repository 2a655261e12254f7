package plain

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/lockflight/lockflight/internal/lazy"
)

var (
	// blocks knows no HTML, so it reads a text as it will be read once its
	// angle brackets are escaped.
	blocks = parser.NewParser(parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	))

	// tooDeep finds quotes and lists nested so far that parsing would be slow.
	tooDeep  = lazy.MustCompile(`(?m)^(?:[ \t]*(?:>|[-+*][ \t]|\d+[.)][ \t])){100}`)
	noFences = strings.NewReplacer("`", "&#96;", "~", "&#126;")

	entity = lazy.MustCompile(`&#?\w+;`)
	markup = strings.NewReplacer("<", "&lt;", "![", `!\[`)
)

// Inert returns Markdown that is safe to publish: it notifies nobody, closes
// no item, loads no image, holds no HTML and no secret, and leaves no code
// block open. Email addresses, fenced code and code spans are unchanged. Where
// renderers could disagree on what is code, as after a stray backtick, the rest
// of the paragraph is escaped like prose.
func Inert(markdown string) string { return closeFence(inert(markdown)) }

func inert(markdown string) string {
	markdown = Mask(Printable(markdown))
	if tooDeep.MatchString(markdown) {
		return noFences.Replace(inertProse(markdown))
	}
	var b strings.Builder
	done := 0
	for _, code := range codeIn([]byte(markdown)) {
		b.WriteString(inertProse(markdown[done:code.Start]))
		b.WriteString(markdown[code.Start:code.Stop])
		done = code.Stop
	}
	b.WriteString(inertProse(markdown[done:]))
	return b.String()
}

func inertProse(prose string) string {
	prose = entity.ReplaceAllStringFunc(prose, func(e string) string {
		if e == "&lt;" || e == "&amp;" { // so that a second pass changes nothing
			return e
		}
		return "&amp;" + e[1:]
	})
	return markup.Replace(defuse(prose))
}

// codeIn returns, in order, the parts of source that are certainly code.
func codeIn(source []byte) (code []text.Segment) {
	// The walk fails only with an error from this function.
	_ = ast.Walk(blocks.Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering || node.Type() != ast.TypeBlock || node.Lines().Len() == 0 {
			return ast.WalkContinue, nil
		}
		lines := node.Lines().Sliced(0, node.Lines().Len())
		switch node.Kind() {
		case ast.KindFencedCodeBlock:
			code = append(code, lines...)
		case ast.KindParagraph, ast.KindTextBlock, ast.KindHeading:
			code = append(code, spansIn(source[:lines[len(lines)-1].Stop], lines[0].Start)...)
		}
		return ast.WalkSkipChildren, nil
	})
	return code
}

var (
	// claimed finds prose that may take the next backtick for itself: a link's
	// target, title or label, a link definition, or a bare address.
	claimed = lazy.MustCompile(`\]\([^\s()\\]*(?:[\s(\\]|$)|\]\[(?:[^\]\\]*$|[^\]]*\\)|\]:|(?:://|www\.)\S*$`)
	// A table splits its cells before it looks for code.
	tableRule = lazy.MustCompile(`(?m)^[ \t>|:-]*-[ \t|:-]*$`)
	cellBar   = lazy.MustCompile(`[^\\]\||\\\\\|`)
)

// spansIn returns the code spans of the paragraph source[from:], up to the
// first that a renderer might read otherwise.
func spansIn(source []byte, from int) (spans []text.Segment) {
	if bytes.IndexByte(source[from:], '`') < 0 {
		return nil
	}
	table := tableRule.Match(source[from:])
	// A definition's label may itself hold backticks.
	if source[from] == '[' && bytes.Contains(source[from:], []byte("]:")) {
		return nil
	}
	for i := from; i < len(source); i++ {
		if source[i] == '\\' {
			i++
		} else if source[i] == '`' {
			end := spanEnd(source, i)
			if end < 0 || claimed.Match(source[from:i]) || table && cellBar.Match(source[i:end]) {
				break
			}
			spans = append(spans, text.NewSegment(i, end))
			from, i = end, end-1
		}
	}
	return spans
}

// spanEnd returns where the span that opens at start ends on its line, or -1.
func spanEnd(source []byte, start int) int {
	ticks := func(at int) int { return len(source[at:]) - len(bytes.TrimLeft(source[at:], "`")) }
	want := ticks(start)
	for i := start + want; i < len(source) && source[i] != '\n'; {
		run := ticks(i)
		if i += max(run, 1); run == want {
			return i
		}
	}
	return -1
}

// closeFence ends a code block that would swallow whatever is put after it.
func closeFence(markdown string) string {
	if !strings.Contains(markdown, "```") && !strings.Contains(markdown, "~~~") {
		return markdown
	}
	closed := func(s string) bool {
		return blocks.Parse(text.NewReader([]byte(s+"\n\nend"))).LastChild().Kind() == ast.KindParagraph
	}
	if closed(markdown) {
		return markdown
	}
	markdown = strings.TrimRight(markdown, "\n") + "\n"
	if ticks := markdown + strings.Repeat("`", max(3, longestTicks(markdown))); closed(ticks) {
		return ticks
	}
	return markdown + strings.Repeat("~", max(3, strings.Count(markdown, "~")))
}
