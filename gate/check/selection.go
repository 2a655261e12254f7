package check

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

const filesMark = "{files}"

// flags matches the rest of a command line that has no paths and no operators.
const flags = `(?: +"?-[^\s&|;<>]+)*`

// A runner is a test command that can be narrowed to some files.
type runner struct {
	line  lazy.Regexp
	files string
	// widens says that it runs a file that it is given, even one that the whole
	// suite leaves out.
	widens bool
	// flag goes before the files.
	flag string
}

var (
	goRunner = runner{line: lazy.MustCompile(`^(?:\S+="off" |\$env:\S+ = "off"; )?go test` + flags + ` \./\.\.\.$`), files: "**/*.go"}
	runners  = []*runner{
		&goRunner,
		{lazy.MustCompile(`^node` + flags + ` --test` + flags + `$`), "**/*." + scriptExtensions, true, ""},
		{lazy.MustCompile(`^[\w -]*\bvitest run` + flags + `$`), "**/*." + scriptExtensions, false, ""},
		{lazy.MustCompile(`^[\w -]*\bjest` + flags + `$`), "**/*." + scriptExtensions, true, " --runTestsByPath"},
		{lazy.MustCompile(`^[\w ./\\-]*\bpytest` + flags + `$`), "**/*.py", true, ""},
	}
	// ownFiles tells the languages of the runners that cannot be narrowed.
	ownFiles = map[string]string{
		"dotnet test": "**/*.{cs,fs,vb}", "cargo test": "**/*.rs", "playwright test": "**/*." + scriptExtensions,
	}
)

func (c Command) runner() *runner {
	if c.Select != "" {
		return &runner{files: "**", widens: true}
	}
	for _, r := range runners {
		if r.line.MatchString(strings.TrimSpace(c.Run)) && !strings.Contains(c.Run, " -run") {
			return r
		}
	}
	return nil
}

func (c Command) mayRun(file string) bool {
	if r := c.runner(); r != nil {
		return under(c.Dir, file) && matches([]string{r.files}, file)
	}
	for tool, glob := range ownFiles {
		if strings.Contains(c.Run, tool) {
			return under(c.Dir, file) && matches([]string{glob}, file)
		}
	}
	return under(c.Dir, file)
}

// covering returns the commands that may run a file. If none is likely, all are.
func (cs Commands) covering(file string) Commands {
	found := slices.DeleteFunc(slices.Clone(cs), func(c Command) bool {
		// A Go module leaves out the modules inside it.
		return !c.mayRun(file) || c.runner() == &goRunner && slices.ContainsFunc(cs, func(inner Command) bool {
			return inner.runner() == &goRunner && inner.mayRun(file) && len(inner.Dir) > len(c.Dir)
		})
	})
	if len(found) == 0 {
		return cs
	}
	return found
}

// line returns what runs the given tests, and maybe more. With none, or for a
// command that cannot be narrowed, it runs them all. A test with no name stands
// for its file.
func (c Command) line(shell dialect, tests []Test) string {
	r := c.runner()
	if r == nil || len(tests) == 0 || slices.ContainsFunc(tests, func(t Test) bool { return !c.mayRun(t.File) }) {
		return c.Run
	}
	var paths, names []string
	for _, t := range tests {
		file := relative(c.Dir, t.File)
		if r == &goRunner {
			file, names = path.Dir(file), append(names, regexp.QuoteMeta(goFunction(t.Name)))
		}
		paths = append(paths, shell.quote(strings.TrimSuffix("./"+file, "/.")))
	}
	slices.Sort(paths)
	slices.Sort(names)
	list, run := strings.Join(slices.Compact(paths), " "), strings.TrimSpace(c.Run)
	switch {
	case c.Select != "":
		return strings.ReplaceAll(c.Select, filesMark, list)
	case r == &goRunner && names[0] == "":
		return strings.TrimSuffix(run, "./...") + list
	case r == &goRunner:
		return strings.TrimSuffix(run, "./...") + "-run " + shell.quote("^("+strings.Join(slices.Compact(names), "|")+")$") + " " + list
	case strings.Contains(run, "--test-reporter-destination") && !strings.Contains(run, "=spec"):
		run += nodeSpec
	}
	return run + r.flag + " " + list
}

var goJSON = lazy.MustCompile(`\bgo test\b.* -json\b`)

// reports says whether the command is known to report each test.
func (c Command) reports() bool {
	return len(c.Reports) > 0 || strings.Contains(c.Run, reportsVariable) || goJSON.MatchString(c.Run) || c.isCargo()
}

var namedReport = lazy.MustCompile(reportsVariable + `/([\w.-]+\.(?:xml|json))\b`)

// ownReport returns the glob of the command's reports. A usual runner that is
// told where to write one writes no other, so any other is the tested code's.
func (c Command) ownReport() string {
	if named := namedReport.FindStringSubmatch(c.Run); named != nil && c.Select == "" && c.runner() != nil && strings.Count(c.Run, reportsVariable) == 1 {
		return named[1]
	}
	return "**/" + reportFiles
}

func (c Command) isCargo() bool {
	return strings.Contains(c.Run, "cargo test") && strings.Contains(c.Run, "2>&1")
}
