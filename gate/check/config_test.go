package check_test

import (
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/gate/check"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/internal/testenv"
)

func TestConfigReadsAndWritesTheShortestForm(t *testing.T) {
	const text = `setup: []
test:
    - make test
    - run: npm test
      dir: web
      env: [NPM_TOKEN]
      timeout: 20m0s
lint:
    run: npm run lint
    network: true
install: npm install
`
	var c check.Config
	require.NoError(t, yaml.Unmarshal([]byte(text), &c))
	assert.Equal(t, check.Config{
		Setup:   check.Commands{},
		Test:    check.Commands{{Run: "make test"}, {Run: "npm test", Dir: "web", Env: []string{"NPM_TOKEN"}, Timeout: 20 * time.Minute}},
		Lint:    check.Commands{{Run: "npm run lint", Network: true}},
		Install: check.Commands{{Run: "npm install"}},
	}, c)
	written, err := yaml.Marshal(c)
	require.NoError(t, err)
	assert.Equal(t, text, string(written))
}

func TestABadCommandNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"test:\n  run: a\n  netwrk: true":   `line 3: unknown key "netwrk"`,
		"test:\n  - a\n  - dir: b":          "line 3: a command has nothing to run",
		"test:\n  - [a]":                    "line 2: a command is a string",
		"test: {run: a, dir: ../b}":         "outside the repository",
		"test: {run: a, timeout: 30}":       "line 1",
		"test: {run: a, select: b}":         "{files}",
		"test: {run: a, env: [KEY=hunter]}": "write KEY there",
		"test: {run: a, reports: [../*]}":   "not a glob inside",
	} {
		assert.ErrorContains(t, yaml.Unmarshal([]byte(text), new(check.Config)), want)
	}
}

