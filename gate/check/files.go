package check

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/handoff/plain"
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

// manifests are the names of files that say which dependencies there are.
var manifests = strings.Fields(`go.mod go.sum go.work go.work.sum package.json package-lock.json npm-shrinkwrap.json composer.json
	packages.lock.json pnpm-lock.yaml pnpm-workspace.yaml yarn.lock uv.lock poetry.lock Cargo.lock Pipfile.lock Gemfile.lock
	composer.lock pyproject.toml Cargo.toml libs.versions.toml setup.py Pipfile Gemfile pom.xml build.gradle build.gradle.kts
	settings.gradle settings.gradle.kts gradle.lockfile Directory.Packages.props`)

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
	name := path.Base(file)
	switch ext := path.Ext(name); ext {
	case ".csproj", ".fsproj", ".vbproj", ".sln", ".slnx":
		return true
	case ".txt", ".in":
		return strings.Contains(name, "requirements") || ext == ".txt" && path.Base(path.Dir(file)) == "requirements"
	}
	return slices.Contains(manifests, name)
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
	// paths are those of files, and sorted.
	paths []string
	files []workspace.File
	load  func(name string) ([]byte, error)
	// byName finds paths by their last element; see named.
	byName map[string][]string
	// links lists a tree's symbolic links.
	links []string
	// failure is the first that came of reading a file.
	failure error
}

// newListing lists files that are in order of path.
func newListing(files []workspace.File, load func(string) ([]byte, error)) *listing {
	l := &listing{load: load, paths: make([]string, len(files)), files: files}
	for i, f := range files {
		if l.paths[i] = f.Path; f.Mode == linkMode {
			l.links = append(l.links, f.Path)
		}
	}
	return l
}

func listTree(ctx context.Context, repo *workspace.Repo, tree workspace.Tree) (*listing, error) {
	files, err := repo.Files(ctx, tree)
	return newListing(files, func(name string) ([]byte, error) { return repo.ReadFile(ctx, tree, name) }), err
}

func listFS(fsys fs.FS) *listing {
	var files []workspace.File
	// A folder that cannot be read holds no stack that could be run.
	_ = fs.WalkDir(fsys, ".", func(name string, d fs.DirEntry, _ error) error {
		switch {
		case d == nil:
		case !d.IsDir():
			files = append(files, workspace.File{Path: name, ID: name})
		case name != "." && foreign(name+"/file"):
			return fs.SkipDir
		}
		return nil
	})
	slices.SortFunc(files, func(a, b workspace.File) int { return strings.Compare(a.Path, b.Path) })
	return newListing(files, func(name string) ([]byte, error) { return fs.ReadFile(fsys, name) })
}

func (l *listing) has(elements ...string) bool {
	_, found := slices.BinarySearch(l.paths, path.Join(elements...))
	return found
}

// named returns the paths by their last element.
func (l *listing) named() map[string][]string {
	if l.byName == nil {
		l.byName = make(map[string][]string, len(l.paths))
		for _, file := range l.paths {
			l.byName[path.Base(file)] = append(l.byName[path.Base(file)], file)
		}
	}
	return l.byName
}

// text returns a file's text, or "" if it has none.
func (l *listing) text(elements ...string) string {
	if !l.has(elements...) {
		return ""
	}
	data, err := l.load(path.Join(elements...))
	if l.failure == nil && !errors.Is(err, fs.ErrNotExist) {
		l.failure = err
	}
	text, _ := plain.Decode(data)
	return text
}

// folders returns the project's own folders that hold a file with such a name.
func (l *listing) folders(globs ...string) []string {
	var dirs []string
	for name, files := range l.named() {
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
