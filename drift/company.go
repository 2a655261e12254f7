package drift

import (
	"path"
	"strings"

	"github.com/lockflight/lockflight/drift/internal/mention"
)

// A company is the paths of one paragraph, list, table or fence.
type company struct {
	// balance is how many more of them are there than source files are not.
	balance int
	// there and missing count the names of each series.
	there, missing map[series]int
	seen           map[string]bool
}

// A series is the paths that are written alike: under one folder, and with one ending.
type series struct {
	dir, ending string
	absolute    bool
}

func (ref *reference) series() series {
	s := series{path.Dir(ref.name), path.Ext(ref.name), path.IsAbs(ref.Text)}
	if ref.folder() {
		if s.ending = "/"; ref.Place != mention.Tree {
			s.dir, _, _ = strings.Cut(s.dir, "/")
		}
	}
	return s
}

func (c *company) add(ref *reference, exists bool) {
	if c.seen == nil {
		c.there, c.missing, c.seen = map[series]int{}, map[series]int{}, map[string]bool{}
	}
	if c.seen[ref.name] {
		return
	}
	if c.seen[ref.name] = true; !exists {
		if c.missing[ref.series()]++; isSource(ref.name) {
			c.balance--
		}
		return
	}
	if c.balance++; ref.tracked() {
		c.there[ref.series()]++
	}
}

// vouchesFor reports whether a path is one of a series that is mostly there.
func (c *company) vouchesFor(ref *reference) bool {
	s := ref.series()
	return s.ending != "" && ref.Place != mention.Command && c.there[s] > 1 && c.there[s] >= c.missing[s] && (ref.folder() || !ref.common())
}
