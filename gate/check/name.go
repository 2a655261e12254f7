package check

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

// separators are what people and runners put between the parts of a name.
var separators = []string{" > ", " › ", "::", "/", ".", "#", " "}

// answersTo reports whether name means this test, or a group that holds it: a
// suite, a parent test, or a test with parameters. It may leave out outer parts.
func (c testCase) answersTo(name string) bool {
	if c.Go {
		name = strings.ReplaceAll(name, " ", "_")
		for _, prefix := range []string{"", c.Unit + ".", c.File + ".", path.Base(c.Unit) + "."} {
			if rest, ok := strings.CutPrefix(name, prefix); ok && spells(rest, c.Names) {
				return true
			}
		}
		return false
	}
	if rest, ok := strings.CutPrefix(name, c.Unit+"."); ok && spells(rest, c.Names[1:]) {
		return true
	}
	parts := append([]string{c.File}, c.Names...)
	for i := range parts {
		if parts[i] != "" && spells(name, parts[i:]) {
			return true
		}
	}
	return false
}

// spells reports whether name is the first few parts, joined.
func spells(name string, parts []string) bool {
	if len(parts) == 0 || name == "" {
		return false
	}
	if rest, ok := strings.CutPrefix(parts[0], name); ok {
		return rest == "" || rest[0] == '[' || rest[0] == '('
	}
	rest, ok := strings.CutPrefix(name, parts[0])
	return ok && slices.ContainsFunc(separators, func(separator string) bool {
		next, ok := strings.CutPrefix(rest, separator)
		return ok && spells(next, parts[1:])
	})
}

// of returns the results of a named test.
func (cs cases) of(t Test) cases {
	var found cases
	for _, c := range cs {
		if c.in(t.File) && c.answersTo(t.Name) {
			found = append(found, c)
		}
	}
	return found
}

// near returns the labels of the tests most like t, those in its file first.
func (cs cases) near(t Test, limit int) []string {
	want := pairs(t.Name)
	scores := map[string]float64{}
	for _, c := range cs {
		have, shared := pairs(c.name()), 0
		for pair := range have {
			if want[pair] {
				shared++
			}
		}
		score := float64(2*shared) / float64(len(have)+len(want)+1)
		if c.File != "" && c.in(t.File) {
			score += 0.5
		}
		scores[c.label()] = score
	}
	labels := make([]string, 0, len(scores))
	for label := range scores {
		labels = append(labels, label)
	}
	slices.SortFunc(labels, func(a, b string) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) })
	return labels[:min(limit, len(labels))]
}

func pairs(name string) map[string]bool {
	name = strings.ToLower(name)
	set := map[string]bool{}
	for i := 2; i <= len(name); i++ {
		set[name[i-2:i]] = true
	}
	return set
}

var (
	nameParts  = lazy.MustCompile(` > | › |::`)
	identifier = lazy.MustCompile(`^[\w.#]+$`)
)

// writtenIn reports whether a file's source has the test. It stands in for a
// report where the file does not build.
func (t Test) writtenIn(source string) bool {
	if path.Ext(t.File) == ".go" {
		return lazy.MustCompile(`\bfunc\s+` + regexp.QuoteMeta(goFunction(t.Name)) + `\s*\(`).MatchString(source)
	}
	parts := nameParts.Split(t.Name, -1)
	own := parts[len(parts)-1]
	if i := strings.IndexAny(own, "[("); i > 0 {
		own = own[:i]
	}
	if identifier.MatchString(own) {
		own = own[strings.LastIndexAny(own, ".#")+1:]
	}
	return own != "" && strings.Contains(strings.ReplaceAll(source, `\`, ""), strings.ReplaceAll(own, `\`, ""))
}

var goTestName = lazy.MustCompile(`(?:^|\.)((?:Test|Example|Fuzz)[\pL\pN_]*)(?:/|$)`)

// goFunction returns the function that holds a Go test or subtest.
func goFunction(name string) string {
	if m := goTestName.FindStringSubmatch(name); m != nil {
		return m[1]
	}
	return strings.ToValidUTF8(name, "")
}
