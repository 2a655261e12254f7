package drift

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/drift/internal/mention"
)

// treePath joins a tree's entry to its parents, without a top one that stands
// for the repository. It is "" in a tree of something else.
func (ix *Index) treePath(d *Document, m mention.Mention) (name string, rooted bool) {
	name = path.Join(m.Dir, m.Text)
	top, rest, _ := strings.Cut(name, "/")
	switch ends := ix.repo.EndingIn(top); {
	case m.Dir != "" && len(ends) > 0 && !slices.ContainsFunc(ends, ix.repo.IsDir):
		// Under a solution are its projects, wherever they are. Under source is what it declares or calls.
		if isSource(top) {
			return "", false
		}
		return rest, false
	case ix.standsForRoot(d, treeTop{m.Block, top}):
		return rest, true
	case len(ends) > 0 || m.Dir == "" && rest != "" || ix.history().Had(top):
		return name, false
	}
	return "", false
}

// A treeTop is a name with no parent in the tree of one block.
type treeTop struct {
	block int
	name  string
}

// standsForRoot reports whether what a tree draws under a top name is at the root,
// or at the top of the document's scope, more often than in a folder of that name.
func (ix *Index) standsForRoot(d *Document, top treeTop) bool {
	if d.rootVotes == nil {
		d.rootVotes = map[treeTop]int{}
		children := map[treeTop]int{}
		for _, m := range d.mentions {
			if m.Place != mention.Tree || m.Dir == "" {
				continue
			}
			name := path.Join(m.Dir, m.Text)
			first, rest, _ := strings.Cut(name, "/")
			top, atRoot := treeTop{m.Block, first}, ix.Has(path.Join(d.scope, rest)) || ix.Has(rest)
			if m.Dir == first {
				if children[top]--; atRoot {
					children[top] += 2
				}
			}
			if atRoot {
				d.rootVotes[top]++
			}
			if len(ix.repo.EndingIn(name)) > 0 {
				d.rootVotes[top]--
			}
		}
		maps.DeleteFunc(d.rootVotes, func(top treeTop, _ int) bool { return children[top] <= 0 })
	}
	return d.rootVotes[top] > 0
}

// drawnLoosely reports whether a tree's entry is there, with folders or the start of
// a project's name left out, or at the root.
func (ref *reference) drawnLoosely(full string) bool {
	if ref.Place != mention.Tree {
		return false
	}
	name, parent := path.Clean(ref.Text), path.Dir(ref.ix.missingPart(full))
	first, _, _ := strings.Cut(strings.TrimPrefix(full, parent+"/"), "/")
	atRoot := ref.folder() && ref.ix.Has(name)
	prefixed := slices.ContainsFunc(ref.ix.repo.Names(parent), func(real string) bool {
		return strings.HasSuffix(real, "."+first) && ref.ix.repo.IsDir(path.Join(parent, real))
	})
	deeper := parent != "." && slices.ContainsFunc(ref.ix.repo.EndingIn(name), func(real string) bool { return strings.HasPrefix(real, parent+"/") })
	return atRoot || prefixed || deeper
}