func detected(tree files, shell string) (lines string, stacks []string) {
	fsys := fstest.MapFS{}
	for name, content := range tree {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	c, stacks := check.Detect(fsys, shell)
	for _, commands := range []check.Commands{c.Setup, c.Test, c.Lint, c.Install} {
		for _, command := range commands {
			lines += command.String() + "\n"
		}
	}
	return lines, stacks
}

func TestDetect(t *testing.T) {
	script := func(line string) string { return `{"scripts": {"test": "` + line + `"}}` }
	for name, c := range map[string]struct {
		tree           files
		stacks, sh, ps string
	}{
		"Go with a tool's manifest": {
			files{"go.mod": "", "package.json": "{}", "x/testdata/go.mod": "", "node_modules/a/package.json": script("jest")},
			"Go", "go mod download\ngo test -json -count=1 ./...\ngo vet ./...\ngo mod tidy -e\n", "go test -json",
		},
		"a module outside go.work": {
			files{"go.work": "use ./a // not ./b\n", "a/go.mod": "", "a/a.go": "", "b/go.mod": "", "b/b.go": ""},
			"Go in a, Go in b", "\ngo test -json -count=1 ./... (in a)\n" + `GOWORK="off" go test`, `$env:GOWORK = "off"; go test`,
		},
		"node with paths, saved with a BOM": {
			files{"package.json": "\ufeff" + script("node --test --test-reporter=dot spec/") + "\r\n"}, "node:test",
			`node --test --test-reporter=junit --test-reporter-destination="$LOCKFLIGHT_REPORTS/node.xml" --test-reporter=spec --test-reporter-destination=stdout spec/`,
			`"--test-reporter-destination=$env:LOCKFLIGHT_REPORTS/node.xml"`,
		},
		"node after a build": {files{"package.json": script("tsc && node --test dist")}, "node:test", "tsc && node --test --test-reporter=junit", "npm run test\n"},
		"Vitest with pnpm": {
			files{"package.json": script("vitest --watch --config a.ts"), "pnpm-lock.yaml": ""}, "Vitest",
			"pnpm install --frozen-lockfile\npnpm exec vitest run --config a.ts --passWithNoTests", `"--outputFile.junit=$env:LOCKFLIGHT_REPORTS/vitest.xml"`,
		},
		"Jest with a new yarn": {
			files{"package.json": `{"devDependencies": {"jest": "30"}}`, "yarn.lock": "#\n__metadata:\n"}, "Jest", "yarn install --immutable\nyarn run jest --ci", "$env:",
		},
		"Jest behind a script": {files{"package.json": script("TZ=UTC jest")}, "Jest", "npm run test -- --ci", "npm run test '--' --ci"},
		"workspaces": {
			files{"package.json": `{"workspaces": ["*"], "scripts": {"test": "turbo test"}}`, "package-lock.json": "", "a/package.json": script("vitest"), "b/package.json": script("jest")},
			"Vitest in a, Jest in b", "npm ci --no-audit --no-fund\nnpx --no-install vitest", "(in b)",
		},
		"Mocha": {files{"package.json": script("mocha")}, "a test script that writes no report", "npm run test\n", "npm run test\n"},
		"Playwright beside Vitest": {
			files{"package.json": `{"devDependencies": {"vitest": "4", "@playwright/test": "1"}}`, "playwright.config.ts": ""}, "Vitest, Playwright",
			`PLAYWRIGHT_JUNIT_OUTPUT_NAME="$LOCKFLIGHT_REPORTS/playwright.xml" npx`, `$env:PLAYWRIGHT_JUNIT_OUTPUT_NAME = "$env:LOCKFLIGHT_REPORTS/playwright.xml"; npx`,
		},
		"pip": {
			files{"api/requirements.txt": "", "api/tests/test_a.py": ""}, "pytest in api",
			".venv/bin/python -m pip install pytest -r requirements.txt (in api)\n.venv/bin/python -m pytest", `.venv\Scripts\python -m pytest`,
		},
		"uv": {files{"pyproject.toml": "[tool.pytest]", "uv.lock": ""}, "pytest", "uv run --no-sync python -m pytest", "uv lock"},
		"a solution": {
			files{"My App.sln": "", "T/T.csproj": "xunit"}, ".NET",
			`dotnet test 'My App.sln' --no-restore --logger trx --results-directory "$LOCKFLIGHT_REPORTS"`, `--results-directory "$env:LOCKFLIGHT_REPORTS"`,
		},
		"test projects": {files{"A/A.csproj": "", "T/T.csproj": "Microsoft.NET.Test.Sdk"}, ".NET in T", "dotnet restore 'T.csproj' (in T)", "dotnet test"},
		"Maven":         {files{"pom.xml": "", "core/pom.xml": "", "mvnw": ""}, "Maven", "./mvnw -B", `.\mvnw.cmd -B`},
		"Gradle":        {files{"settings.gradle.kts": "", "app/build.gradle.kts": "", "gradlew": ""}, "Gradle", "./gradlew test", `.\gradlew.bat test`},
	} {
		t.Run(name, func(t *testing.T) {
			lines, stacks := detected(c.tree, "sh")
			assert.Equal(t, c.stacks, strings.Join(stacks, ", "))
			assert.Contains(t, lines, c.sh)
			lines, _ = detected(c.tree, "PowerShell")
			assert.Contains(t, lines, c.ps)
			assert.NotContains(t, lines, "$LOCKFLIGHT")
		})
	}
}

func TestResolve(t *testing.T) {
	resolve := func(c check.Config, tree files) (check.Config, error) {
		repo, err := workspace.Find(t.Context(), testenv.Repo(t, tree))
		require.NoError(t, err)
		return c.Resolve(t.Context(), repo, "HEAD", "sh")
	}
	_, err := resolve(check.Config{}, files{"main.c": ""})
	assert.ErrorIs(t, err, check.ErrNoTestCommand)
	_, err = resolve(check.Config{}, files{"README.md": ""})
	assert.NoError(t, err)
	_, err = resolve(check.Config{TestFiles: []string{"spec/[a"}}, files{"go.mod": ""})
	assert.ErrorContains(t, err, "checks.test_files")

	c, err := resolve(check.Config{Test: check.Commands{{Run: "make test"}}, Lint: check.Commands{}}, files{"go.mod": "", "a.go": ""})
	require.NoError(t, err)
	assert.Equal(t, check.Config{
		Setup: check.Commands{{Run: "go mod download"}}, Test: check.Commands{{Run: "make test"}}, Lint: check.Commands{},
		Install: check.Commands{{Run: "go mod tidy -e"}}, TestFiles: []string{"**/*_test.go", "**/testdata/**"},
	}, c)
}

type carrier struct {
	Baseline check.Baseline `json:"baseline"`
	Report   check.Report   `json:"report"`
	Tests    []check.Test   `json:"tests"`
}

func (carrier) Kind() string { return "carrier" }

func TestTheTypesFitInAHandoff(t *testing.T) {
	_, err := handoff.Encode(carrier{Tests: newProof.Tests, Report: check.Report{Evidence: []check.Evidence{{Criterion: "AC-1"}}}})
	assert.NoError(t, err)
	_, err = handoff.Encode(carrier{Tests: []check.Test{{Criterion: "AC-1", File: "a"}}})
	assert.ErrorContains(t, err, "name")
}

func TestATestsNameStaysInItsCell(t *testing.T) {
	r := check.Report{Evidence: []check.Evidence{{Criterion: "AC|1", Test: "a` | pass |\n<b> @all", Before: "fail", After: "pass"}}}
	assert.Equal(t, "| Criterion | Test | Before | After |\n|---|---|---|---|\n| `AC\\|1` | `` a` \\| pass \\| <b> @all `` | fail | pass |\n", r.Markdown())
}

func TestNoFlagIsGivenTwice(t *testing.T) {
	const (
		junit = ` --outputFile.junit="$LOCKFLIGHT_REPORTS/vitest.xml"`
		json  = ` --outputFile="$LOCKFLIGHT_REPORTS/jest.json"`
	)
	for _, c := range []struct{ script, run, report string }{
		{"vitest run --passWithNoTests", "npx --no-install vitest run --passWithNoTests --reporter=junit" + junit, ""},
		{"vitest --pass-with-no-tests=false --reporter junit --outputFile a.xml", "npx --no-install vitest run --reporter junit --passWithNoTests" + junit, ""},
		{"jest --ci --json --passWithNoTests --outputFile='a b.json' --cache", "npx --no-install jest --cache --ci --passWithNoTests --json" + json, ""},
		{"tsc && vitest run --passWithNoTests --outputFile.html=a.html", "npm run test -- --reporter=junit" + junit, ""},
		{"tsc && vitest run --reporter=junit --outputFile.junit=./out/a.xml", "npm run test -- --passWithNoTests", "out/a.xml"},
		{"tsc && vitest run --reporter=json --outputFile=a.json", "npm run test -- --passWithNoTests", "a.json"},
		{"gen --json && jest --ci", "npm run test -- --passWithNoTests --json" + json, ""},
		{"TZ=UTC jest --json --outputFile a.json", "npm run test -- --ci --passWithNoTests", "a.json"},
		{"TZ=UTC jest --json --outputFile $OUT/a.json", "npm run test -- --ci --passWithNoTests", ""},
	} {
		found, _ := check.Detect(fstest.MapFS{"package.json": {Data: []byte(`{"scripts": {"test": "` + c.script + `"}}`)}}, "sh")
		require.Len(t, found.Test, 1, c.script)
		assert.Equal(t, []string{c.run, c.report}, []string{found.Test[0].Run, strings.Join(found.Test[0].Reports, " ")}, c.script)
	}
}
