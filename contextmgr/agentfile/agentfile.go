// Package agentfile reads the custom agents of Claude Code (.claude/agents) and
// Copilot (.github/agents), and keeps the two folders the same.
//
//	plan := agentfile.Load(os.DirFS(root)).Plan()
//	err := plan.Apply(root)
//
// A copy never has more tools than its source, and keeps the keys that only its
// own editor knows. [Set.Export] writes agents that have no file yet.
package agentfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/contextmgr"
	"github.com/lockflight/lockflight/contextmgr/internal/front"
	"github.com/lockflight/lockflight/contextmgr/internal/tree"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

// Side is an editor's format.
type Side string

// The two sides.
const (
	Claude  Side = "claude"
	Copilot Side = "copilot"
)

// Folder returns where a side keeps its agents.
func (s Side) Folder() string {
	if s == Copilot {
		return ".github/agents"
	}
	return ".claude/agents"
}

func (s Side) other() Side {
	if s == Copilot {
		return Claude
	}
	return Copilot
}

// An Agent is one agent file.
type Agent struct {
	// Name is the same on both sides: a slug of Claude's name key, or of Copilot's file name.
	Name        string `json:"name"`
	Side        Side   `json:"side"`
	Path        string `json:"path"`
	Description string `json:"description"`
	Body        string `json:"-"`
	// Tools are in the side's own words. With AllTools the file sets no limit.
	Tools    []string `json:"tools"`
	AllTools bool     `json:"all_tools"`
	// Source is the whole file, decoded.
	Source string `json:"-"`

	doc   front.Document
	crlf  bool
	fault string // why it cannot be synced
}

// A Set is the agents of a repository.
type Set struct {
	// Agents are in order of name, with Claude's first.
	Agents   []Agent
	Problems []contextmgr.Problem

	fsys   fs.FS
	unread []string
}

// Load reads both folders. A file that cannot be read is listed in Problems.
func Load(fsys fs.FS) *Set {
	s := &Set{fsys: fsys}
	refuse := func(name string, err error) {
		s.unread = append(s.unread, name)
		s.Problems = append(s.Problems, contextmgr.Problem{Path: name, Text: "not read: " + tree.Cause(err)})
	}
	for _, side := range []Side{Claude, Copilot} {
		for _, e := range tree.Files(fsys, side.Folder(), refuse) {
			if name := strings.ToLower(path.Base(e.Path)); !strings.HasSuffix(name, ".md") || name == "readme.md" {
				continue
			}
			a, problems, err := read(fsys, e, side)
			if err != nil {
				refuse(e.Path, err)
				continue
			}
			s.Agents, s.Problems = append(s.Agents, a), append(s.Problems, problems...)
		}
	}
	slices.SortStableFunc(s.Agents, func(a, b Agent) int { return cmp.Compare(a.Name, b.Name) })
	for i := 1; i < len(s.Agents); i++ {
		if a, b := &s.Agents[i-1], &s.Agents[i]; a.Name == b.Name && a.Side == b.Side {
			b.fault = fmt.Sprintf("%s is also the name of %s; rename one", b.Name, a.Path)
			s.Problems = append(s.Problems, contextmgr.Problem{Path: b.Path, Text: b.fault})
		}
	}
	return s
}

// ErrOutside is what [Read] returns for a path or a link that leaves the repository.
var ErrOutside = tree.ErrOutside

// Read reads one file, in Copilot's format if its folder or its name says so and
// otherwise in Claude's. It fails if it cannot tell which tools the file allows.
func Read(fsys fs.FS, name string) (Agent, error) {
	side := Claude
	if strings.HasPrefix(name, Copilot.Folder()+"/") || strings.HasSuffix(name, ".agent.md") {
		side = Copilot
	}
	e, err := tree.Find(fsys, name)
	if err != nil {
		return Agent{}, err
	}
	a, _, err := read(fsys, e, side)
	if _, fault := unreadableTools(a.doc); err == nil && fault != "" {
		return Agent{}, errors.New(fault)
	}
	return a, err
}

var notInSlug = lazy.MustCompile(`[^a-z0-9]+`)

func slug(name string) string {
	name = notInSlug.ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), 64)], "-")
}

const maxCopilotBody = 30000

func read(fsys fs.FS, e tree.Entry, side Side) (a Agent, problems []contextmgr.Problem, err error) {
	err = e.Use(fsys, func(data []byte) error {
		source, err := plain.Decode(data)
		a = parse(source, e.Path, side)
		a.crlf = slices.Contains(data, '\r')
		return err
	})
	note := func(line int, text string) {
		problems = append(problems, contextmgr.Problem{Path: e.Path, Line: line, Text: text})
	}
	for _, fault := range a.doc.Faults {
		note(fault.Line, fault.Text)
	}
	line, fault := unreadableTools(a.doc)
	switch a.fault = fault; {
	case fault != "":
	case a.Name == "":
		a.fault = "its name has no letter from a to z or digit; rename it"
	case side == Claude && (a.doc.Text("name") == "" || a.doc.Text("description") == ""):
		a.fault = "Claude Code skips an agent with no name or description; add both"
	case a.doc.Text("description") == "":
		note(1, "Copilot may skip an agent with no description; add one")
	case side == Copilot && len([]rune(a.Body)) > maxCopilotBody:
		note(a.doc.BodyLine, "GitHub takes no more than 30,000 characters of an agent's text; shorten it")
	}
	if a.fault != "" {
		note(max(line, 1), a.fault)
	}
	return a, problems, err
}

func parse(source, name string, side Side) Agent {
	doc := front.Parse(source)
	stem := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path.Base(name)), ".md"), ".agent")
	a := Agent{Name: slug(stem), Side: side, Path: name, Body: strings.TrimSpace(doc.Body), Source: source, doc: doc}
	if side == Claude {
		a.Name = slug(cmp.Or(doc.Text("name"), stem))
	}
	a.Description = cmp.Or(doc.Text("description"), doc.Text("name"), stem)
	_, limited := doc.Get("tools")
	a.Tools = listOf(doc, "tools")
	if a.AllTools = !limited || slices.Contains(a.Tools, "*"); a.AllTools {
		a.Tools = []string{}
	}
	return a
}

func listOf(doc front.Document, key string) []string {
	field, _ := doc.Get(key)
	items := []string{}
	for _, value := range field.Values {
		items = append(items, front.SplitOutside(value.Text, "(", ")")...)
	}
	return items
}

var buriedTools = lazy.MustCompile(`(?im)^\s*(?:disallowed)?tools\b\s*[:=\[]`)

// unreadableTools says where and why the file's limits on tools are in doubt.
func unreadableTools(doc front.Document) (line int, fault string) {
	const text = "its tools cannot be read; write them as one list, such as tools: [Read, Grep]"
	isLimit := func(key string) bool {
		return strings.EqualFold(key, "tools") || strings.EqualFold(key, "disallowedTools")
	}
	for _, f := range doc.Fields {
		empty := !f.List && f.Text() == "" && strings.EqualFold(f.Key, "tools")
		if isLimit(f.Key) && (f.Nested || empty) || f.Guessed && buriedTools.MatchString(f.Raw) {
			return f.Line, text
		}
	}
	for _, f := range doc.Faults {
		if f.Key == "" || isLimit(f.Key) {
			return f.Line, "its front matter is broken, so its tools are in doubt; mend it"
		}
	}
	return 0, ""
}
