// Package richtext converts between Markdown and the HTML of Azure DevOps' long fields.
package richtext

import (
	"fmt"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/lockflight/lockflight/internal/lazy"
)

var (
	tag         = lazy.MustCompile(`(?i)</[a-z][a-z0-9]*>|<(?:br|hr|img|p|div|li)[\s/>]`)
	lineThrough = lazy.MustCompile(`(?i)text-decoration[a-z-]*\s*:[^;]*line-through`)
	bold        = lazy.MustCompile(`(?i)font-weight\s*:\s*(?:bold|[6-9]00)`)
)

// HasTags reports whether a text holds HTML elements.
func HasTags(text string) bool { return tag.MatchString(text) }

// Markdown returns HTML as Markdown, with its images and strike-outs.
func Markdown(source string) (string, error) {
	body, err := parse(source)
	if err != nil {
		return "", err
	}
	for n := range body.Descendants() {
		if n.Type == html.TextNode {
			n.Data = strings.ReplaceAll(n.Data, "\u00a0", " ")
		}
	}
	tidy(body, false)
	markdown, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(),
		commonmark.NewCommonmarkPlugin(commonmark.WithListEndComment(false)),
		strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(table.WithHeaderPromotion(true), table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
			table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal)),
	)).ConvertNode(body)
	return strings.TrimSpace(string(markdown)), err
}

// parse returns a body element that holds the source.
func parse(source string) (*html.Node, error) {
	body := element(atom.Body)
	nodes, err := html.ParseFragment(strings.NewReader(source), body)
	if err != nil {
		return nil, fmt.Errorf("its HTML cannot be read (%w); paste the text again without formatting", err)
	}
	for _, n := range nodes {
		body.AppendChild(n)
	}
	return body, nil
}

func element(a atom.Atom) *html.Node {
	return &html.Node{Type: html.ElementNode, DataAtom: a, Data: a.String()}
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

// tidy rewrites what the web editor and pasted documents produce into what
// Markdown can say. A strike-out moves down to each piece of text, because
// Markdown's cannot span blocks.
func tidy(n *html.Node, struck bool) {
	becomeSpan := func() { n.DataAtom, n.Data, n.Attr = atom.Span, "span", nil }
	struck = struck || lineThrough.MatchString(attribute(n, "style"))
	switch {
	case n.Type == html.TextNode || n.DataAtom == atom.Code:
		if struck && !blank(n) {
			s := element(atom.S)
			n.Parent.InsertBefore(s, n)
			n.Parent.RemoveChild(n)
			s.AppendChild(n)
		}
		return
	case n.DataAtom == atom.S || n.DataAtom == atom.Strike || n.DataAtom == atom.Del:
		struck = true
		becomeSpan()
	case attribute(n, "data-vss-mention") != "":
		becomeSpan()
	case n.DataAtom == atom.Img && strings.HasPrefix(attribute(n, "src"), "data:"):
		becomeSpan()
		n.AppendChild(&html.Node{Type: html.TextNode, Data: "(an embedded image)"})
	case n.DataAtom == atom.Input && attribute(n, "type") == "checkbox":
		box := "☐ "
		for _, a := range n.Attr {
			if a.Key == "checked" {
				box = "☑ "
			}
		}
		becomeSpan()
		n.AppendChild(&html.Node{Type: html.TextNode, Data: box})
	}
	for child := n.FirstChild; child != nil; {
		next := child.NextSibling
		tidy(child, struck)
		child = next
	}
}

// blank reports whether a node shows nothing.
func blank(n *html.Node) bool {
	if n.Type == html.TextNode {
		return strings.TrimSpace(n.Data) == ""
	}
	for child := range n.ChildNodes() {
		if !blank(child) {
			return false
		}
	}
	return n.DataAtom != atom.Img
}
