package compat_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/cmd/cli/clitest"
	"github.com/lockflight/lockflight/internal/sample"
	"github.com/lockflight/lockflight/internal/testenv"
	"github.com/lockflight/lockflight/orchestrator/tracker/github/githubtest"
)

var (
	release = flag.String("release", "", "the name of the archive that TestRecord writes")
	command = flag.String("command", "", "the absolute path of that release's command")
)

// TestRecord has a release's command write a new archive.
func TestRecord(t *testing.T) {
	if *release == "" {
		t.Skip("it runs once for each release; see README.md")
	}
	archive := filepath.Join("testdata", *release+".tar.gz")
	require.NoFileExists(t, archive)
	require.NoError(t, os.Mkdir(recordedAt, 0o700))
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(recordedAt)) })
	r := recorder{open(t, recordedAt, script(nil)), t}
	r.recordShop()
	r.recordWatched()

	caches, err := filepath.Glob(recordedAt + "/state/repos/*/cache")
	require.NoError(t, err)
	for _, cache := range caches {
		require.NoError(t, os.RemoveAll(cache))
	}
	home, err := os.UserHomeDir()
	require.NoError(t, err)
	pack(t, archive, home+"/", testenv.Root(t), t.Name(), *command)
}

type recorder struct {
	fixture
	t *testing.T
}

// run runs the release's command, requires its exit code, and returns its JSON.
func (r recorder) run(code int, args ...string) string {
	r.t.Helper()
	cmd := r.Command(append(args, "--json")...)
	var stderr strings.Builder
	cmd.Path, cmd.Stderr = *command, &stderr
	out, err := cmd.Output()
	require.Equal(r.t, code, cmd.ProcessState.ExitCode(), "%q: %v\n%s\n%s", args, err, out, &stderr)
	return string(out)
}

func (r recorder) stops(need string, args ...string) {
	r.t.Helper()
	out := r.run(3, args...)
	require.Equal(r.t, need, gjson.Get(out, "waiting.for").Str, out)
}

func (r recorder) keep(name, text string) {
	testenv.Write(r.t, r.root, map[string]string{"shown/" + name + ".json": text})
}

func (r recorder) begin(repo string, files map[string]string) {
	r.Dir = filepath.Join(r.root, repo)
	testenv.Git(r.t, r.root, "init", "-q", "--template=", "-b", "main", repo)
	r.Commit(sample.Files(files))
}

func (r recorder) recordShop() {
	files := map[string]string{
		"AGENTS.md":    "Prices are in `price.js`, and rates in `lib/rates.js`.\n",
		"lib/index.js": "exports.price = require('../price').price;\n",
		registry:       "patterns:\n  - name: commonjs\n    expression: '^exports\\.'\n    status: migrating\n    instead: Use export\n",
	}
	for _, id := range "123456" {
		files[string(id)+".md"] = sample.Item
	}
	r.begin(shop, files)
	r.run(4, "drift", "--update")
	r.run(0, "drift", "--write-baseline")
	r.Commit(nil)

	r.stops("approval", "deliver", "1.md")
	r.stops("budget", "deliver", "2.md", "--auto", "--max-tokens", "10500")
	require.Len(r.t, r.Model.Requests("coder"), 2)
	r.stops("agent", "deliver", "4.md", "--model", "ide")
	handoff := filepath.Join(r.t.TempDir(), "analysis.json")
	require.NoError(r.t, os.WriteFile(handoff, []byte(analysis), 0o600))
	r.stops("agent", "submit", inEditor, gjson.Get(r.run(0, "next", inEditor), "0.task").Str, handoff)
	r.keep("next", r.run(0, "next", inEditor))
	r.run(0, "deliver", "5.md", "--auto")
	r.run(0, "story", "6.md", "--dev", "--auto")

	usual := r.Env["OPENAI_BASE_URL"]
	r.Env["OPENAI_BASE_URL"] = clitest.Serve(r.t, agenttest.New(script(agenttest.Script{"review-correctness": {sample.Blocks("Returns are not priced.")}})))
	r.stops("escalation", "deliver", "3.md", "--auto")
	r.Env["OPENAI_BASE_URL"] = usual

	r.keep("status", r.run(0, "status"))
	for _, id := range []string{atPlan, midCoder, escalated, inEditor, delivered, devDone} {
		r.keep(id, r.run(0, "log", id))
	}
}

func (r recorder) recordWatched() {
	r.begin(watched, nil)
	w := githubtest.New(r.t)
	item := r.host(w)
	require.True(r.t, w.AddTag(w.Writer, item, "analyse"))
	require.Equal(r.t, "plan", gjson.Get(r.run(0, "watch", "--once"), "0.waiting.subject").Str)
	posted, err := json.Marshal(comments(r.t, w, item))
	require.NoError(r.t, err)
	r.keep("comments", string(posted))

	// These name the service, which each test starts anew.
	r.Git("remote", "remove", "origin")
	require.NoError(r.t, os.RemoveAll(filepath.Join(r.Dir, ".git", "FETCH_HEAD")))
	require.NoError(r.t, os.Remove(filepath.Join(r.Dir, "lockflight.yaml")))
}
