package config_test

import (
	"encoding/binary"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/cmd/cli/config"
	"github.com/lockflight/lockflight/internal/testenv"
)

func load(t *testing.T, text string) (*config.Config, error) {
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{config.File: text, "brief.md": "---\nname: x\n---\nBe brief.\n", "empty.md": "\n"})
	return config.Load(dir, []string{"coder", "planner"})
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "# Café\nmodels:\n  deep: ollama:big\nchecks:\n  test: make test\nbudget:\n  tokens: 2000000\n  time: 90m\nagents: {coder: {file: brief.md}}\n"
	want, err := load(t, clean)
	require.NoError(t, err)
	assert.Equal(t, "ollama:big", want.Models.Deep)
	assert.Equal(t, "make test", want.Checks.Test[0].Run)
	assert.Equal(t, config.Budget{Tokens: 2_000_000, Time: 90 * time.Minute}, want.Budget)
	assert.Equal(t, "Be brief.", want.Agents["coder"].Brief)

	wide := []byte{0xff, 0xfe}
	for _, r := range clean {
		wide = binary.LittleEndian.AppendUint16(wide, uint16(r))
	}
	for name, text := range map[string]string{
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":           string(wide),
		"no-break spaces":  strings.ReplaceAll(clean, " ", "\u00a0"),
		"invisible spaces": strings.ReplaceAll(clean, ": ", "\u200b: "),
		"document marks":   "---\n" + clean + "---\n",
		"grouped digits":   strings.Replace(clean, "2000000", "2_000_000", 1),
		"an empty key":     clean + "prices:\n",
	} {
		got, err := load(t, text)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestAFaultNamesItsLineAndItsCure(t *testing.T) {
	for text, want := range map[string]string{
		"\nmodel: {deep: x}":                       `line 2: unknown key "model"; did you mean "models"?`,
		"checks:\n  test:\n    - {run: a, net: 1}": `line 3: unknown key "checks.test.net"`,
		"budget:\n  usd: $5":                       "line 2: budget.usd must be a positive number",
		"budget:\n  usd: 0":                        "line 2: budget.usd must be above 0",
		"budget:\n  tokens: 1.5":                   "line 2: budget.tokens must be a positive whole number",
		"budget:\n  tokens: '20'":                  "line 2: budget.tokens must be a positive whole number, and quotes make it text; remove them",
		"budget:\n  time: 90":                      "line 2: budget.time must be a time such as",
		"budget: {usd: 1}\nbudget: {usd: 2}":       "line 2: budget is already set on line 1",
		"budget:\n\tusd: 1":                        "line 2: YAML cannot be indented with tabs",
		"```yaml\nbudget: {usd: 1}\n```":           "line 1: a Markdown fence",
		"budget: {usd: 1}\n---\nmodels: {}":        "line 2: a second document",
		"models: ollama:big":                       "line 1: models must be a mapping with keys from deep, light, standard",
		"agents:\n  codr: {model: x}":              `line 2: agents.codr names no agent; did you mean "coder"?`,
		"agents:\n  coder: {file: ../brief.md}":    "line 2: agents.coder.file is \"../brief.md\", which is no readable file inside",
		"agents:\n  coder: {file: empty.md}":       "which is empty",
		"prices:\n  big: {input: 1, output: 2}":    "line 2: prices.big names no provider",
		"prices:\n  ollama:big: {input: 1}":        "line 2: prices.ollama:big needs both input and output",
		"sandbox: none":                            "line 1: sandbox cannot be turned off by a repository",
		"a: &a [*a]":                               "use fewer aliases",
		strings.Repeat("#", config.MaxBytes+1):     "over 256 kB",
	} {
		_, err := load(t, text)
		if assert.ErrorContains(t, err, want) {
			assert.Regexp(t, `^lockflight\.yaml[,:] [^\n]+$`, err.Error())
		}
	}
}

func TestAMisnamedFileIsNotPassedOver(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{"lockflight.yml": "budget: {usd: 1}\n"})
	_, err := config.Load(dir, nil)
	assert.ErrorContains(t, err, "rename it to lockflight.yaml")
}

func TestTheUsersSandboxIsSavedAndTheEnvironmentOverridesIt(t *testing.T) {
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, t.TempDir())
	}
	require.NoError(t, config.SaveSandbox(config.None))
	for variable, want := range map[string]config.Sandbox{"": config.None, "auto": config.Auto} {
		t.Setenv(config.SandboxVariable, variable)
		user, err := config.LoadUser()
		require.NoError(t, err)
		assert.Equal(t, want, user.Sandbox)
	}
}
