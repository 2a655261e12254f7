package workspace

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A Policy says which files an agent may change. The zero Policy allows none.
//
// Two rules hold under every policy. docs/kb/requirements.md belongs to people.
// lockflight.yaml, CI definitions, git hooks and agents' instructions may be
// changed only if they are in Named.
type Policy struct {
	// Summary tells the agent what it may change, in a sentence or two.
	Summary string
	// Allow returns nil, or why the change is refused, in words that a model
	// can act on.
	Allow func(Change) error
	// Named lists the files that a person approved by name.
	Named []string
	// Lines opens single lines of files that are not in Named.
	Lines Lines

	adopted Tree // the outcome of the engine's own change, which is not judged
}

// Allow returns the policy of changing any file that matches one of the globs,
// in which ** crosses folders.
func Allow(globs ...string) Policy {
	if len(globs) == 0 {
		return Policy{}
	}
	list := strings.Join(globs, ", ")
	return Policy{
		Summary: "You may change the files that match " + list + ".",
		Allow: func(c Change) error {
			if !matchesAny(globs, c.Path) {
				return fmt.Errorf("only files that match %s may be changed", list)
			}
			return nil
		},
	}
}

// Without returns the policy less some files and folders, which the engine writes.
func (p Policy) Without(paths ...string) Policy {
	allow := p.Allow
	if allow == nil || len(paths) == 0 {
		return p
	}
	p.Summary += " Leave " + strings.Join(paths, " and ") + " to the engine."
	p.Allow = func(c Change) error {
		changed := strings.ToLower(c.Path) + "/"
		for _, path := range paths {
			if own := strings.ToLower(path) + "/"; strings.HasPrefix(changed, own) || strings.HasPrefix(own, changed) {
				return errors.New("the engine writes " + path + ", and no agent changes it")
			}
		}
		return allow(c)
	}
	return p
}

// ReadOnly reports whether the policy allows nothing.
func (p Policy) ReadOnly() bool { return p.Allow == nil }

const peoplesFile = "docs/kb/requirements.md"

// steering matches, in lower case, the files that steer lockflight, CI or agents.
var steering = []string{
	"lockflight.{yaml,yml}", ".gitmodules", ".mcp.json", ".vscode/mcp.json",
	".{github,gitea,forgejo}/{workflows,actions}/**", "**/azure-pipelines*.{yml,yaml}", ".azure-pipelines/**",
	".{pipelines,azuredevops,circleci,buildkite,ci}/**", ".gitlab-ci.yml", ".travis.yml", "bitbucket-pipelines.yml", "**/jenkinsfile",
	".{husky,githooks}/**", ".pre-commit-config.yaml", "{,.}lefthook.{yml,yaml}",
	"**/{agents,claude,claude.local}.md", "**/.{claude,cursor,agents,codex}/**", ".cursorrules",
	"**/.github/copilot-instructions.md", "**/.github/{instructions,agents,skills,prompts,hooks}/**",
}

// Steers reports whether a file is one that an agent may change only by name.
func Steers(path string) bool {
	lower := strings.ToLower(path)
	// A link in place of one of these folders would redirect all that is in it.
	return matchesAny(steering, lower) || lower == ".github"
}

// Check returns nil, or why the policy refuses the change.
func (p Policy) Check(c Change) error {
	switch {
	case p.ReadOnly():
		return errors.New("this agent may not change files")
	case strings.HasPrefix(peoplesFile+"/", strings.ToLower(c.Path)+"/"):
		return errors.New(peoplesFile + " belongs to people, and no agent changes it")
	case Steers(c.Path) && !slices.Contains(p.Named, c.Path) && !p.Lines.opens(c):
		return errors.New("it steers lockflight, CI or agents, and may be changed only if the approved plan names it")
	}
	return p.Allow(c)
}

func matchesAny(globs []string, path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		ok, _ := doublestar.Match(glob, path) // a malformed glob matches nothing
		return ok
	})
}

// A Violation is a change that a policy refused. Unless Kept, it was undone.
type Violation struct {
	Change
	Why string `json:"why"`
	// Saved is the ref that keeps the files as they were before the undoing.
	Saved string `json:"saved,omitempty"`
	// Kept says that the change is still there, because the checkout is the user's.
	Kept bool `json:"kept,omitempty"`
}

// String says what was undone and why.
func (v Violation) String() string {
	if v.Kept {
		return fmt.Sprintf("%s was %s, and that must be taken back before the run can go on: %s", v.Path, v.Op, v.Why)
	}
	return fmt.Sprintf("%s was %s and has been put back: %s", v.Path, v.Op, v.Why)
}
