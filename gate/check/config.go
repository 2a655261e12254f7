// Package check proves a change with the project's own tests. The engine runs
// them itself, in a checkout that agents cannot write, and reads their reports.
//
// [RunBaseline] records how things stand before the change. [Red] passes tests
// that fail without the change, and [Green] a change that makes them pass and
// breaks nothing. [Install], [Lint] and [Strength] do the work around those two,
// and [ReportOf] gathers the evidence for a pull request. Tests that were written
// with the code, or after it, need only [Green].
//
// Each run of a command is recorded in the journal by its tree, and used again by
// later gates, rounds and passes. Only a failure is run again, to see that it holds.
//
// The gates need a workspace, and a function that gives the [Proof] which the work
// claims. They find the commands with [Detect], unless [With] or an engine's options
// give a [Config]. [TestPolicy] and [CodePolicy] keep the writers of tests and of
// code out of each other's files.
package check

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"
)

// Config holds a project's checks. What is nil is detected; an empty list
// turns a check off.
type Config struct {
	// Setup installs dependencies, with the network.
	Setup Commands `yaml:"setup,omitempty"`
	// Test runs the tests, and leaves reports in $LOCKFLIGHT_REPORTS.
	Test Commands `yaml:"test,omitempty"`
	Lint Commands `yaml:"lint,omitempty"`
	// Install brings lock files up to date, with the network.
	Install Commands `yaml:"install,omitempty"`
	// TestFiles holds the globs of the files that only a test writer changes.
	TestFiles []string `yaml:"test_files,omitempty"`
	// Strength is the time that [Strength] may take. The default is two minutes.
	Strength time.Duration `yaml:"strength,omitempty"`
}

// A Command is one shell line and what it may reach.
type Command struct {
	Run string `yaml:"run,omitempty"`
	// Via is [CI] for tests that a [Remote] runs. Such a command has no line,
	// and is the only one of [Config.Test].
	Via string `yaml:"via,omitempty"`
	// Dir is where it runs, relative to the repository's root.
	Dir string `yaml:"dir,omitempty"`
	// Select runs only some test files, whose quoted paths replace {files}.
	// The usual runners need none.
	Select string `yaml:"select,omitempty"`
	// Reports holds globs, relative to Dir, for a runner that cannot be told
	// where to write its reports.
	Reports []string `yaml:"reports,omitempty,flow"`
	// Env names the user's variables that it gets, and Read the paths outside
	// the repository that it may read.
	Env     []string `yaml:"env,omitempty,flow"`
	Read    []string `yaml:"read,omitempty,flow"`
	Network bool     `yaml:"network,omitempty"`
	Docker  bool     `yaml:"docker,omitempty"`
	// Timeout is ten minutes by default.
	Timeout time.Duration `yaml:"timeout,omitempty"`
}

var commandKeys = []string{"run", "via", "dir", "select", "reports", "env", "read", "network", "docker", "timeout"}

// String returns the line, and its folder if it has one.
func (c Command) String() string {
	if c.Via == CI {
		return "CI"
	}
	if c.Dir == "" {
		return c.Run
	}
	return c.Run + " (in " + c.Dir + ")"
}

// Commands run in order. In YAML they are a string, a mapping, or a list of those.
type Commands []Command

// IsZero keeps an empty list in YAML, where it means something.
func (cs Commands) IsZero() bool { return cs == nil }

// UnmarshalYAML reads any of the three forms.
func (cs *Commands) UnmarshalYAML(node *yaml.Node) error {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	*cs = make(Commands, len(items))
	for i, item := range items {
		if err := (*cs)[i].decode(item); err != nil {
			return err
		}
	}
	return nil
}

func (c *Command) decode(node *yaml.Node) error {
	switch node.Kind {
	case yaml.AliasNode:
		return c.decode(node.Alias)
	case yaml.ScalarNode:
		if err := node.Decode(&c.Run); err != nil {
			return err
		}
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			if key := pair[0]; !slices.Contains(commandKeys, key.Value) {
				return fmt.Errorf("line %d: unknown key %q in a command; use %s", key.Line, key.Value, strings.Join(commandKeys, ", "))
			}
		}
		if err := node.Decode(c); err != nil {
			return err
		}
	default:
		return fmt.Errorf("line %d: a command is a string, or a mapping with the key run", node.Line)
	}
	if err := c.validate(); err != nil {
		return fmt.Errorf("line %d: %w", node.Line, err)
	}
	return nil
}

func (c Command) validate() error {
	switch {
	case c.Via != "" && c.Via != CI:
		return fmt.Errorf("via is %q; write ci, or leave it out", c.Via)
	case c.Via == CI && digest(c) != digest(Command{Via: CI}):
		return errors.New("via: ci runs nothing here, so it takes no other key; remove them")
	case c.Via == "" && strings.TrimSpace(c.Run) == "":
		return fmt.Errorf("a command has nothing to run; give it %q, or write [] for no command", "run")
	case c.Dir != "" && !filepath.IsLocal(c.Dir):
		return fmt.Errorf("dir %q is outside the repository; give a path from its root", c.Dir)
	case c.Select != "" && !strings.Contains(c.Select, filesMark):
		return fmt.Errorf("select has no %s; put that where the test files go", filesMark)
	case c.Timeout < 0:
		return fmt.Errorf("timeout %s is negative; write a time such as 20m", c.Timeout)
	}
	if i := slices.IndexFunc(c.Env, func(name string) bool { return strings.Contains(name, "=") }); i >= 0 {
		name, _, _ := strings.Cut(c.Env[i], "=")
		return fmt.Errorf("env takes names only; write %s there, or set the value in run", name)
	}
	return validGlobs("reports", c.Reports)
}

// validate holds the rules that span several keys.
func (c Config) validate() error {
	switch {
	case slices.Concat(c.Setup, c.Lint, c.Install).viaCI():
		return errors.New("only checks.test can be via: ci; give the other checks a command, or []")
	case c.viaCI() && len(c.Test) > 1:
		return errors.New("via: ci stands for all of checks.test; remove its other commands")
	}
	return validGlobs("checks.test_files", c.TestFiles)
}

func validGlobs(key string, globs []string) error {
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) || !filepath.IsLocal(strings.ReplaceAll(glob, "*", "x")) {
			return fmt.Errorf("%s: %q is not a glob inside the repository; write one such as spec/**", key, glob)
		}
	}
	return nil
}

// MarshalYAML returns the shortest form.
func (cs Commands) MarshalYAML() (any, error) {
	items := make([]any, len(cs))
	for i, c := range cs {
		if items[i] = c; digest(c) == digest(Command{Run: c.Run}) {
			items[i] = c.Run
		}
	}
	if len(items) == 1 {
		return items[0], nil
	}
	return items, nil
}

type configKey struct{}

// With returns a context in which the gates use the user's configuration. Read
// it from the user's checkout, never from files that agents edit. Without it,
// everything is detected.
func With(ctx context.Context, c Config) context.Context {
	return context.WithValue(ctx, configKey{}, c)
}

func configOf(ctx context.Context) Config {
	c, _ := ctx.Value(configKey{}).(Config)
	return c
}
