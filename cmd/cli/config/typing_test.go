package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestASlipOfTypingIsNamed(t *testing.T) {
	for line, want := range map[string]string{
		`  test: “npm test”`:               "curly quote",
		`  test: dotnet test --filter “A”`: "curly quote",
		`  test: npm test –watch`:          "a dash",
		`  test: "tools\test.cmd"`:         `\ starts an escape`,
		`  test: ".\npm.cmd"`:              `\ starts an escape`,
		`  test: "pwsh tools\new.ps1"`:     `\ starts an escape`,
		`  test: "Shop\Payments"`:          `\ starts an escape`,
		`  test: "Shop\Checkout"`:          `\ starts an escape`,
		`  lint: ! grep TODO main.go`:      "drop the !",
		`  lint: [é, !make x]`:             "drop the !",
		`  test_files: [**/*.spec.js]`:     "first character",
		`  test: & ./test.ps1`:             "first character",
		`  test: %RUN% test`:               "first character",
		`  test: echo a: b`:                "a colon and a space",
		`  test:make`:                      "a space after the colon",
		`  test = make`:                    "a space after the colon",
		"  \ttest: make":                   "tabs",
		"// note\nbudget: {usd: 1}":        "starts with #",
		`test: make`:                       "indent test under checks",
		`budget.usd: 5`:                    "indent usd under budget",
	} {
		_, err := load(t, "checks:\n"+line+"\n")
		if assert.ErrorContains(t, err, want, line) {
			assert.ErrorContains(t, err, "lockflight.yaml, line 2: ", line)
		}
	}
}

func TestWhatOnlyLooksLikeASlipIsKept(t *testing.T) {
	for typed, want := range map[string]string{
		`'! grep “TODO” –x'`: "! grep “TODO” –x", `'tools\test.cmd'`: `tools\test.cmd`, `"tools\\test.cmd"`: `tools\test.cmd`, `tools\test.cmd`: `tools\test.cmd`,
		`"make\nmake test"`: "make\nmake test", `"cut -d'\t' a"`: "cut -d'\t' a", `!!str 5`: "5", `echo it’s done!`: "echo it’s done!", "|-\n    ! false": "! false", `run:all`: "run:all",
		`"go vet ./...\ngo test"`: "go vet ./...\ngo test", `"cd ..\nmake"`: "cd ..\nmake",
	} {
		cfg, err := load(t, "checks:\n  test: "+typed+"\n")
		require.NoError(t, err, typed)
		assert.Equal(t, want, cfg.Checks.Test[0].Run)
	}
}

func TestADescriptionMayBeTypeset(t *testing.T) {
	_, err := load(t, "scripts:\n  seed:\n    description: “Seeds” the database\n    run: [make, seed]\n")
	assert.NoError(t, err)
}
