// Package doccheck holds the public packages to what a reader of go doc needs.
package doccheck

import (
	"cmp"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// unrunnable says why no Example of a package can have checked output.
var unrunnable = map[string]string{
	"cmd/cli/clitest":                        "it needs a test",
	"handoff/journal/journaltest":            "it needs a test",
	"orchestrator/tracker/ado/adotest":       "it needs a test",
	"orchestrator/tracker/gitea/giteatest":   "it needs a test",
	"orchestrator/tracker/github/githubtest": "it needs a test",
	"orchestrator/temporal":                  "it needs two servers",
}

func TestPublicPackagesAreDocumented(t *testing.T) {
	packages := load(t, os.DirFS("../.."))
	require.Subset(t, slices.Collect(maps.Keys(packages)), append(slices.Collect(maps.Keys(unrunnable)), "handoff"))
	assert.Empty(t, faults(packages))
}

func TestEachLackIsFound(t *testing.T) {
	packages := load(t, fstest.MapFS{
		"bare/a.go":       {Data: []byte("package bare\nconst C = 1\nvar V int\nfunc F() {}\ntype T int\nfunc (T) String() string\nfunc New() T")},
		"stale/a.go":      {Data: []byte("// Package stale has [F], [Gone], [bare.T.String], [bare.Gone] and [io.Reader].\npackage stale\n// F is.\nfunc F() {}")},
		"stale/a_test.go": {Data: []byte("package stale\nfunc ExampleF() { F() }")},
		"internal/a/a.go": {Data: []byte("package a\nfunc F() {}")},
	})
	assert.ElementsMatch(t, []string{
		"bare: no package comment", "bare: no Example",
		"bare: C has no comment", "bare: V has no comment", "bare: F has no comment",
		"bare: T has no comment", "bare: T.String has no comment", "bare: New has no comment",
		"stale: no Example has checked output", "stale: [Gone] names nothing", "stale: [bare.Gone] names nothing",
	}, faults(packages))
}

// A public package is what its documentation shows.
type public struct {
	name, comment string
	examples      []*doc.Example
	// comments has that of each exported name, and members the fields and interfaces' methods.
	comments map[string]string
	members  []string
}

func load(t *testing.T, module fs.FS) map[string]public {
	fset, files := token.NewFileSet(), map[string][]*ast.File{}
	require.NoError(t, fs.WalkDir(module, ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && name != "." && (d.Name()[0] == '.' || slices.Contains([]string{"internal", "testdata", "examples"}, d.Name())) {
			return fs.SkipDir
		} else if err != nil || path.Ext(name) != ".go" {
			return err
		}
		source, err := fs.ReadFile(module, name)
		require.NoError(t, err)
		file, err := parser.ParseFile(fset, name, source, parser.ParseComments)
		files[path.Dir(name)] = append(files[path.Dir(name)], file)
		return err
	}))
	packages := map[string]public{}
	for dir, all := range files {
		examples := doc.Examples(all...)
		p, err := doc.NewFromFiles(fset, all, dir)
		require.NoError(t, err)
		if p.Name != "main" && p.Name != "" {
			packages[dir] = summarise(p, examples)
		}
	}
	return packages
}

func summarise(p *doc.Package, examples []*doc.Example) public {
	s := public{name: p.Name, comment: p.Doc, examples: examples, comments: map[string]string{}}
	values, funcs := slices.Concat(p.Consts, p.Vars), p.Funcs
	for _, t := range p.Types {
		s.comments[t.Name] = t.Doc
		values, funcs = slices.Concat(values, t.Consts, t.Vars), slices.Concat(funcs, t.Funcs)
		for _, m := range t.Methods {
			s.comments[t.Name+"."+m.Name] = m.Doc
		}
		ast.Inspect(t.Decl, func(n ast.Node) bool {
			if field, ok := n.(*ast.Field); ok {
				for _, name := range field.Names {
					s.members = append(s.members, t.Name+"."+name.Name)
				}
			}
			return true
		})
	}
	for _, f := range funcs {
		s.comments[f.Name] = f.Doc
	}
	for _, v := range values {
		for _, spec := range v.Decl.Specs {
			spec := spec.(*ast.ValueSpec)
			for _, name := range spec.Names {
				s.comments[name.Name] = v.Doc + spec.Doc.Text() + spec.Comment.Text()
			}
		}
	}
	return s
}

func (p public) has(name string) bool {
	_, declared := p.comments[name]
	return declared || slices.Contains(p.members, name)
}

// link matches a doc link, with its package's name if it has one.
var link = regexp.MustCompile(`(?:^|[\s(])\[\*?(?:([a-z]+)\.)?([A-Z]\w*(?:\.\w+)?)\]`)

// code matches a line of a code block, in which brackets make no link.
var code = regexp.MustCompile(`(?m)^\t.*`)

func faults(packages map[string]public) (found []string) {
	byName := map[string]public{}
	for _, p := range packages {
		byName[p.name] = p
	}
	for dir, p := range packages {
		report := func(fault string) { found = append(found, dir+": "+fault) }
		if !strings.HasPrefix(p.comment, "Package "+p.name+" ") {
			report("no package comment")
		}
		if len(p.examples) == 0 {
			report("no Example")
		} else if unrunnable[dir] == "" && !slices.ContainsFunc(p.examples, func(e *doc.Example) bool { return e.Output != "" }) {
			report("no Example has checked output")
		}
		text := p.comment
		for name, comment := range p.comments {
			if text += comment; comment == "" {
				report(name + " has no comment")
			}
		}
		for _, m := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			if target, ours := byName[cmp.Or(m[1], p.name)]; ours && !target.has(m[2]) {
				report(strings.TrimLeft(m[0], " \t\n(") + " names nothing")
			}
		}
	}
	slices.Sort(found)
	return found
}
