package richtext

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/lockflight/lockflight/orchestrator/tracker"
)

const (
	// deepest is the level of a heading that is only bold, or a bare line.
	deepest = 7
	// maxHeading is the length past which a text is no heading and no marker.
	maxHeading = 300
)

// demoted makes bold lines of headings, which could otherwise end their own section.
var demoted = strings.NewReplacer(
	"<h1>", "<p><b>", "<h2>", "<p><b>", "<h3>", "<p><b>", "<h4>", "<p><b>", "<h5>", "<p><b>", "<h6>", "<p><b>",
	"</h1>", "</b></p>", "</h2>", "</b></p>", "</h3>", "</b></p>", "</h4>", "</b></p>", "</h5>", "</b></p>", "</h6>", "</b></p>",
)

// SetSection returns HTML in which the text under a heading is replaced with
// Markdown. Without such a heading, the section is added under the title. All
// else keeps its markup, and a marker stays at the end.
func SetSection(source, title string, heads func(line string) bool, markdown string) (string, error) {
	body, err := parse(source)
	if err != nil {
		return "", err
	}
	parent, next := body, body.LastChild
	if heading := find(body, heads); heading != nil {
		parent, next = clearUnder(heading)
	} else {
		for next != nil && blank(next) {
			next = next.PrevSibling
		}
		if next != nil && !isMarker(next) {
			next = nil
		}
		heading = element(atom.H2)
		heading.AppendChild(&html.Node{Type: html.TextNode, Data: title})
		body.InsertBefore(heading, next)
	}
	section := element(atom.Div)
	section.AppendChild(&html.Node{Type: html.RawNode, Data: demoted.Replace(HTML(markdown))})
	parent.InsertBefore(section, next)
	var b strings.Builder
	for n := range body.ChildNodes() {
		if err := html.Render(&b, n); err != nil {
			return "", err
		}
	}
	return b.String(), nil
}

// find returns the outermost node that holds only the heading.
func find(parent *html.Node, heads func(string) bool) *html.Node {
	for n := range parent.ChildNodes() {
		if headless(n) {
			continue
		}
		if heads(shortText(n)) && wholeLine(n) {
			return n
		}
		if found := find(n, heads); found != nil {
			return found
		}
	}
	return nil
}

// clearUnder removes the criteria under a heading, and returns the place that it leaves.
func clearUnder(heading *html.Node) (parent, next *html.Node) {
	r := rows{level: levelOf(heading)}
	for heading.Parent.Parent != nil && firstShown(heading.NextSibling) == nil {
		heading = heading.Parent
	}
	end := r.end(heading.NextSibling)
	section, _ := upTo(heading.NextSibling, func(n *html.Node) bool { return n == end })
	for _, n := range section {
		n.Parent.RemoveChild(n)
	}
	return heading.Parent, heading.NextSibling
}

// upTo returns the nodes from the first to where a section ends, which may be
// inside one of them.
func upTo(first *html.Node, ends func(*html.Node) bool) (nodes []*html.Node, ended bool) {
	for n := first; n != nil; n = n.NextSibling {
		if ends(n) {
			return nodes, true
		}
		if !headless(n) {
			if inner, ended := upTo(n.FirstChild, ends); ended {
				return append(nodes, inner...), true
			}
		}
		nodes = append(nodes, n)
	}
	return nodes, false
}

// headless reports whether nothing in a node counts as a heading.
func headless(n *html.Node) bool {
	return slices.Contains([]atom.Atom{atom.Pre, atom.Code, atom.Table, atom.Ul, atom.Ol, atom.A}, n.DataAtom)
}

// ours reports whether a node has the shape that [SetSection] writes, which the
// web editor does not. Its text may well start with a bold line.
func ours(n *html.Node) bool {
	first := firstShown(n.FirstChild)
	return n.DataAtom == atom.Div && len(n.Attr) == 0 && first != nil && first.DataAtom == atom.P
}

// levelOf returns the level of the heading that a node starts with, or 0.
func levelOf(n *html.Node) int {
	for ; n != nil && !blank(n) && !headless(n); n = firstShown(n.FirstChild) {
		switch n.DataAtom {
		case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
			return int(n.Data[1] - '0')
		}
		if (n.DataAtom == atom.B || n.DataAtom == atom.Strong || bold.MatchString(attribute(n, "style"))) && wholeLine(n) {
			return deepest
		}
	}
	return 0
}

func firstShown(n *html.Node) *html.Node {
	for n != nil && blank(n) {
		n = n.NextSibling
	}
	return n
}

func breaksLine(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Body, atom.Br, atom.Hr, atom.Div, atom.P, atom.Ul, atom.Ol, atom.Table, atom.Pre, atom.Blockquote,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return true
	}
	return false
}

// wholeLine reports whether a node has its line to itself.
func wholeLine(n *html.Node) bool {
	free := func(step func(*html.Node) *html.Node) bool {
		for at := n; !breaksLine(at); at = at.Parent {
			for beside := step(at); beside != nil; beside = step(beside) {
				if breaksLine(beside) {
					return true
				} else if !blank(beside) && shortText(beside) != ":" {
					return false
				}
			}
		}
		return true
	}
	return free(func(n *html.Node) *html.Node { return n.PrevSibling }) && free(func(n *html.Node) *html.Node { return n.NextSibling })
}

func isMarker(n *html.Node) bool { return tracker.Marker(shortText(n)) != "" }

// shortText returns a node's words, or "" if there are more than a heading has.
func shortText(n *html.Node) string {
	text := ""
	if n.Type == html.TextNode {
		text = n.Data
	}
	for d := range n.Descendants() {
		if d.Type == html.TextNode {
			text += d.Data
		}
		if len(text) > maxHeading {
			return ""
		}
	}
	return strings.Join(strings.Fields(text), " ")
}
