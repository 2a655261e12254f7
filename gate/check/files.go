package check

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

const scriptExtensions = "{js,jsx,mjs,cjs,ts,tsx,mts,cts}"

// languages gives each family of source files its convention for test files.
var languages = []struct {
	extensions string
	tests      []string
}{
	{".go", []string{"**/*_test.go", "**/testdata/**"}},
	{".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte", []string{
		"**/*{.test,.spec,-test,_test}." + scriptExtensions, "**/{test,tests,e2e,__tests__,__mocks__,__fixtures__,__snapshots__}/**",
		"**/test.{js,mjs,cjs}", "**/*-snapshots/**",
	}},
	{".py", []string{"**/{test_*,*_test,tests,conftest}.py", "**/{test,tests}/**"}},
	{".java .kt .scala .groovy", []string{"**/src/{test,*Test,testFixtures}/**"}},
	{".cs .fs .vb", []string{"**/{*.Test,*Tests,Test,test,tests}/**", "**/*Tests.{cs,fs,vb}"}},
	{".rs", []string{"**/tests/**", "**/tests.rs"}},
	{".c .cc .cpp .rb .php .swift .ex .dart .hs .lua .pl .zig .clj .erl .al", []string{"**/{test,tests,Tests,spec}/**", "**/*{_test,_spec}.*"}},
}

// manifests matches, by name, the files that say which dependencies there are.
var manifests = lazy.MustCompile(`^(go\.(mod|sum|work|work\.sum)|(package|package-lock|npm-shrinkwrap|composer|packages\.lock)\.json|` +
	`pnpm-(lock|workspace)\.yaml|(yarn|uv|poetry|Cargo|Pipfile|Gemfile|composer)\.lock|(pyproject|Cargo|libs\.versions)\.toml|` +
	`.*requirements.*\.(txt|in)|setup\.py|Pipfile|Gemfile|pom\.xml|(build|settings)\.gradle(\.kts)?|gradle\.lockfile|` +
	`.*\.(csproj|fsproj|vbproj|sln|slnx)|Directory\.Packages\.props)$`)

// runnerFiles matches, by name, the files that say how tests are run.
var runnerFiles = []string{
	"{vitest,vite,jest,playwright,babel}.{config,workspace}.*", "{jest,vitest}[.-]setup.*", "setupTests.*", "node.config.json",
	".{babelrc,mocharc,swcrc,yarnrc,pnpmfile}*", ".npmrc", "tsconfig*.json", "{pytest,.pytest,tox}.{ini,toml}", "setup.cfg",
	"{sitecustomize,usercustomize,pytest,conftest}.py", "*.runsettings", "xunit.runner.json", "Directory.Build.{props,targets}",
	"{Makefile,GNUmakefile,justfile,Taskfile.yml}", "{mvnw,gradlew}{,.cmd,.bat}", "{maven,jvm}.config", "gradle.properties",
	"junit-platform.properties", ".gitattributes",
}

