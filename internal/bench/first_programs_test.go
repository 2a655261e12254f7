package bench

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/codingcli"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/internal/sample"
	"github.com/lockflight/lockflight/internal/testenv"
)

// A program is a real coding program, as a baseline.
type program struct {
	command, spec string
	// format is the one of clients that it speaks.
	format string
	// usual are its arguments by default. trim is added to them, and leaves it our
	// ground rules and as few tools as read files.
	usual, trim string
	// signIn returns its variables for a server, and may write to its home.
	signIn func(t testing.TB, url string) map[string]string
}

var programs = []program{{
	command: "claude", spec: "claude-code:sonnet", format: "messages",
	usual: "-p --model sonnet",
	trim:  "--system-prompt-file $HOME/ground.md --tools Read,Grep,Glob --permission-mode dontAsk --setting-sources= --strict-mcp-config --disable-slash-commands",
	signIn: func(_ testing.TB, url string) map[string]string {
		return map[string]string{"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": madeUpKey, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
	},
}, {
	command: "codex", spec: "codex", format: "responses",
	usual: "exec --json",
	// It describes far fewer tools to a model that it does not know.
	trim: "-m unknown --ignore-rules -s read-only -c model_instructions_file='$HOME/ground.md' -c web_search='disabled' -c project_doc_max_bytes=0 " +
		"-c skills.include_instructions=false -c agents.enabled=false -c features={plugins=false,hooks=false,multi_agent=false,goals=false}",
	signIn: func(t testing.TB, url string) map[string]string {
		testenv.Write(t, os.Getenv("HOME"), map[string]string{".codex/config.toml": fmt.Sprintf(`model_provider = "loopback"
analytics.enabled = false
model_providers.loopback = {name="loopback", base_url="%s/v1", env_key="LOOPBACK_KEY"}
`, url)})
		return map[string]string{"LOOPBACK_KEY": madeUpKey}
	},
}, {
	command: "copilot", spec: "copilot:claude-sonnet-4.5", format: "chat",
	usual: "--model claude-sonnet-4.5 --output-format json",
	trim:  "--agent ground --available-tools view,grep,glob --no-custom-instructions --disable-builtin-mcps --no-ask-user",
	signIn: func(_ testing.TB, url string) map[string]string {
		return map[string]string{
			"COPILOT_OFFLINE": "true", "COPILOT_PROVIDER_BASE_URL": url + "/v1", "COPILOT_PROVIDER_API_KEY": madeUpKey,
			"XDG_CACHE_HOME": filepath.Join(os.Getenv(testenv.Programs), "..", "..", "cache"), // it unpacks itself there
		}
	},
}}

// BenchmarkFirstRequestOfPrograms gives each program the bare item, by default
// and trimmed, and then has it stand in for the coder.
func BenchmarkFirstRequestOfPrograms(b *testing.B) {
	for _, p := range programs {
		b.Run(p.command, func(b *testing.B) {
			if testenv.Offline(b) {
				atTheCoder(b, func(r agent.Request) { p.measure(b, r) })
			}
		})
	}
}

func (p program) measure(b *testing.B, r agent.Request) {
	path, dir := testenv.Program(b, p.command), testenv.Repo(b, sample.Files(nil))
	b.Setenv("TMPDIR", b.TempDir()) // Codex wants its home outside the temporary folder
	report := func(unit string, send func(context.Context) error) {
		b.ReportMetric(float64(firstRequest(b, func(ctx context.Context, url string) error {
			for name, value := range p.signIn(b, url) {
				b.Setenv(name, value)
			}
			return send(ctx)
		})), unit)
	}
	byItself := func(args string) func(context.Context) error {
		return func(ctx context.Context) error {
			var said strings.Builder
			exit, err := sandbox.Supervise(ctx, sandbox.Command{
				Args: slices.Insert(strings.Fields(os.ExpandEnv(args)), 0, path), Dir: dir, Env: os.Environ(), Stdin: strings.NewReader(sample.Item), Stderr: &said,
			})
			return fmt.Errorf("exit code %d, %s: %w", exit, &said, err)
		}
	}
	b.ReportMetric(0, "ns/op")
	report("default-B", byItself(p.usual))
	testenv.Write(b, os.Getenv("HOME"), map[string]string{
		"ground.md": agent.Ground, ".copilot/agents/ground.agent.md": "---\nname: ground\ndescription: Codes.\n---\n" + agent.Ground,
	})
	report("trimmed-B", byItself(p.usual+" "+p.trim))
	report("as-our-coder-B", func(ctx context.Context) error {
		backend, err := codingcli.Open(p.spec, &codingcli.Options{Path: path})
		require.NoError(b, err)
		_, err = backend.Run(ctx, r)
		return err
	})
	b.ReportMetric(float64(ownFirstRequest(b, p.format, r)), "built-in-coder-B")
}
