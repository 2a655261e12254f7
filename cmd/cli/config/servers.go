package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/lockflight/lockflight/agent/tool/lsp"
	"github.com/lockflight/lockflight/agent/tool/mcp"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/internal/lazy"
)

// An MCPServer is a command, a URL, or an entry in an editor's file. The fields
// that [mcp.Server] has too mean the same, and add to that entry.
type MCPServer struct {
	Command []string          `yaml:"command"`
	Dir     string            `yaml:"dir"`
	Env     []string          `yaml:"env"`
	Read    []string          `yaml:"read"`
	Docker  bool              `yaml:"docker"`
	URL     string            `yaml:"url"`
	Headers map[string]string `yaml:"headers"`
	Timeout time.Duration     `yaml:"timeout"`
	// From is the editor's file, and Name the entry in it if that has another name.
	From string `yaml:"from"`
	Name string `yaml:"name"`
	// Inputs answers what that entry would ask a person.
	Inputs map[string]string `yaml:"inputs"`
	// Loaded is the server that all this describes.
	Loaded mcp.Server `yaml:"-"`
}

// A LanguageServer serves the files of one glob.
type LanguageServer struct {
	Command []string `yaml:"command"`
	// Off leaves the files without a server, even a usual one.
	Off      bool     `yaml:"off"`
	Language string   `yaml:"language"`
	Options  JSON     `yaml:"options"`
	Env      []string `yaml:"env"`
	Read     []string `yaml:"read"`
	Network  bool     `yaml:"network"`
	Docker   bool     `yaml:"docker"`
}

// JSON is a mapping that is passed on as it is.
type JSON json.RawMessage

// UnmarshalYAML implements [yaml.Unmarshaler].
func (j *JSON) UnmarshalYAML(node *yaml.Node) (err error) {
	var value map[string]any
	if err = node.Decode(&value); err == nil {
		*j, err = json.Marshal(value)
	}
	if err != nil {
		return mismatch(node, "options", "a mapping that JSON can hold")
	}
	return nil
}

// LanguageServers returns those under lsp. Where globs overlap, the longer comes first and wins.
func (c *Config) LanguageServers() (servers []lsp.Server) {
	for _, glob := range slices.SortedFunc(maps.Keys(c.LSP), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		s := c.LSP[glob]
		servers = append(servers, lsp.Server{
			Files: fromRoot(glob), Command: s.Command, Language: s.Language, Options: json.RawMessage(s.Options),
			Grants: sandbox.Grants{Env: s.Env, Read: s.Read, Network: s.Network, Docker: s.Docker},
		})
	}
	return servers
}

// MCPServers returns those under mcp, and by agent the servers and tools named for it.
func (c *Config) MCPServers() (servers map[string]mcp.Server, agents map[string][]string) {
	servers, agents = map[string]mcp.Server{}, map[string][]string{}
	for name, s := range c.MCP {
		servers[name] = s.Loaded
	}
	for name, a := range c.Agents {
		if len(a.MCP) > 0 {
			agents[name] = a.MCP
		}
	}
	return servers, agents
}

func checkServers(c *Config, s source) error {
	for _, glob := range slices.Sorted(maps.Keys(c.LSP)) {
		switch server, key := c.LSP[glob], "lsp."+glob; {
		case !doublestar.ValidatePattern(fromRoot(glob)) || !strings.ContainsAny(glob, "*.?/"):
			return s.faultf(key, `is not a glob; name the server's files, as in "**/*.al"`)
		case server.Off == (len(server.Command) > 0):
			return s.faultf(key, "needs either command or `off: true`; give one of them")
		case oneLine(server.Command):
			return s.faultf(key+".command", "is run with no shell; give each argument as an entry, as in [some-server, --stdio]")
		case !server.Off:
			server.Command[0] = programPath(s.root, server.Command[0])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.MCP)) {
		server := c.MCP[name]
		if err := server.load(name, s); err != nil {
			return err
		}
		c.MCP[name] = server
	}
	for _, name := range slices.Sorted(maps.Keys(c.Agents)) {
		for _, given := range c.Agents[name].MCP {
			server, tool, single := strings.Cut(given, mcp.Separator)
			switch _, ok := c.MCP[server]; {
			case len(c.MCP) == 0:
				return s.faultf("agents."+name+".mcp", "has %q, and there are no servers; describe it under mcp", given)
			case !ok:
				return s.faultf("agents."+name+".mcp", "has %q, which is neither SERVER nor SERVER__TOOL; %s", given, suggest(server, slices.Sorted(maps.Keys(c.MCP))))
			case single && (tool == "" || strings.Contains(tool, "*")):
				return s.faultf("agents."+name+".mcp", "has %q; name one tool in full, or write %s for all that are read-only", given, server)
			}
		}
	}
	return nil
}

