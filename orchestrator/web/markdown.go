package web

import (
	"html/template"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"github.com/lockflight/lockflight/internal/lazy"
)

// converter knows no HTML and no link definitions, so both show as they were
// written. Nothing in a text can hide from the person who approves it.
var converter = sync.OnceValue(func() goldmark.Markdown {
	var blocks, inlines []util.PrioritizedValue
	for _, p := range parser.DefaultBlockParsers() {
		if p.Value != parser.NewHTMLBlockParser() {
			blocks = append(blocks, p)
		}
	}
	for _, p := range parser.DefaultInlineParsers() {
		if p.Value != parser.NewRawHTMLParser() {
			inlines = append(inlines, p)
		}
	}
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inlines...))),
		goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignNone))),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(tame{}, 0))),
	)
})

// maxMarkdownBytes and tangled find texts that would be slow to parse. Those are shown as written.
const maxMarkdownBytes = 128 << 10

var tangled = lazy.MustCompile(`(?m)^(?:[ \t>]|[-+*] |\d+[.)] ){200}`)

func markdown(text string) template.HTML {
	text = clipped(text)
	var out strings.Builder
	slow := len(text) > maxMarkdownBytes || strings.Count(text, "[")+strings.Count(text, "|") > 5000 || tangled.MatchString(text)
	if slow || converter().Convert([]byte(text), &out) != nil {
		return template.HTML("<pre>" + template.HTMLEscapeString(text) + "</pre>")
	}
	return template.HTML(out.String())
}

// tame draws the nodes with which a text could reach outside its place.
type tame struct{}

func (tame) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	draw := func(kind ast.NodeKind, tags func(n ast.Node, source []byte) (before, after string)) {
		r.Register(kind, func(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
			before, after := tags(n, source)
			if !entering {
				before = after
			}
			_, err := w.WriteString(before)
			return ast.WalkContinue, err
		})
	}
	draw(ast.KindHeading, func(n ast.Node, _ []byte) (string, string) {
		if n.(*ast.Heading).Level <= 2 {
			return "<h3>", "</h3>"
		}
		return "<h4>", "</h4>"
	})
	draw(ast.KindLink, func(n ast.Node, _ []byte) (string, string) { return linkTo(n.(*ast.Link).Destination) })
	draw(ast.KindImage, func(n ast.Node, _ []byte) (string, string) {
		before, after := linkTo(n.(*ast.Image).Destination)
		return before + "image: ", after
	})
	draw(ast.KindAutoLink, func(n ast.Node, source []byte) (string, string) {
		address := n.(*ast.AutoLink).Label(source)
		label := template.HTMLEscapeString(string(address))
		if !webAddress(string(address)) {
			return label, ""
		}
		before, after := linkTo(address)
		return before + label, after
	})
}

// linkTo returns the tags of a link to a web page. Any other address follows its words, as text.
func linkTo(destination []byte) (before, after string) {
	address := string(util.URLEscape(destination, true))
	if !webAddress(address) {
		return "", " (" + template.HTMLEscapeString(string(destination)) + ")"
	}
	return `<a rel="noreferrer nofollow" href="` + template.HTMLEscapeString(address) + `">`, "</a>"
}
