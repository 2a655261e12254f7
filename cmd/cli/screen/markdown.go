package screen

import (
	"fmt"
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

// Markdown writes rendered Markdown after a margin. People approve what it
// shows, so it hides nothing: links, images and HTML stay as they were typed.
func (s *Screen) Markdown(margin, markdown string) { fmt.Fprintln(s, s.markdown(margin, markdown)) }

// Text that is longer or more deeply nested is shown as it is.
const maxRendered = 256 << 10

var tooDeep = lazy.MustCompile(`(?m)^(?:[ \t]|>|[-*+][ \t]|\d+[.)][ \t]){40}`)

// proseWidth keeps lines easy to follow on a wide terminal.
const proseWidth = 110

func (s *Screen) markdown(margin, markdown string) string {
	markdown = strings.Trim(plain.Printable(markdown), "\n")
	if len(markdown) > maxRendered || tooDeep.MatchString(markdown) {
		return indent(margin, markdown)
	}
	width := s.width()
	if s.Terminal() {
		width = min(width, proseWidth)
	}
	r := renderer{s, []byte(markdown)}
	return indent(margin, r.blocks(markdownParser.Parse(text.NewReader(r.source)), width-len([]rune(margin)), "\n\n"))
}

var markdownParser = parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(parser.NewThematicBreakParser(), 1), util.Prioritized(parser.NewListParser(), 2),
		util.Prioritized(parser.NewListItemParser(), 3), util.Prioritized(parser.NewCodeBlockParser(), 4),
		util.Prioritized(parser.NewATXHeadingParser(), 5), util.Prioritized(parser.NewFencedCodeBlockParser(), 6),
		util.Prioritized(parser.NewBlockquoteParser(), 7), util.Prioritized(parser.NewParagraphParser(), 8),
	),
	parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 1), util.Prioritized(parser.NewEmphasisParser(), 2)),
	parser.WithParagraphTransformers(util.Prioritized(extension.NewTableParagraphTransformer(), 1)),
	parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 1)),
)

type renderer struct {
	*Screen
	source []byte
}

func (r renderer) blocks(parent ast.Node, width int, between string) string {
	var parts []string
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		parts = append(parts, r.block(n, width))
	}
	return strings.Join(parts, between)
}

func (r renderer) block(n ast.Node, width int) string {
	switch n := n.(type) {
	case *ast.Heading:
		return wrap(r.inlines(n, Strong), width)
	case *ast.ThematicBreak:
		return r.Paint(Faint, strings.Repeat("─", minWidth))
	case *ast.Blockquote:
		bar := r.Paint(Faint, "│ ")
		return bar + strings.ReplaceAll(r.blocks(n, width-2, "\n\n"), "\n", "\n"+bar)
	case *ast.List:
		return r.list(n, width)
	case *ast.CodeBlock:
		return r.code(n)
	case *ast.FencedCodeBlock:
		if n.Info != nil && len(n.Info.Value(r.source)) > len("typescript") { // more than a language's name
			return r.Paint(Faint, string(n.Info.Value(r.source))) + "\n" + r.code(n)
		}
		return r.code(n)
	case *tables.Table:
		return r.table(n, width)
	}
	return wrap(r.inlines(n, Plain), width)
}

func (r renderer) list(list *ast.List, width int) string {
	var items []string
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		mark := "• "
		if list.IsOrdered() {
			mark = fmt.Sprint(list.Start+len(items), ". ")
		}
		items = append(items, indent(r.Paint(Faint, mark), r.blocks(item, width-len([]rune(mark)), "\n")))
	}
	return strings.Join(items, "\n")
}

func (r renderer) code(n ast.Node) string {
	code := strings.ReplaceAll(strings.TrimRight(string(n.Lines().Value(r.source)), "\n"), "\t", "    ")
	return indent("  ", r.Paint(Code, code))
}

func (r renderer) table(n ast.Node, width int) string {
	var rows [][]string
	for row, tone := n.FirstChild(), Faint; row != nil; row, tone = row.NextSibling(), Plain {
		var cells []string
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, r.inlines(cell, tone))
		}
		rows = append(rows, cells)
	}
	return string(table(rows, width))
}

var escaped = lazy.MustCompile(`\\[[:punct:]]|&(?:lt|gt|amp|quot);`)

func unescape(s string) string {
	return escaped.ReplaceAllStringFunc(s, func(e string) string { return html.UnescapeString(strings.TrimPrefix(e, `\`)) })
}

func (r renderer) inlines(parent ast.Node, tone Tone) string {
	var b strings.Builder
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Text:
			if value := string(n.Value(r.source)); n.IsRaw() {
				b.WriteString(r.Paint(tone, strings.ReplaceAll(value, "\n", " ")))
			} else {
				b.WriteString(r.Paint(tone, unescape(value)))
			}
			if n.HardLineBreak() {
				b.WriteByte('\n')
			} else if n.SoftLineBreak() {
				b.WriteByte(' ')
			}
		case *ast.CodeSpan:
			if r.colour {
				b.WriteString(r.inlines(n, Code))
			} else {
				b.WriteString("`" + r.inlines(n, Code) + "`")
			}
		case *ast.Emphasis:
			b.WriteString(r.inlines(n, map[int]Tone{1: emphasis, 2: Strong}[n.Level]))
		}
	}
	return b.String()
}
