// Package editor lets the chat agent of Claude Code or Copilot drive runs on the
// ide backend.
//
// [Plan] gives the files that a repository needs for that: an agent for each of
// lockflight's own, entry agents that hand a run's tasks to those, and settings
// that make the editor ask before a command speaks for the person. [Server]
// offers the same verbs over MCP, and none that approves.
package editor

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/rules"
	"github.com/lockflight/lockflight/contextmgr"
	"github.com/lockflight/lockflight/contextmgr/agentfile"
	"github.com/lockflight/lockflight/internal/lazy"
)

//go:embed entry drive.md
var texts embed.FS

// entries returns the agents that a person calls. Each ends with drive.md.
func entries() []agentfile.Agent {
	files, _ := fs.Glob(texts, "entry/*.md") // the pattern is well formed
	drive, _ := texts.ReadFile("drive.md")   // it is embedded
	var all []agentfile.Agent
	for _, file := range files {
		d, err := agent.LoadDefinition(texts, file)
		if err != nil {
			panic(err) // the files are part of the build, and a test loads them
		}
		all = append(all, agentfile.Agent{
			Name: d.Name, Side: agentfile.Claude, Description: d.Description, Body: d.Brief + "\n\n" + string(drive),
			Tools: []string{"Read", "Bash", "Agent", "mcp__" + serverName + "__*"},
		})
	}
	return all
}

// A task's sheet holds the whole brief, as the repository's settings and this
// release make it. A second copy here would be paid for twice and go stale.
const specialistBody = `You are lockflight's %s. You are given one task sheet, or the path of one. It holds your job, your input, the repository's rules and the schema of your handoff.

Read all of it and do that job, in the directory that it names. Run no lockflight command, and leave git alone. End with the handoff: one JSON value that fits the schema, and nothing else.`

func specialist(d agent.Definition, taken []agentfile.Agent) agentfile.Agent {
	file := rules.AgentFile(d)
	if slices.ContainsFunc(taken, func(a agentfile.Agent) bool { return a.Name == file.Name }) {
		file.Name += "-task"
	}
	if !slices.Contains(file.Tools, "Read") {
		file.Tools = append(file.Tools, "Read")
	}
	file.Description = "Only for lockflight's " + d.Name + " tasks. " + d.Description
	file.Body = fmt.Sprintf(specialistBody, d.Name)
	return file
}

const sealFormat = "\n\n<!-- Written by `lockflight agents sync --builtin` (%.6x), which leaves it alone once it is edited. -->"

var sealAtEnd = lazy.MustCompile(`\n\n<!-- Written by .*-->$`)

// sealed returns the agent's body, with a digest by which an edit shows.
func sealed(a agentfile.Agent) string {
	body := sealAtEnd.ReplaceAllString(strings.TrimSpace(a.Body), "")
	tools, _ := a.Granted()
	slices.Sort(tools)
	return body + fmt.Sprintf(sealFormat, sha256.Sum256(fmt.Appendf(nil, "%q %q %q", a.Description, body, tools)))
}

// Plan returns what to write in the repository, for the entry agents and those
// that are defined. An agent is left out if a file of its name is not just as
// lockflight wrote it, and kept lists those files.
func Plan(repository fs.FS, defined []agent.Definition) (plan agentfile.Plan, kept []contextmgr.Problem) {
	set, all := agentfile.Load(repository), entries()
	for _, d := range defined {
		all = append(all, specialist(d, all))
	}
	var ours []agentfile.Agent
	for _, a := range all {
		if i := slices.IndexFunc(set.Agents, func(b agentfile.Agent) bool { return b.Name == a.Name && b.Body != sealed(b) }); i >= 0 {
			kept = append(kept, contextmgr.Problem{Path: set.Agents[i].Path, Text: "it is your own, so lockflight's " + a.Name + " was not written"})
			continue
		}
		a.Body = sealed(a)
		ours = append(ours, a)
	}
	plan = set.Export(ours, true)
	for _, p := range permissions {
		if text, changed, err := p.merge(repository); err != nil {
			plan.Conflicts = append(plan.Conflicts, agentfile.Conflict{Path: p.file, Text: err.Error()})
		} else if changed {
			plan.Writes = append(plan.Writes, agentfile.Write{Path: p.file, Text: text, Notes: []string{"the editor now asks you before an agent approves, replies or consents"}})
		}
	}
	return plan, kept
}
