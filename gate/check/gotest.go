package check

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

// goEvents reads `go test -json` line by line, and keeps the output of a test
// only until it passes.
type goEvents struct {
	r *reader
	// running holds the output so far, by package and test. The test "" is the
	// package itself.
	running map[string]map[string]*capped
	builds  map[string]*capped
	// explained marks the packages in which a test failed.
	explained map[string]bool
	modules   map[string]string
}

func (r *reader) goEvents() *goEvents {
	return &goEvents{r: r, running: map[string]map[string]*capped{}, builds: map[string]*capped{}, explained: map[string]bool{}}
}

func note(in map[string]*capped, key, text string) {
	if in[key] == nil {
		in[key] = &capped{limit: 8 * maxMessage}
	}
	_, _ = in[key].Write([]byte(text)) // it never fails
}

func noted(in map[string]*capped, key string) string {
	if in[key] == nil {
		return ""
	}
	return in[key].data.String()
}

// take reports whether the line was an event.
func (g *goEvents) take(line string) bool {
	var e struct{ Action, Package, Test, Output, ImportPath, FailedBuild string }
	if !strings.HasPrefix(line, "{") || json.Unmarshal([]byte(line), &e) != nil || e.Action == "" || e.Package+e.ImportPath == "" {
		return false
	}
	g.r.Reported = true
	if e.Package == "" {
		note(g.builds, e.ImportPath, e.Output)
		return true
	}
	if g.running[e.Package] == nil {
		g.running[e.Package] = map[string]*capped{}
	}
	tests := g.running[e.Package]
	ended, isEnd := map[string]status{"pass": passed, "fail": failed, "skip": skipped}[e.Action]
	switch {
	case e.Action == "run":
		note(tests, e.Test, "")
	case e.Action == "output" && tests[e.Test] != nil:
		note(tests, e.Test, e.Output)
	case e.Action == "output":
		note(tests, "", e.Output)
	case isEnd && e.Test == "":
		g.endPackage(e.Package, ended == failed, noted(g.builds, e.FailedBuild))
	// A pass counts only for a test that began, and a failure always.
	case isEnd && (tests[e.Test] != nil || ended == failed):
		g.end(e.Package, e.Test, ended, noted(tests, e.Test))
		delete(tests, e.Test)
	}
	return true
}

func (g *goEvents) end(pkg, test string, s status, output string) {
	g.explained[pkg] = g.explained[pkg] || s.bad()
	g.r.add(testCase{Unit: pkg, Names: strings.Split(test, "/"), File: g.folder(pkg), Go: true, Status: s, Message: output})
}

func (g *goEvents) endPackage(pkg string, failed bool, build string) {
	tests := g.running[pkg]
	for _, test := range slices.Sorted(maps.Keys(tests)) {
		if test != "" && !strings.HasPrefix(test, "Benchmark") {
			g.end(pkg, test, unfinished, noted(tests, test))
		}
	}
	if failed && !g.explained[pkg] {
		g.r.broke(cmp.Or(g.folder(pkg), pkg), cmp.Or(build, noted(tests, "")))
	}
	delete(g.running, pkg)
}

// finish ends the packages that were still running when the output stopped.
func (g *goEvents) finish() {
	for _, pkg := range slices.Sorted(maps.Keys(g.running)) {
		g.endPackage(pkg, false, "")
	}
}

var moduleLine = lazy.MustCompile(`(?m)^\s*module\s+"?([^\s"]+)`)

// folder returns a package's folder in the tree, or "" if no module has it.
func (g *goEvents) folder(pkg string) string {
	if g.modules == nil {
		g.modules = map[string]string{}
		for _, file := range g.r.files.named()["go.mod"] {
			m := moduleLine.FindStringSubmatch(g.r.files.text(file))
			if m != nil && (g.modules[m[1]] == "" && !foreign(file) || folderOf(file) == g.r.dir) {
				g.modules[m[1]] = path.Dir(file)
			}
		}
	}
	if strings.HasPrefix(pkg, "./") {
		return path.Join(g.r.dir, pkg) // go found no package there to name
	}
	for module := pkg; module != "." && module != "/"; module = path.Dir(module) {
		if dir, ok := g.modules[module]; ok {
			return path.Join(dir, strings.TrimPrefix(pkg, module))
		}
	}
	return ""
}
