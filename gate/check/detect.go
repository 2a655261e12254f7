package check

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/internal/memo"
)

// ErrNoTestCommand is for a tree that has code, but no test command to be found.
var ErrNoTestCommand = errors.New("this repository has code, but no test command was found; set checks.test in lockflight.yaml")

// Detect returns the checks for the stacks in fsys, and the stacks' names. The
// commands are spelt for the shell, which is "sh" or "PowerShell".
func Detect(fsys fs.FS, shell string) (Config, []string) {
	d := detect(listFS(fsys), shell)
	return d.Config, d.stacks
}

// Resolve returns c with what it lacks detected in a tree. A tree with no code
// needs no test command.
func (c Config) Resolve(ctx context.Context, repo *workspace.Repo, tree workspace.Tree, shell string) (Config, error) {
	tree, err := repo.TreeOf(ctx, string(tree)) // a name such as HEAD is nothing to remember it by
	if err != nil {
		return Config{}, err
	}
	files, err := listTree(ctx, repo, tree)
	if err != nil {
		return Config{}, err
	}
	d, err := detectTree(files, tree, shell)
	if err != nil {
		return Config{}, err
	}
	if c = c.filled(d.Config); len(c.Test) == 0 && d.hasCode {
		return Config{}, ErrNoTestCommand
	}
	return c, c.validate()
}

func (c Config) filled(from Config) Config {
	fill := func(given, detected Commands) Commands {
		if given == nil {
			return detected
		}
		given = slices.Clone(given)
		for i := range given {
			given[i].Dir = cleanPath(given[i].Dir)
		}
		return given
	}
	if c.viaCI() {
		from = Config{TestFiles: from.TestFiles} // the toolchain may be on the server alone
	}
	c.Setup, c.Test = fill(c.Setup, from.Setup), fill(c.Test, from.Test)
	c.Lint, c.Install = fill(c.Lint, from.Lint), fill(c.Install, from.Install)
	if len(c.TestFiles) == 0 {
		c.TestFiles = from.TestFiles
	}
	return c
}

// A detection is what was found in one listing.
type detection struct {
	Config
	stacks  []string
	hasCode bool

	files *listing
	shell dialect
}

func detect(files *listing, shell string) *detection {
	d := &detection{files: files, shell: dialect(shell)}
	d.TestFiles, d.hasCode = conventions(files.paths)
	d.findGo()
	d.findNode()
	d.findPython()
	d.findDotnet()
	d.findJVM()
	d.findCargo()
	return d
}

// detections are by tree, since every gate asks for the base's.
var detections memo.Cache[detection]

// detectTree is detect for the listing of a tree.
func detectTree(files *listing, tree workspace.Tree, shell string) (detection, error) {
	d, err := detections.Get(string(tree)+shell, func() (detection, int, error) {
		d := *detect(files, shell)
		d.files = nil
		return d, 1 << 10 * (1 + len(d.Test)), files.failure
	})
	d.Setup, d.Test, d.Lint, d.Install = slices.Clone(d.Setup), slices.Clone(d.Test), slices.Clone(d.Lint), slices.Clone(d.Install)
	d.TestFiles = slices.Clone(d.TestFiles)
	return d, err
}

// found adds a stack and its test command.
func (d *detection) found(stack string, test Command) {
	if test.Dir != "" {
		stack += " in " + test.Dir
	}
	d.stacks, d.Test = append(d.stacks, stack), append(d.Test, test)
}

func (cs *Commands) add(dir string, lines ...string) {
	for _, line := range lines {
		*cs = append(*cs, Command{Run: line, Dir: dir})
	}
}

// A dialect spells the few things in which the shells differ.
type dialect string

const powerShell dialect = "PowerShell"

const reportsVariable = "LOCKFLIGHT_REPORTS"

func (s dialect) either(sh, ps string) string {
	if s == powerShell {
		return ps
	}
	return sh
}

// report returns a quoted path in the folder for reports.
func (s dialect) report(name string) string {
	return strings.TrimSuffix(`"`+s.either("$", "$env:")+reportsVariable+"/"+name, "/") + `"`
}

// reportFlag returns a flag whose value is a path in the folder for reports.
func (s dialect) reportFlag(flag, name string) string {
	return s.either(flag+"="+s.report(name), `"`+flag+"="+s.report(name)[1:])
}

// with returns line with a variable set to a quoted value.
func (s dialect) with(name, value, line string) string {
	return s.either(name+"="+value+" ", "$env:"+name+" = "+value+"; ") + line
}

// PowerShell takes typographic quotes for plain ones.
var powerShellQuotes = strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛")

func (s dialect) quote(word string) string {
	return "'" + s.either(strings.ReplaceAll(word, "'", `'\''`), powerShellQuotes.Replace(word)) + "'"
}