func matches(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

func isManifest(file string) bool {
	return manifests.MatchString(path.Base(file)) || path.Ext(file) == ".txt" && path.Base(path.Dir(file)) == "requirements"
}

// conventions returns the globs of test files for the languages among the
// files. With no code at all, any language may be coming.
func conventions(files []string) (globs []string, hasCode bool) {
	present := map[string]bool{}
	for _, file := range files {
		present[path.Ext(file)] = present[path.Ext(file)] || !strings.HasPrefix(file, ".")
	}
	var all []string
	for _, l := range languages {
		all = append(all, l.tests...)
		if slices.ContainsFunc(strings.Fields(l.extensions), func(ext string) bool { return present[ext] }) {
			globs = append(globs, l.tests...)
		}
	}
	if globs == nil {
		return unique(all), false
	}
	return unique(globs), true
}

// A listing is the files of a tree or a folder.
type listing struct {
	paths []string // sorted
	ids   map[string]string
	load  func(name string) ([]byte, error)
	// named finds paths by their last element.
	named map[string][]string
	// links lists a tree's symbolic links.
	links []string
}

func newListing(ids map[string]string, load func(string) ([]byte, error)) *listing {
	l := &listing{ids: ids, load: load, named: map[string][]string{}}
	for file := range ids {
		l.paths = append(l.paths, file)
	}
	slices.Sort(l.paths)
	for _, file := range l.paths {
		l.named[path.Base(file)] = append(l.named[path.Base(file)], file)
	}
	return l
}

func listTree(ctx context.Context, repo *workspace.Repo, tree workspace.Tree) (*listing, error) {
	files, err := repo.Files(ctx, tree)
	ids := make(map[string]string, len(files))
	var links []string
	for _, f := range files {
		if ids[f.Path] = f.ID; f.Mode == linkMode {
			links = append(links, f.Path)
		}
	}
	l := newListing(ids, func(name string) ([]byte, error) { return repo.ReadFile(ctx, tree, name) })
	l.links = links
	return l, err
}

func listFS(fsys fs.FS) *listing {
	ids := map[string]string{}
	// A folder that cannot be read holds no stack that could be run.
	_ = fs.WalkDir(fsys, ".", func(name string, d fs.DirEntry, _ error) error {
		switch {
		case d == nil:
		case !d.IsDir():
			ids[name] = name
		case name != "." && foreign(name+"/file"):
			return fs.SkipDir
		}
		return nil
	})
	return newListing(ids, func(name string) ([]byte, error) { return fs.ReadFile(fsys, name) })
}

func (l *listing) has(elements ...string) bool { return l.ids[path.Join(elements...)] != "" }

// text returns a file's text, or "" if it has none.
func (l *listing) text(elements ...string) string {
	if !l.has(elements...) {
		return ""
	}
	data, _ := l.load(path.Join(elements...))
	text, _ := plain.Decode(data)
	return text
}

// folders returns the project's own folders that hold a file with such a name.
func (l *listing) folders(globs ...string) []string {
	var dirs []string
	for name, files := range l.named {
		if !matches(globs, name) {
			continue
		}
		for _, file := range files {
			if !foreign(file) {
				dirs = append(dirs, folderOf(file))
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// holds reports whether one of the project's own files under dir matches.
func (l *listing) holds(dir string, globs ...string) bool {
	return slices.ContainsFunc(l.paths, func(file string) bool {
		return under(dir, file) && !foreign(file) && matches(globs, relative(dir, file))
	})
}

// foreign reports whether a file is a dependency's, a sample's or a tool's.
func foreign(file string) bool {
	for part := range strings.SplitSeq(folderOf(file), "/") {
		switch part {
		case "node_modules", "vendor", "third_party", "testdata", "fixtures", "examples", "venv", "site-packages":
			return true
		}
		if strings.HasPrefix(part, ".") || strings.HasPrefix(part, "_") && part != "__tests__" {
			return true
		}
	}
	return false
}

// folderOf returns a file's folder, which is "" for the root.
func folderOf(file string) string { return cleanPath(path.Dir(file)) }

func cleanPath(name string) string {
	if name = path.Clean(strings.ReplaceAll(name, `\`, "/")); name == "." {
		return ""
	}
	return name
}

func under(dir, file string) bool { return dir == "" || strings.HasPrefix(file, dir+"/") }

func relative(dir, file string) string { return strings.TrimPrefix(file, dir+"/") }

// outermost drops the folders that lie in another of a sorted list.
func outermost(dirs []string) []string {
	var kept []string
	for _, dir := range dirs {
		if !slices.ContainsFunc(kept, func(outer string) bool { return under(outer, dir) }) {
			kept = append(kept, dir)
		}
	}
	return kept
}

// unique drops repeats and keeps the order.
func unique(items []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool {
		repeat := seen[item]
		seen[item] = true
		return repeat
	})
}

// digest returns a short key for plain values.
func digest(values ...any) string {
	h := sha256.New()
	fmt.Fprintf(h, "%#v", values)
	return hex.EncodeToString(h.Sum(nil)[:12])
}

// A capped keeps the start of a stream, up to a limit.
type capped struct {
	data  bytes.Buffer
	limit int
}

func (c *capped) Write(p []byte) (int, error) {
	room := min(len(p), c.limit-c.data.Len())
	c.data.Write(p[:room])
	return len(p), nil
}
