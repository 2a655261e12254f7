package mcp_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/agent/tool/mcp"
	"github.com/lockflight/lockflight/cmd/cli/clitest"
	"github.com/lockflight/lockflight/cmd/cli/config"
	"github.com/lockflight/lockflight/internal/sample"
	"github.com/lockflight/lockflight/internal/testenv"
)

func TestADryRunWithBothKindsOfServer(t *testing.T) {
	t.Parallel()
	servers := filepath.Dir(testenv.Server(t, "typescript-language-server"))
	b := new(board)
	p := clitest.Sample(t, map[string]string{
		".mcp.json":       `{"mcpServers": {"board": {"type": "http", "url": "${BOARD}"}}}`,
		"lockflight.yaml": "mcp: {board: {from: .mcp.json}}\nagents: {coder: {mcp: [board, board__post]}}\n",
	}, agenttest.Script{"coder": {sample.Codes(
		agenttest.Call("references", agenttest.Args{"path": sample.Source, "symbol": "price"}),
		agenttest.Call("board__echo", agenttest.Args{"text": "heard"}), agenttest.Call("board__post", agenttest.Args{}), sample.Fix(),
	)}})
	p.Run("doctor").Refused("servers")
	p.Env["BOARD"] = serve(t, b.handler())
	assert.Contains(t, strings.Join(strings.Fields(p.Run("doctor").Exits(0).Stdout), " "), "npm install -g typescript-language-server")
	p.Env["PATH"] += string(filepath.ListSeparator) + servers
	assert.Regexp(t, `(?s)typescript-language-server for .*coder gets board__echo, board__picture,\s+board__post`, p.Run("doctor").Exits(0).Stdout)

	p.Deliver("--dry-run").Exits(0)
	assert.Regexp(t, `(?s)test/price.test.js:2:.*heard.*this is a dry run`, p.LastPrompt("coder"))
	assert.Zero(t, b.posts.Load())
	panel := p.Model.Requests("review-*")
	require.Greater(t, len(panel), 1)
	for _, r := range panel {
		assert.Equal(t, panel[0].Tools, r.Tools)
	}
	assert.Equal(t, []string{"definition", "grep", "hover", "list_files", "read_diff", "read_file", "references", "symbols", "submit"}, panel[0].ToolNames())
	assert.Regexp(t, `(?s)Tool calls: board__echo 1, .*references\s+1`, p.Run("log", sample.Run).Exits(0).Stdout)
}

func TestNoServerIsStartedForTheEditorsAgent(t *testing.T) {
	t.Parallel()
	b := new(board)
	p := clitest.Sample(t, map[string]string{
		"lockflight.yaml": "mcp: {board: {url: '" + serve(t, b.handler()) + "'}}\nagents: {analyzer: {mcp: [board]}}\n",
	}, nil)
	p.Run("deliver", sample.ItemFile, "--model", "ide").Exits(3)
	assert.Contains(t, p.Run("next", sample.Run).Exits(0).Stdout, "# Task analyzer-")
	assert.Zero(t, b.requests.Load())
}

const editorFile = "\ufeff" + `{
	// as VS Code allows
	"inputs": [{"id": "org", "type": "promptString"}, {"id": "domain", "default": "wiki"}],
	"servers": {
		"Azure DevOps": {"command": "npx", "args": ["ado", "${input:org}", "${input:domain}"], "env": {"WAIT": 3600000, "GONE": null, "T": "${env:T}"},},
		"own": {"command": "node", "args": ["${workspaceFolder}/server.js"]},
		"old": {"type": "sse", "url": "http://127.0.0.1/sse"},
	},
} // the end`

func load(t *testing.T, settings string) (*config.Config, string, error) {
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{config.File: settings, ".vscode/mcp.json": editorFile, ".mcp.json": `{"mcpServers": {"playwright": {"command": "npx"}}}`, "tools/s.js": "", "bad.json": "{"})
	cfg, err := config.Load(dir, nil)
	return cfg, dir, err
}

func TestSettings(t *testing.T) {
	t.Parallel()
	cfg, dir, err := load(t, `
mcp:
  ado: {from: .vscode\mcp.json, name: Azure DevOps, inputs: {org: contoso}, env: [MORE]}
  own: {from: .vscode/mcp.json}
  local: {command: [node, tools/s.js]}
lsp: {"*.al": {command: [tools/al], options: {a: [1]}}, "old/**/*.al": {off: true}}`)
	require.NoError(t, err)
	servers, _ := cfg.MCPServers()
	assert.Equal(t, mcp.Server{Command: []string{"npx", "ado", "contoso", "wiki"}, Env: []string{"T=${env:T}", "WAIT=3600000", "MORE"}, Headers: map[string]string{}}, servers["ado"])
	assert.Equal(t, []string{dir + "/server.js", dir, dir}, []string{servers["own"].Command[1], servers["own"].Dir, servers["local"].Dir})
	languages := cfg.LanguageServers()
	assert.Equal(t, "old/**/*.al", languages[0].Files)
	assert.Equal(t, []string{filepath.Join(dir, "tools", "al")}, languages[1].Command)
	assert.JSONEq(t, `{"a": [1]}`, string(languages[1].Options))

	for settings, want := range map[string]string{
		"mcp: {a: {}}": "either command or url", "mcp: {a__b: {command: [x]}}": "cannot name a server", "mcp: {a: {url: example}}": "starts with https://",
		"mcp: {a: {command: [npx @some/server]}}": "no shell", "mcp: {a: {from: none.json}}": "no file in the repository", "mcp: {a: {from: ../x.json}}": "no file in the repository",
		"mcp: {a: {from: bad.json}}": "not a valid list", "mcp: {a: {from: .vscode/mcp.json}}": "it has Azure DevOps, old, own", "mcp: {old: {from: .vscode/mcp.json}}": "http endpoint",
		"mcp: {a: {from: .vscode/mcp.json, name: Azure DevOps}}": "inputs: {org: VALUE}", "agents: {coder: {mcp: [docs]}}": "no servers",
		"{mcp: {docs: {command: [x]}}, agents: {coder: {mcp: [doc]}}}": `did you mean "docs"`, "{mcp: {a: {command: [x]}}, agents: {coder: {mcp: [a__*]}}}": "one tool in full",
		"lsp: {go: {command: [x]}}": "not a glob", `lsp: {"*.al": {}}`: "either command", `lsp: {"*.al": {command: [x], options: [1]}}`: "a mapping",
	} {
		_, _, err := load(t, settings)
		assert.ErrorContains(t, err, "line 1", settings)
		assert.ErrorContains(t, err, want, settings)
	}
}

func TestTheManualsExamplesLoad(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "servers.md"))
	require.NoError(t, err)
	examples := regexp.MustCompile("(?s)```yaml(.*?)```").FindAllStringSubmatch(string(page), -1)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		_, _, err := load(t, example[1])
		assert.NoError(t, err)
	}
}
