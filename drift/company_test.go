package drift_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lockflight/lockflight/drift"
	"github.com/lockflight/lockflight/internal/testenv"
)

// A ruleCase is the text of one of the "rules" or "skills", in which ~ is a backtick, and what is stale in it.
type ruleCase struct{ why, file, text, want string }

func checkCases(t *testing.T, code files, cases []ruleCase) {
	t.Helper()
	all := maps.Clone(code)
	name := func(i int) string { return fmt.Sprintf(".claude/%s/case-%d/SKILL.md", cases[i].file, i) }
	for i, c := range cases {
		all[name(i)] = fmt.Sprintf("---\nname: case-%d\ndescription: A case.\n---\n%s\n", i, strings.ReplaceAll(c.text, "~", "`"))
	}
	found := map[string][]string{}
	for _, f := range scan(t, testenv.Repo(t, all), nil).Findings {
		found[f.File] = append(found[f.File], f.Reference)
	}
	for i, c := range cases {
		assert.Equal(t, c.want, strings.Join(found[name(i)], " "), c.why)
	}
}

func TestAPathIsKnownByItsCompany(t *testing.T) {
	t.Parallel()
	checkCases(t, files{
		"kiln/heat/ramp.go": "func run_ramp() {}", "kiln/pots/a.go": "", "kiln/Dial.tsx": "", "glaze/charts/a.go": "", "glaze/heat/cones/Chart.tsx": "",
		"docs/plans/KILN_PLAN.md": "", "docs/GUIDE.md": "", ".linter.yaml": "", "Makefile": "lint test:\n",
	}, []ruleCase{
		{"its series is there", "skills", "- ~kiln/heat/~\n- ~kiln/pots/~\n- ~kiln/fans/~", "kiln/fans/"},
		{"it is alone", "skills", "- ~kiln/heat/~\n\n- ~kiln/fans/~", ""},
		{"a file is no folder", "rules", "Read ~kiln/Dial/~ and ~kiln/Dial~.", "kiln/Dial/"},
		{"braces list it", "rules", "~~~\nkiln/\n└── {heat,fans}/\n~~~", "fans/"},
		{"an index lists it", "rules", "|kiln/heat:{ramp.go,soak.go}", "kiln/heat/soak.go"},
		{"a tree from the root has no short forms", "rules", "~~~\nstudio/\n├── kiln/\n├── glaze/\n└── charts/\n~~~", "charts/"},
		{"slashes come first", "rules", "~~~\n/kiln\n├── /heat\n└── /fans\n~~~", "fans/"},
		{"a layout is only advised", "rules", "## Recommended layout\n~~~\nkiln/\n├── heat/\n└── fans/\n~~~", ""},
		{"a link is one folder short", "skills", "[a](../../docs/GUIDE.md), [b](../../../docs/GUIDE.md)", "../../docs/GUIDE.md"},
		{"a link is escaped", "rules", `Write \[a\](./kiln.md).`, ""},
		{"the extension differs", "rules", "Settings are in .linter.yml today.", ".linter.yml"},
		{"the case differs", "skills", "Read ~docs/guide.md~.", "docs/guide.md"},
		{"a near miss outweighs a hedge", "rules", "If it cracks, open ~glaze/heat/Chart.tsx~.", "glaze/heat/Chart.tsx"},
		{"a slash is the root", "rules", "Read ~/kiln/heat/soak.go~, and serve ~/kiln/status/~.", "/kiln/heat/soak.go"},
		{"each line changes folder", "rules", "~~~sh\ncd kiln && ls heat/ramp.go\ncd kiln && ls heat/soak.go\n~~~", "heat/soak.go"},
		{"it is a name in a package", "rules", "Call ~kiln/heat/run_ramp~.", ""},
		{"it is another repository's", "rules", "The separate site repo has ~docs/news.md~.", ""},
		{"it is two targets", "rules", "Run ~make lint/test~.", ""},
	})
}

func TestAnIgnoredFolderWhoseFilesAreKept(t *testing.T) {
	t.Parallel()
	dir := testenv.Repo(t, files{"docs/build/a.md": "", "docs/build/b.md": "", "AGENTS.md": "Read `docs/build/c.md` and `docs/build/c.html`."})
	commit(t, dir, files{".gitignore": "build/\n"})
	assert.Equal(t, []string{"docs/build/c.md"}, references(scan(t, dir, nil)))
}

func TestAMemberThatNeverExistedNeedsStrict(t *testing.T) {
	t.Parallel()
	dir := testenv.Repo(t, files{"KilnDoor.java": "class KilnDoor {}", "AGENTS.md": "Call `KilnDoor.lockTight()`, and `swingWide()`."})
	assert.Empty(t, scan(t, dir, nil).Findings)
	assert.Equal(t, []string{"lockTight"}, references(scan(t, dir, &drift.Options{Strict: true})))
}

func TestCommentsAndStringsDoNotKeepARemovedType(t *testing.T) {
	t.Parallel()
	code := files{"old.cs": "class GasKiln {}\nclass WoodKiln {}\nclass CoalKiln {}\nclass OilKiln {}\n"}
	change := files{"a.cs": "// as GasKiln did, and PitKiln\nLoad(\"WoodKiln\");\nnew OilKiln();\n", "notes.xml": "<li>Took out the CoalKiln</li>"}
	const rule = "Use ~GasKiln~, ~WoodKiln~, ~CoalKiln~, ~OilKiln~ or ~PitKiln~."
	assert.Equal(t, []string{"CoalKiln", "GasKiln", "WoodKiln"}, stale(t, code, change, rule, rule, "old.cs"))
}

func TestALineAboutARemovalIsNotStale(t *testing.T) {
	t.Parallel()
	code := files{"kiln/gas.go": "func LightGas() {}\nfunc VentGas() {}\nfunc TestGas() {}\n", "kiln/a.go": ""}
	const table = "| ~LightGas~ | ~Ignite~ |\n\n~VentGas~ → ~Purge~\n\nThe legacy burner had ~kiln/gas.go~.\n\nCall ~TestGas~.\n"
	assert.Equal(t, []string{"TestGas"}, stale(t, code, nil, "Read ~kiln/gas.go~.", table, "kiln/gas.go"))
	assert.Equal(t, []string{"LightGas", "VentGas", "kiln/gas.go", "TestGas"}, stale(t, code, nil, table, table, "kiln/gas.go"), "written while they were there")
}

func TestAMovedFileKeepsItsAge(t *testing.T) {
	t.Parallel()
	dir := testenv.Repo(t, files{"CLAUDE.md": "The FiringLog has it all.\n", "log.go": "type FiringLog struct{}\n"})
	commit(t, dir, nil, "rm", "-q", "log.go")
	commit(t, dir, nil, "mv", "CLAUDE.md", "AGENTS.md")
	assert.Equal(t, []string{"FiringLog"}, references(scan(t, dir, nil)))
}

func TestASeriesShowsThatABareFolderWasOurs(t *testing.T) {
	t.Parallel()
	code := files{"cmd/a.go": `"pkg"`, "web/a.go": "", "pkg/a.go": "b", "src/Kiln/a.cs": "", "src/Kiln.Fans/a.cs": "c"}
	assert.Equal(t, []string{"/pkg/", "src/Kiln.Fans"}, stale(t, code, nil, "Be brief.", "- ~/cmd/~\n- ~/web/~\n- ~/pkg/~\n\nRead ~src/Kiln.Fans~.", "pkg/a.go", "src/Kiln.Fans/a.cs"))
}
