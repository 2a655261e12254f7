package agentfile

import (
	"slices"
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

// fromCopilot holds what each of Copilot's names, in lower case, grants in Claude's words.
var fromCopilot = map[string][]string{
	"read": {"Read"}, "read/readfile": {"Read"}, "readfile": {"Read"},
	"search": {"Grep", "Glob"}, "search/textsearch": {"Grep"}, "textsearch": {"Grep"}, "grep": {"Grep"},
	"search/filesearch": {"Glob"}, "filesearch": {"Glob"}, "glob": {"Glob"},
	"edit": {"Edit", "Write"}, "edit/editfiles": {"Edit"}, "editfiles": {"Edit"}, "multiedit": {"Edit"},
	"edit/createfile": {"Write"}, "createfile": {"Write"}, "write": {"Write"},
	"edit/editnotebook": {"NotebookEdit"}, "notebookedit": {"NotebookEdit"},
	"execute": {"Bash"}, "shell": {"Bash"}, "powershell": {"Bash"}, "bash": {"Bash"},
	"runcommands": {"Bash"}, "execute/runinterminal": {"Bash"}, "runinterminal": {"Bash"},
	"web": {"WebFetch", "WebSearch"}, "web/fetch": {"WebFetch"}, "fetch": {"WebFetch"}, "webfetch": {"WebFetch"}, "websearch": {"WebSearch"},
	"agent": {"Agent"}, "custom-agent": {"Agent"}, "agent/runsubagent": {"Agent"}, "task": {"Agent"},
	"todo": {"TodoWrite"}, "todos": {"TodoWrite"}, "todowrite": {"TodoWrite"},
}

// toCopilot lists the names that sync writes, each before those that it includes.
var toCopilot = []string{
	"read", "search", "search/textSearch", "search/fileSearch", "edit", "edit/editFiles", "edit/createFile", "edit/editNotebook",
	"execute", "web", "web/fetch", "agent", "todo",
}

var (
	claudeTools = []string{"Read", "Grep", "Glob", "Edit", "Write", "NotebookEdit", "Bash", "WebFetch", "WebSearch", "Agent", "TodoWrite"}
	olderNames  = map[string]string{"Task": "Agent", "MultiEdit": "Edit"}
	// toolSets look like servers in a Copilot name, and are built in.
	toolSets    = []string{"read", "search", "edit", "execute", "web", "agent", "todo", "vscode", "browser", "runcommands", "runtasks"}
	copilotMCP  = lazy.MustCompile(`^([\w-]+)/([\w-]+|\*)$`)
	claudeMCP   = lazy.MustCompile(`^mcp__([\w-]+?)(?:__([\w-]+|\*))?$`)
	harmlessSet = []string{"Read", "Grep", "Glob", "WebFetch", "WebSearch", "TodoWrite"}
)

// Granted returns, in Claude's words, the tools that the agent is sure to have,
// and those of its own that have no equal there or that another key restricts.
// For an agent with no limit, the first are all of the built-in tools.
func (a Agent) Granted() (granted, dropped []string) {
	names := a.Tools
	if a.AllTools {
		names = claudeTools
	}
	for _, name := range names {
		equal := []string{name}
		if !a.AllTools {
			equal = a.Side.inClaudesWords(name)
		}
		kept := slices.DeleteFunc(slices.Clone(equal), a.restricts)
		if len(kept) == 0 || len(kept) < len(equal) {
			dropped = append(dropped, name)
		}
		for _, tool := range kept {
			if !slices.Contains(granted, tool) {
				granted = append(granted, tool)
			}
		}
	}
	return granted, dropped
}

func (s Side) inClaudesWords(name string) []string {
	if s == Copilot {
		if m := copilotMCP.FindStringSubmatch(name); m != nil && isServer(m[1]) {
			return []string{"mcp__" + m[1] + "__" + m[2]}
		}
		return fromCopilot[strings.ToLower(name)]
	}
	if m := claudeMCP.FindStringSubmatch(name); m != nil && m[2] == "" {
		return []string{name + "__*"}
	} else if m != nil || slices.Contains(claudeTools, name) {
		return []string{name}
	} else if newer := olderNames[name]; newer != "" {
		return []string{newer}
	}
	return nil
}

func isServer(name string) bool {
	return !slices.Contains(toolSets, strings.ToLower(name)) && !strings.Contains(name, "__")
}

// restricts reports whether a key other than tools takes away any part of a tool.
func (a Agent) restricts(tool string) bool {
	if _, listed := a.doc.Get("agents"); listed && tool == "Agent" && !slices.Contains(listOf(a.doc, "agents"), "*") {
		return true
	}
	hooks, _ := a.doc.Get("hooks")
	guarded := a.doc.Text("permissionMode") == "plan" || strings.Contains(strings.ToLower(hooks.Raw), "pretooluse")
	if guarded && !slices.Contains(harmlessSet, tool) {
		return true
	}
	covers := func(wide, narrow string) bool {
		prefix, wild := strings.CutSuffix(wide, "*")
		return strings.EqualFold(wide, narrow) || wild && strings.HasPrefix(narrow, prefix)
	}
	for _, item := range listOf(a.doc, "disallowedTools") {
		item, _, _ = strings.Cut(item, "(")
		for word := range strings.FieldsSeq(item) {
			for _, denied := range append(Claude.inClaudesWords(word), word) {
				if covers(denied, tool) || covers(tool, denied) {
					return true
				}
			}
		}
	}
	return false
}

// toolsFor returns the agent's tools in a side's words. With all, it has no limit.
func (a Agent) toolsFor(side Side) (tools []string, all bool, dropped []string) {
	if side == a.Side {
		return a.Tools, a.AllTools, nil
	}
	granted, dropped := a.Granted()
	if a.AllTools && len(dropped)+len(listOf(a.doc, "disallowedTools")) == 0 {
		return nil, true, nil
	} else if side == Claude {
		return granted, false, dropped
	}
	lacks := func(tool string) bool { return !slices.Contains(granted, tool) }
	for _, name := range toCopilot {
		if row := fromCopilot[strings.ToLower(name)]; !slices.ContainsFunc(row, lacks) {
			tools = append(tools, name)
			granted = slices.DeleteFunc(granted, func(tool string) bool { return slices.Contains(row, tool) })
		}
	}
	for _, tool := range granted {
		if m := claudeMCP.FindStringSubmatch(tool); m != nil && isServer(m[1]) {
			tools = append(tools, m[1]+"/"+m[2])
		} else {
			dropped = append(dropped, tool)
		}
	}
	return tools, false, dropped
}
