package drift_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lockflight/lockflight/drift"
	"github.com/lockflight/lockflight/internal/testenv"
)

const skillHead = "---\nname: a\ndescription: A skill.\n---\n"

func TestWhatIsOftenAnExampleNeedsHistoryOrStrict(t *testing.T) {
	t.Parallel()
	dir := testenv.Repo(t, files{
		"src/book.ts": "class OrderBook {}", "src/old.ts": "x",
		".claude/skills/a/SKILL.md": skillHead + "Read `src/book.ts`, `src/old.ts` and `src/ledger.ts`.",
		"AGENTS.md":                 "Call `sumLines` in `src/book.ts`. Read `src/tax.ts`.",
	})
	commit(t, dir, nil, "rm", "-q", "src/old.ts")
	assert.Equal(t, []string{"src/old.ts", "src/tax.ts"}, references(scan(t, dir, nil)))
	var warned []string
	for _, f := range scan(t, dir, &drift.Options{Strict: true}).Findings {
		if f.Warning {
			warned = append(warned, f.Reference)
		}
	}
	assert.Equal(t, []string{"src/ledger.ts", "sumLines"}, warned)
}

func TestAFileWithNoSignOfTheRepositoryIsReportedOnlyWhereItWasStranded(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("Be brief.\n", 400)
	text := long + "Run `npm run lint` and `npm run e2e`.\n\nLibraries: **moment**\n\n```ts\nimport a from '@/store'\n```\n"
	dir := testenv.Repo(t, files{
		"package.json": `{"scripts": {"lint": "x"}, "dependencies": {"moment": "^2", "zod": "^3"}}`, "src/a.ts": "",
		"tsconfig.json": `{"paths": {"@/*": ["./src/*"]}}`, ".claude/skills/a/SKILL.md": skillHead + text + "Start in `src/a.ts`.",
	})
	commit(t, dir, files{"package.json": `{"dependencies": {"zod": "^3"}}`})
	testenv.Write(t, dir, files{".claude/rules/late.md": text + "Read `src/b.ts`."})
	assert.Equal(t, []string{".claude/skills/a/SKILL.md:405 lint", ".claude/skills/a/SKILL.md:407 moment"}, places(scan(t, dir, nil)))
}

func TestAStrandedNameIsNoExample(t *testing.T) {
	t.Parallel()
	dir := testenv.Repo(t, files{
		"AGENTS.md":           "Queries go through `ItemStore`, set up by `app.config.js`. Such as `compose.example.yml` or `ops/example.yml`.\n```go\ntype ItemStore struct{}\n```\n",
		"store.go":            "type ItemStore struct{}\n",
		"app.config.js":       "a\n",
		"ops/example.yml":     "b\n",
		"compose.example.yml": "c\n",
	})
	testenv.Git(t, dir, "mv", "app.config.js", "app.config.ts")
	commit(t, dir, nil, "rm", "-q", "store.go", "ops/example.yml")
	assert.Equal(t, []string{"ItemStore", "app.config.js", "ops/example.yml"}, references(scan(t, dir, nil)))
}

// stale returns what is reported of rules that were written before a change to
// the code, and of those written after it. In both, ~ is a backtick.
func stale(t *testing.T, code, change files, before, after string, remove ...string) []string {
	t.Helper()
	dir := testenv.Repo(t, code)
	commit(t, dir, files{"AGENTS.md": strings.ReplaceAll(before, "~", "`")})
	if remove != nil {
		testenv.Git(t, dir, append([]string{"rm", "-q"}, remove...)...)
	}
	commit(t, dir, change)
	testenv.Write(t, dir, files{"AGENTS.md": strings.ReplaceAll(after, "~", "`")})
	return references(scan(t, dir, nil))
}

func TestWhenALineWasWrittenDecides(t *testing.T) {
	t.Parallel()
	code := files{
		"kiln/glaze.go": "package kiln\n\nfunc MixGlaze() {}\n\ntype (\n\tFiringLog struct {\n\t}\n)\n\nfunc TestCoolDown() {}\n", "kiln/shelf.html": "a",
		"kiln/run.go":  "package kiln\n\nvar o = Options{\n\tpeakHeat: 9,\n}\nvar c = lib.NewSocket()\n",
		"package.json": `{"scripts": {"fire": "a", "install": "b"}}`,
	}
	change := files{"kiln/run.go": "package kiln\n", "package.json": "{}"}
	const rules = "Copy one such as ~kiln/glaze.go~.\n\nEdit ~shelf.html~.\n\nThe FiringLog has it all.\n\nTune ~peakHeat~ and ~NewSocket~.\n\n" +
		"Run ~go test -run TestCoolDown~, ~pnpm fire~ and ~pnpm install~.\n\n~~~go\nfunc MixGlaze() {}\n~~~\n\nCall ~MixGlaze~.\n"
	assert.Equal(t, []string{"kiln/glaze.go", "shelf.html", "FiringLog", "peakHeat", "TestCoolDown", "fire", "MixGlaze"},
		stale(t, code, change, rules, rules, "kiln/glaze.go", "kiln/shelf.html"))
	assert.Equal(t, []string{"TestCoolDown"}, stale(t, code, change, "Be brief.", rules, "kiln/glaze.go", "kiln/shelf.html"))
}