// oneLine reports whether a command was written as a shell would take it.
func oneLine(command []string) bool {
	return len(command) == 1 && strings.Contains(command[0], " ") && !strings.ContainsAny(strings.Fields(command[0] + " .")[0], `/\`)
}

// programPath makes a program's path absolute. A relative one is in the user's
// checkout, so that it is never a file that agents have edited.
func programPath(root, program string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(program, "~/") {
		return filepath.Join(home, program[2:])
	}
	if filepath.IsAbs(program) || !strings.ContainsAny(program, `/\`) || strings.HasPrefix(program, "$") {
		return program
	}
	return filepath.Join(root, fromRoot(program))
}

var serverName = lazy.MustCompile(`^[A-Za-z0-9]+([_-][A-Za-z0-9]+)*$`)

func (m *MCPServer) load(name string, s source) error {
	key, files := "mcp."+name, os.DirFS(s.root)
	server := mcp.Server{Command: slices.Clone(m.Command), URL: m.URL, Headers: map[string]string{}}
	switch {
	case !serverName.MatchString(name) || len(name) > 32:
		return s.faultf(key, "cannot name a server; use up to 32 letters and digits, with a single - or _ between words")
	case m.From != "" && (len(m.Command) > 0 || m.URL != ""):
		return s.faultf(key, "has from as well as command or url; give one of them")
	case m.From == "" && (m.Name != "" || m.Inputs != nil):
		return s.faultf(key, "has name or inputs, which go with from; add from, or remove them")
	case oneLine(m.Command):
		return s.faultf(key+".command", "is run with no shell; give each argument as an entry, as in [npx, some-server]")
	case m.Dir != "" && !fs.ValidPath(fromRoot(m.Dir)):
		return s.faultf(key+".dir", "is %q; give a folder from the repository's root", m.Dir)
	case m.From != "":
		text, err := readText(files, fromRoot(m.From))
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) {
			return s.faultf(key+".from", "is %q, which is no file in the repository; give .mcp.json or .vscode/mcp.json", m.From)
		} else if err == nil {
			server, err = mcp.Entry(text, cmp.Or(m.Name, name), s.root, m.Inputs)
		}
		if err != nil {
			return s.faultf(key+".from", "is %q: %v", m.From, err)
		}
	}
	maps.Copy(server.Headers, m.Headers)
	server.Env, server.Read, server.Docker, server.Timeout = append(server.Env, m.Env...), m.Read, m.Docker, m.Timeout
	if err := server.Validate(); err != nil {
		return s.faultf(key, "%v", err)
	}
	ownFile := func(word string) bool {
		_, err := fs.Stat(files, fromRoot(word))
		return err == nil && strings.ContainsAny(word, `./\`)
	}
	if m.Dir != "" || server.Dir == "" && slices.ContainsFunc(server.Command, ownFile) {
		server.Dir = filepath.Join(s.root, fromRoot(m.Dir))
	}
	if len(server.Command) > 0 {
		server.Command[0] = programPath(cmp.Or(server.Dir, s.root), server.Command[0])
	}
	m.Loaded = server
	return nil
}
