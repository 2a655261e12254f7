package codingcli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/internal/lazy"
)

// Codex reads files only through its shell, which can read the whole machine, so
// it has no tool of its own here but apply_patch.
var codex = program{
	title: "Codex", command: "codex", npm: "@openai/codex", callsPerTurn: 3,
	variables: names(`CODEX_* OPENAI_* AZURE_OPENAI_* AWS_*`),
	prepare:   prepareCodex, hear: hearCodex,
}

const (
	codexTokenVariable = "LOCKFLIGHT_TOOLS_TOKEN"
	patchTool          = "apply_patch"
)

// codexSettings turn off all that an agent has no use for.
var codexSettings = []string{
	"approval_policy='never'", "web_search='disabled'", "project_doc_max_bytes=0", "skills.include_instructions=false",
	"notify=[]", "agents.enabled=false", "sandbox_workspace_write={writable_roots=[],exclude_slash_tmp=true,exclude_tmpdir_env_var=true}",
	"features={" + strings.Join(strings.Fields(`shell_tool shell_snapshot hooks plugins apps multi_agent goals memories view_image image_generation
		browser_use computer_use sleep_tool tool_suggest daemon_auto_start unbounded_connection_retries`), "=false,") + "=false}",
}

func prepareCodex(ctx context.Context, l *launch) error {
	passCodexKeys(l)
	// The user's own settings are loaded, for their provider and model. Trust that
	// they gave the repository would load its settings too.
	untrusted := []string{l.dir}
	if ws := l.request.Workspace; ws != nil {
		if main := filepath.Dir(ws.Repo().GitDir); main != l.dir {
			untrusted = append(untrusted, main)
		}
	}
	for i, dir := range untrusted {
		untrusted[i] = tomlString(dir) + "={trust_level='untrusted'}"
	}
	distrust := "projects={" + strings.Join(untrusted, ",") + "}"
	servers, err := codexServers(ctx, l, distrust)
	if err != nil {
		return err
	}
	if l.tools != nil {
		l.set(codexTokenVariable, l.tools.token)
		servers = append(servers, fmt.Sprintf("%s={url='%s',bearer_token_env_var='%s',required=true,default_tools_approval_mode='approve',"+
			"omit_tools_from=['deferred'],startup_timeout_sec=120,tool_timeout_sec=%d}", serverName, l.tools.url, codexTokenVariable, int(l.timeout.Seconds())+1))
	}
	system, err := l.write("system.md", agent.Ground)
	mode := "read-only"
	if l.writes() {
		mode = "workspace-write"
	}
	l.args = []string{"exec", "--json", "--ignore-rules", "--skip-git-repo-check", "--sandbox", mode}
	for _, setting := range append([]string{distrust, "model_instructions_file=" + tomlString(system), "mcp_servers={" + strings.Join(servers, ",") + "}"}, codexSettings...) {
		l.args = append(l.args, "-c", setting)
	}
	if l.model != "" {
		l.args = append(l.args, "--model", l.model)
	}
	if l.resumed != "" {
		l.args = append(l.args, "resume", l.resumed)
	}
	l.args = append(l.args, "-")
	return err
}

var (
	codexKeyLine = lazy.MustCompile(`env_key\s*=\s*\S+|env_http_headers\s*=\s*\{[^}]*|env_http_headers\][^[]*`)
	quotedName   = lazy.MustCompile(`=\s*["'](\w+)["']`)
)

// passCodexKeys adds the variables that the user's own model providers sign in with.
func passCodexKeys(l *launch) {
	settings, _ := os.ReadFile(userFile("CODEX_HOME", ".codex", "config.toml")) // Codex reports one that it cannot read
	for _, line := range codexKeyLine.FindAllString(string(settings), -1) {
		for _, m := range quotedName.FindAllStringSubmatch(line, -1) {
			if value := os.Getenv(m[1]); value != "" && !withheld.MatchString(m[1]) {
				l.set(m[1], value)
			}
		}
	}
}

// codexServers returns settings that turn off the user's own MCP servers, which
// may write to a tracker. Codex has no one switch for that.
func codexServers(ctx context.Context, l *launch, distrust string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	var list strings.Builder
	complaints := new(tail)
	exit, err := sandbox.Supervise(ctx, sandbox.Command{
		Args: []string{l.path, "-c", distrust, "-c", "features.plugins=false", "mcp", "list", "--json"}, Dir: l.dir, Env: l.env, Stdout: &list, Stderr: complaints,
	})
	if err != nil {
		return nil, err
	} else if exit != 0 || !gjson.Valid(list.String()) {
		return nil, l.failure(cmp.Or(complaints.String(), "it did not list its MCP servers"))
	}
	var settings []string
	for _, name := range gjson.Get(list.String(), "#.name").Array() {
		if name.Str == serverName {
			return nil, fmt.Errorf("your Codex settings have an MCP server named %s, as lockflight's own is; rename it", serverName)
		}
		settings = append(settings, tomlString(name.Str)+"={enabled=false}")
	}
	return settings, nil
}

// tomlString prefers single quotes, which pass through cmd.exe unharmed.
func tomlString(text string) string {
	if strings.Contains(text, "'") {
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
	}
	return "'" + text + "'"
}

func hearCodex(rep *report, event gjson.Result) {
	switch item := event.Get("item.type").Str; event.Get("type").Str {
	case "thread.started":
		rep.session = event.Get("thread_id").Str
	case "item.started":
		rep.seen.Calls++
	case "item.completed": // an item of type "error" is only a warning
		switch item {
		case "agent_message":
			rep.text = event.Get("item.text").Str
		case "file_change":
			rep.called = append(rep.called, patchTool)
		}
	case "turn.failed":
		rep.failure = event.Get("error.message").Str
	case "turn.completed":
		u := event.Get("usage")
		rep.done, rep.total = true, &agent.Usage{
			Input: u.Get("input_tokens").Int(), Cached: u.Get("cached_input_tokens").Int(),
			CacheWrite: u.Get("cache_write_input_tokens").Int(), Output: u.Get("output_tokens").Int(),
		}
		rep.seen.Calls++
	}
}
