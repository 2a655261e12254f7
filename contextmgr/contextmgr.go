package contextmgr

import (
	"fmt"
	"io/fs"

	"github.com/lockflight/lockflight/contextmgr/internal/glob"
)

// A Library is a repository's context as it was when it was loaded. It is safe
// for concurrent use.
type Library struct {
	// Files lists every context file that was read, outer folders first.
	Files []*File
	// Problems lists what could not be read, or had to be guessed.
	Problems []Problem

	fsys   fs.FS
	byPath map[string]*File
	skills map[[2]string]*File // by scope and name
}

// Kind is the format of a file.
type Kind string

// The kinds of file.
const (
	AgentsMD    Kind = "agents-md"
	ClaudeMD    Kind = "claude-md"
	CopilotMain Kind = "copilot-instructions"
	CopilotRule Kind = "copilot-rule"
	ClaudeRule  Kind = "claude-rule"
	CursorRule  Kind = "cursor-rule"
	// Import is a file that is read only because another names it with @.
	Import Kind = "import"
	Skill  Kind = "skill"
	// Note is a file in [MemoryBank], and Knowledge one in [KnowledgeBase].
	Note      Kind = "note"
	Knowledge Kind = "knowledge"
)

// The folders of a repository's memory.
const (
	MemoryBank    = ".github/memorybank"
	KnowledgeBase = "docs/kb"
)

// Tier returns "instructions", "skills" or "memory".
func (k Kind) Tier() string {
	switch k {
	case Skill:
		return "skills"
	case Note, Knowledge:
		return "memory"
	}
	return "instructions"
}

// A File is one context file. All paths are from the repository's root.
type File struct {
	Path string
	Kind Kind
	// Source is the whole file, decoded, so its lines are the file's.
	Source string
	// Text is what an agent is given: the body, with no front matter.
	Text string
	// Name is a skill's name. Description is its description, a rule's, or a note's title.
	Name, Description string
	// Scope is the folder that the file covers and that its globs start from,
	// which is "." for the whole repository.
	Scope string
	// Always says that it applies to everything in Scope.
	Always bool
	Globs  []Glob
	// Imports lists the files that it names with @.
	Imports []string
	// Folder is a skill's folder, and Resources lists the other files in it.
	Folder    string
	Resources []string
	// Scripts are those of a skill's resources that can be run.
	Scripts []Script
	// Manual says that agents are not told of it: only a person calls on it, or
	// an earlier skill has its name.
	Manual bool

	real string
}

// A Glob is one pattern of a rule.
type Glob struct {
	// Pattern is as it was written.
	Pattern string
	Line    int

	compiled glob.Pattern
	scope    string
}

// Match reports whether the rule's own editor would match a path. A pattern
// that starts with ! matches what it takes away.
func (g Glob) Match(path string) bool { return g.compiled.Match(path, g.scope) }

// A Problem is something wrong with a file. Line is 0 if it is the whole file.
type Problem struct {
	Path string `json:"path"`
	Line int    `json:"line,omitempty"`
	Text string `json:"text"`
}

// String returns the place and the text.
func (p Problem) String() string {
	if p.Line == 0 {
		return p.Path + ": " + p.Text
	}
	return fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.Text)
}

// Tokens estimates the tokens in so many bytes of text, at four bytes each.
func Tokens(bytes int) int { return (bytes + 3) / 4 }
