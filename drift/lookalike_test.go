package drift_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/drift"
	"github.com/lockflight/lockflight/internal/testenv"
)

func TestWhatOnlyLooksLikeAMissingPath(t *testing.T) {
	t.Parallel()
	checkCases(t, files{
		"Kiln.sln": "", "src/Kiln.Core/a.cs": "", "src/Kiln.Tests/a.cs": "", "kiln/heat/ramp.go": "", "kiln/pots/a.go": "",
		"probe4/a.go": "", "probe5/a.go": "", "docs/GUIDE.md": "",
	}, []ruleCase{
		{"a solution is no folder", "rules", "~~~\nKiln.sln\n├── Kiln.Core/\n├── Kiln.Tests/\n└── Kiln.Fans/\n~~~", "Kiln.Fans/"},
		{"a source file is no folder", "rules", "~~~\nramp.go\n├── heat.up\n└── heat.down\n~~~", ""},
		{"it is two versions", "rules", "Read ~probe4/5/~ and ~probe4/wires/~.", "probe4/wires/"},
		{"a capital is a blank", "rules", "Read ~kiln/heat/ramp_X.go~ and ~kiln/heat/ramp_up.go~.", "kiln/heat/ramp_up.go"},
		{"it is said to be untracked", "rules", "~kiln/cones/~ is excluded from version control.\n\n~kiln/ash/~ is not tracked.\n\n~kiln/fans/~ is not fast.", "kiln/fans/"},
		{"its section is an example", "rules", "## Worked example\n\nOpen ~kiln/heat/soak.go~.\n\n## Cooling\n\nOpen ~kiln/heat/cool.go~.", "kiln/heat/cool.go"},
		{"a sample cites a line", "skills", "## Sample verdict\n\nProof: kiln/heat/gas/ramp.go:12", ""},
		{"a program printed it", "rules", "~~~\n[done] wrote kiln/heat/soak.go\ncat kiln/heat/cool.go\n~~~", "kiln/heat/cool.go"},
		{"a link to another page leads nowhere", "skills", "Follow [the steps](../firing/STEPS.md).", "../firing/STEPS.md"},
	})
}

func TestABareNameWithOnlyCompanyNeedsStrict(t *testing.T) {
	t.Parallel()
	dir := testenv.Repo(t, files{"heat/a.go": "", "pots/a.go": "", "AGENTS.md": "- `heat/`\n- `pots/`\n- `fans/`\n"})
	assert.Empty(t, scan(t, dir, nil).Findings)
	assert.Equal(t, []string{"fans/"}, references(scan(t, dir, &drift.Options{Strict: true})))
}

func TestAssetsAndArchivesDoNotSayHowThingsAre(t *testing.T) {
	t.Parallel()
	const rule = "Read `kiln/heat/soak.go`."
	dir := testenv.Repo(t, files{
		"kiln/heat/ramp.go": "", ".claude/skills/a/SKILL.md": skillHead, ".claude/skills/a/assets/form.md": rule, ".claude/skills/a/steps.md": rule + "\n",
		"archive/spring/CLAUDE.md": rule + " Now.", "kiln/archive/CLAUDE.md": rule + " Soon.",
	})
	assert.Equal(t, []string{".claude/skills/a/steps.md:1 kiln/heat/soak.go", "kiln/archive/CLAUDE.md:1 kiln/heat/soak.go"}, places(scan(t, dir, nil)))
}

func TestFragmentsComeAndGo(t *testing.T) {
	t.Parallel()
	all := files{"AGENTS.md": "Follow `news/00.md` and `docs/00.md`.", "news/keep": "", "docs/keep": ""}
	for i := range 25 {
		all[fmt.Sprintf("news/%d%d.md", i/5, i%5)], all[fmt.Sprintf("docs/%02d.md", i)] = "a", "b"
	}
	dir := testenv.Repo(t, all)
	commit(t, dir, nil, "rm", "-q", "docs/*.md")
	for release := range 5 {
		commit(t, dir, nil, "rm", "-q", fmt.Sprintf("news/%d*", release))
	}
	assert.Equal(t, []string{"docs/00.md"}, references(scan(t, dir, nil)))
}

func TestAMissingFolderIsOneFinding(t *testing.T) {
	t.Parallel()
	dir := testenv.Repo(t, files{"docs/a.md": "", "AGENTS.md": "[a](docs/crew/potter.md)\n[b](docs/crew/glazer.md)\n[c](docs/crew/stoker.md)\n"})
	report := scan(t, dir, nil)
	require.Equal(t, []string{"AGENTS.md:1 docs/crew/"}, places(report))
	assert.Equal(t, "There is no folder docs/crew, which 3 references lead into.", report.Findings[0].Text)
	assert.Equal(t, []string{"AGENTS.md:1 docs/crew/potter.md", "AGENTS.md:2 docs/crew/glazer.md", "AGENTS.md:3 docs/crew/stoker.md"}, places(&drift.Report{Findings: report.Each()}))
}

func TestAFolderThatHeldOnePathIsNotAnotherProjects(t *testing.T) {
	t.Parallel()
	text := ""
	for _, name := range []string{"clay", "cones", "fans", "gas", "glaze", "vents"} {
		text += "- `docs/kiln/" + name + ".md`\n"
	}
	dir := testenv.Repo(t, files{"AGENTS.md": text, "docs/kiln/a.md": "", "docs/kiln/clay.md": "b"})
	require.NoError(t, os.Remove(filepath.Join(dir, "docs/kiln/clay.md")))
	assert.Len(t, scan(t, dir, nil).Findings, 6)
}

func TestARuleForALanguageMayListUnusedEndings(t *testing.T) {
	t.Parallel()
	dir := testenv.Repo(t, files{"a.cpp": "", ".github/instructions/a.instructions.md": "---\napplyTo: '**/*.cpp, **/*.cxx, fans/**'\n---\nBe brief.\n"})
	assert.Equal(t, []string{"fans/**"}, references(scan(t, dir, nil)))
	assert.Equal(t, []string{"**/*.cxx", "fans/**"}, references(scan(t, dir, &drift.Options{Strict: true})))
}

func TestAPackageThatIsSaidToBeNoDependency(t *testing.T) {
	t.Parallel()
	const rule = "~@kiln/gas~ is not a dependency of ours.\n\nUse ~@kiln/oil~."
	code, change := files{"a/package.json": `{"dependencies": {"@kiln/gas": "^1", "@kiln/oil": "^1"}}`}, files{"package.json": `{"dependencies": {"zod": "^3"}}`}
	assert.Equal(t, []string{"@kiln/oil"}, stale(t, code, change, rule, rule, "a/package.json"))
}
