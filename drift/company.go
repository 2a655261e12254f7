package drift

import (
	"path"
	"slices"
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
	// folders lists those of the paths that are real folders.
	folders []string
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
	if dirs := ref.ix.repo.EndingIn(ref.name); len(dirs) == 1 && ref.ix.repo.IsDir(dirs[0]) && !ref.bare() {
		c.folders = append(c.folders, dirs[0])
	}
}

// vouchesFor reports whether a path is one of a series that is mostly there, or stands beside its folder.
func (c *company) vouchesFor(ref *reference) bool {
	s := ref.series()
	return c.houses(ref) || s.ending != "" && ref.Place != mention.Command && c.there[s] > 1 && c.there[s] >= c.missing[s] && (ref.folder() || !ref.common())
}

// houses reports whether a bare name of several words stands beside a folder that has files of its kind.
func (c *company) houses(ref *reference) bool {
	ext := path.Ext(ref.name)
	return ref.bare() && ref.Place == mention.Code && (ext == ".md" || isSource(ref.name)) && !ref.common() && len(mention.Words(ref.stem())) > 1 &&
		slices.ContainsFunc(c.folders, func(dir string) bool {
			return slices.ContainsFunc(ref.ix.repo.Names(dir), func(name string) bool { return strings.HasSuffix(name, ext) })
		})
}