func TestAPathThatTheCodeSpellsMayBeMadeWhenItRuns(t *testing.T) {
	t.Parallel()
	code := files{"kiln/run.py": `open(dir / "plan.json"); open(dir / "heat.csv")`, "plan.json": "{}"}
	const rule = "Each run has ~plan.json~"
	assert.Equal(t, []string{"plan.json"}, stale(t, code, nil, rule+".", rule+".", "plan.json"), "nobody has looked at the line since")
	assert.Equal(t, []string{"kiln/cool.csv"}, stale(t, code, nil, rule+".", rule+", ~kiln/heat.csv~ and ~kiln/cool.csv~.", "plan.json"))
}

func TestWhatTiesAPathWithNoHistoryToTheRepository(t *testing.T) {
	t.Parallel()
	cases := []ruleCase{
		{"its folder is there", "rules", "Read ~kiln/heat/notes.txt~.", "kiln/heat/notes.txt"},
		{"only the first is", "rules", "Read ~kiln/pots/large/~.", ""},
		{"a build makes it", "rules", "The tools are in ~kiln/bin/~.", ""},
		{"it is one of a series", "rules", "Read ~kiln/batch-1.md~.", ""},
		{"a folder is left out", "rules", "Read ~kiln/cones~ and ~kiln/cones/table.go~.", "kiln/cones kiln/cones/table.go"},
		{"so even a hedge is no excuse", "rules", "When it cracks, look in ~kiln/cool_down.go~ or ~kiln/warm_up.go~.", "kiln/cool_down.go"},
		{"its words say nothing", "rules", "Run ~pytest kiln/test-file.test.ts kiln/001-feature/~.", ""},
		{"a tool keeps its state there", "rules", "It listens on ~.oven/oven.pipe~.", ""},
		{"a command printed it", "rules", "~~~\nkiln/ramp.go:4:1: too long\nError: cannot read kiln/soak.go\n~~~", ""},
		{"its neighbours are there", "rules", "- ~cool_down.go~\n- ~pre_heat.go~\n- ~table.go~", "pre_heat.go"},
		{"it has none", "rules", "- ~cool_down.go~\n\n- ~pre_heat.go~", ""},
		{"the name is anyone's", "rules", "- ~cool_down.go~\n- ~chart.js~\n- ~table.go~\n- ~_spec_helper.rb~", ""},
		{"it is in a remark", "rules", "~~~\nkiln/\n└── heat/   # see the\n│           pots/ (large)\n~~~", ""},
		{"a skill's code is deep in a real folder", "skills", "Read ~kiln/heat/cool_down.go~, ~kiln/heat/ramp.go~ and ~kiln/ramp.go~.", "kiln/heat/ramp.go"},
		{"a skill draws it", "skills", "Read ~kiln/heat/cool_down.go~.\n~~~\nkiln/heat/\n└── ramp.go\n~~~", ""},
		{"a module has two extensions", "skills", "~~~ts\nimport a from '../kiln/dial.svelte'\n~~~", ""},
		{"a skill runs it", "skills", "Read ~kiln/heat/cool_down.go~. Run ~bash kiln/fire.sh~.", "kiln/fire.sh"},
		{"an example's neighbour", "skills", "~~~ts\nimport a from './pot.ts'\n~~~", ""},
	}
	all := files{"kiln/heat/cool_down.go": "", "kiln/heat/cones/table.go": "", "kiln/dial.svelte.ts": "", ".oven/a.md": ""}
	checkCases(t, all, cases)
}

func TestATypeThatAMemberReturnedWasNotDeclared(t *testing.T) {
	t.Parallel()
	code := files{"Kiln.cs": "class Kiln {\n  public HttpReply<Pot> Fire() {}\n  public T LoadShelf<T>() {}\n  Task<int> CountPots();\n}\n"}
	const rule = "Use ~HttpReply~, ~LoadShelf~ and ~CountPots~."
	assert.Equal(t, []string{"CountPots", "LoadShelf"}, stale(t, code, nil, rule, rule, "Kiln.cs"))
}

func TestWhatALibraryMayOwnIsNotBlamedOnARemoval(t *testing.T) {
	t.Parallel()
	code := files{
		"Kiln.cs": "class ShelfMap {\n  public void OpenDoor() {}\n}\n",
		"Box.tsx": "class ErrorBox {}\n",
		"dial.ts": "lib.dial({\n  minHeat: 1,\n  maxHeat: 2,\n  rampRate: 3,\n  soakTime: 4,\n})\n",
	}
	const fields = "A dial takes ~minHeat~, ~maxHeat~, ~rampRate~ and ~soakTime~.\n"
	assert.Equal(t, []string{"ShelfMap"}, stale(t, code, nil, fields, fields+"~~~cs\nlib.OpenDoor(new ShelfMap());\n~~~", "Kiln.cs", "dial.ts"))
	const imported = "~~~ts\nimport { ErrorBox } from 'box-kit'\n~~~"
	assert.Empty(t, stale(t, code, nil, imported, imported, "Box.tsx"))
}
