package richtext

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/lockflight/lockflight/orchestrator/tracker/internal/extent"
)

// rows reads what is under a heading of some level, line by line.
type rows struct {
	level  int
	all    []extent.Row
	starts []*html.Node
	// open is true within a line, and joined while no gap has followed the last.
	open, joined bool
}

// end returns the node that follows the criteria which start at first, or nil.
func (r *rows) end(first *html.Node) *html.Node {
	if shown := firstShown(first); shown != nil && ours(shown) {
		r.block(shown, extent.Entry, "")
		first = shown.NextSibling
	}
	r.read(first, 0)
	for i, row := range r.all {
		// People who head with a bare line head the next section so too.
		if r.all[i].Text = strings.TrimSpace(row.Text); r.level == 0 && row.Kind == extent.Prose && strings.HasSuffix(r.all[i].Text, ":") {
			r.all[i].Kind = extent.Peer
		}
	}
	return append(r.starts, nil)[extent.Of(r.all, r.level > 0 && r.level < deepest)]
}

// read adds a node and its later siblings. The first may begin a heading of the given level.
func (r *rows) read(first *html.Node, level int) {
	for n := first; n != nil; n = n.NextSibling {
		switch {
		case n.DataAtom == atom.Img || n.DataAtom == atom.Hr && len(r.all) > 0 || isMarker(n):
			r.block(n, extent.Stop, "")
		case blank(n):
			if breaksLine(n) {
				r.open, r.joined = false, r.open && n.DataAtom == atom.Br
			} else {
				r.write(" ")
			}
			continue
		case n.DataAtom == atom.Ul || n.DataAtom == atom.Ol:
			r.block(n, extent.Entry, shortText(firstShown(n.FirstChild)))
		case n.DataAtom == atom.Table || n.DataAtom == atom.Pre:
			r.block(n, extent.Prose, shortText(n))
		case n.Type == html.TextNode || headless(n):
			if !r.open {
				r.add(n, extent.Row{Kind: r.kindAt(level), Joined: r.joined})
			}
			r.open, r.joined = true, true
			if n.Type == html.TextNode {
				r.write(n.Data)
			} else {
				r.write(shortText(n))
			}
		default:
			if level == 0 {
				level = levelOf(n)
			}
			r.edge(n)
			r.read(n.FirstChild, level)
			r.edge(n)
		}
		level = 0
	}
}

// edge notes the start or the end of an element.
func (r *rows) edge(n *html.Node) {
	r.open, r.joined = r.open && !breaksLine(n), r.joined && n.DataAtom != atom.P
}

// write adds to the open line, whose start is all that matters.
func (r *rows) write(text string) {
	if last := len(r.all) - 1; r.open && len(r.all[last].Text) < maxHeading {
		r.all[last].Text += text
	}
}

func (r *rows) add(n *html.Node, row extent.Row) {
	r.all, r.starts = append(r.all, row), append(r.starts, n)
}

func (r *rows) block(n *html.Node, kind extent.Kind, text string) {
	r.add(n, extent.Row{Kind: kind, Text: text})
	r.open, r.joined = false, false
}

// kindAt returns the kind of a line with that level.
func (r *rows) kindAt(level int) extent.Kind {
	ranks := r.level == 0 || level <= r.level
	switch {
	case level == 0:
		return extent.Prose
	case level == deepest && ranks:
		return extent.Peer
	case level == deepest:
		return extent.Label
	case ranks:
		return extent.Stop
	}
	return extent.Heading
}
