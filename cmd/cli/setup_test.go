package cli_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/cmd/cli/clitest"
	"github.com/lockflight/lockflight/cmd/cli/config"
	"github.com/lockflight/lockflight/orchestrator"
)

func TestTheDemoNeedsNoKeyAndShowsAGateRefusing(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, nil, nil)
	for _, name := range []string{"OPENAI_API_KEY", "LOCKFLIGHT_MODEL"} {
		delete(p.Env, name)
	}
	cache, err := exec.CommandContext(t.Context(), "go", "env", "GOCACHE").Output()
	require.NoError(t, err)
	p.Env["GOCACHE"], p.Dir = strings.TrimSpace(string(cache)), p.Home

	result := p.Run("demo", "a demo", "--json").Exits(0)
	assert.Regexp(t, `(?s)are scripted.*All the tests pass.*✗ green.*✓ green`, result.Stderr)
	run := result.Run()
	assert.Equal(t, orchestrator.Delivered, run.State)
	require.Len(t, run.Evidence, 2)
	for _, e := range run.Evidence {
		assert.Equal(t, []string{"fail", "pass"}, []string{e.Before, e.After})
	}
	p.Dir = filepath.Join(p.Home, "a demo")
	assert.Equal(t, []string{"slug.go", "trim_test.go"}, p.Changed(run))
	assert.Empty(t, p.Model.Requests("*"))

	p.Env["PATH"] = p.Home
	p.Run("demo").Refused("git is not on PATH")
}

func TestInitWritesWhatDoctorAccepts(t *testing.T) {
	t.Parallel()
	p := clitest.Sample(t, nil, nil)
	assert.Contains(t, p.Run("init").Exits(0).Stdout, "Wrote lockflight.yaml")
	written, err := config.Load(p.Dir, nil)
	require.NoError(t, err)
	require.Len(t, written.Checks.Test, 1)
	assert.Contains(t, p.Run("doctor").Exits(0).Stdout, written.Checks.Test[0].Run)

	p.Write(map[string]string{config.File: "checks: {test: no-such-runner --all}\n"})
	assert.False(t, clitest.JSON[struct{ Written bool }](p.Run("init", "--json").Exits(0)).Written)
	p.Env["LOCKFLIGHT_MODEL"] = "anthropic:any"
	type finding struct {
		Name, Text string
		OK         bool
	}
	ailing := map[string]string{}
	for _, f := range clitest.JSON[struct{ Checks []finding }](p.Run("doctor", "--json").Refused("model, checks")).Checks {
		if !f.OK {
			ailing[f.Name] = f.Text
		}
	}
	assert.Contains(t, ailing["model"], "ANTHROPIC_API_KEY")
	assert.Contains(t, ailing["checks"], "no-such-runner")
	assert.NotContains(t, p.Run("doctor", "--model", "ide").Refused("checks").Stderr, "model")
	assert.Empty(t, p.Model.Requests("*"))
}

func TestAKeyChoosesTheModelAndThatIsSaid(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, nil, nil)
	delete(p.Env, "LOCKFLIGHT_MODEL")
	p.Env["ANTHROPIC_API_KEY"], p.Env["ANTHROPIC_BASE_URL"] = clitest.Key, p.Env["OPENAI_BASE_URL"]
	assert.Regexp(t, `anthropic:.*none is configured, and ANTHROPIC_API_KEY is set`, p.Run("doctor").Exits(0).Stdout)
}

func TestHelpVersionAndCompletion(t *testing.T) {
	t.Parallel()
	p := clitest.New(t, nil, nil)
	p.Dir = p.Home
	help := p.Run().Exits(0).Stdout
	for _, name := range strings.Fields("demo init doctor deliver status log approve reply resume cancel clean next submit") {
		assert.Contains(t, help, "\n  "+name+" ")
	}
	assert.Contains(t, clitest.JSON[map[string]string](p.Run("help", "deliver", "--json").Exits(0))["text"], "--max-usd N")
	version := clitest.JSON[map[string]string](p.Run("--version", "--json").Exits(0))["version"]
	assert.NotEmpty(t, version)
	assert.Equal(t, "lockflight "+version+"\n", p.Run("--version").Exits(0).Stdout)
	assert.Equal(t, "lockflight "+version+"\n", p.Run("version").Exits(0).Stdout)
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		assert.Contains(t, p.Run("completion", shell).Exits(0).Stdout, "__complete", shell)
	}
	assert.Equal(t, ":4\n", p.Run("__complete", "status", "").Exits(0).Stdout, "outside a repository no run is offered")
}
