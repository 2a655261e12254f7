package drift_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lockflight/lockflight/drift"
	"github.com/lockflight/lockflight/internal/testenv"
)

func TestACueReachesItsWholeSentenceAndNoFarther(t *testing.T) {
	t.Parallel()
	checkCases(t, files{"kiln/heat/ramp.go": "", "go.mod": "module kiln\n"}, []ruleCase{
		{"it covers a run of names", "rules", "There is no ~kiln/a.go~, ~kiln/b.go~,\n~kiln/c.go~, ~kiln/d.go~ or\n~kiln/e.go~. Read ~kiln/f.go~.", "kiln/f.go"},
		{"it follows the run", "rules", "> ~kiln/a.go~ **and** ~kiln/b.go~, ~kiln/c.go~ are all\n> **deleted**.", ""},
		{"the next sentence is not its own", "rules", "Read [a](kiln/a.md). Its twin was removed.\n\nRead [b](kiln/b.md). Others are optional.", "kiln/a.md kiln/b.md"},
		{"a list says what not to do", "rules", "**DO NOT:**\n- Call ~kiln/a.go~\n- Edit ~kiln/b.go~", "kiln/b.go"},
		{"a comment marks a command as wrong", "rules", "~~~sh\n# ✗ Not this\nnode kiln/a.js\n# ✓ This\nnode kiln/b.js\n~~~", "kiln/b.js"},
		{"it is not to be made", "rules", "Do not create any more hand-made wrappers in ~kiln/api/~.", ""},
		{"the item is about names", "rules", "- **Naming**: one for each type. Follow ~kiln/heat/soak_test.go~.", ""},
		{"an earlier command makes it", "rules", "~~~sh\necho 1 > kiln/a.sql\n~~~\n\n~~~sh\nlint kiln/a.sql kiln/b.sql\n~~~", "kiln/b.sql"},
		{"a step makes it", "rules", "## Step 1: Create the probe\n\nFile: ~kiln/heat/probe.go~", ""},
		{"a template's link starts elsewhere", "rules", "~~~markdown\n[a](../ramp.go) [b](./heat/ramp.go)\n~~~", ""},
		{"it went elsewhere", "rules", "~kiln/a.go~ and ~kiln/b.go~ are now merged into the app.", ""},
		{"it is a tag", "rules", "Releases are tagged ~kiln/heat/v1.x.x~.", ""},
		{"a sentence has the word libraries", "rules", "- All libraries **MUST** be pinned.\n\nLibraries: **Dapper**", "Dapper"},
		{"its words stand for any", "rules", "Read ~kiln/heat/feature.ts~ and ~kiln/domain_name/~, and run ~python myagent.py~.", ""},
	})
}

func TestAParagraphWrittenAfterARemovalMayExplainIt(t *testing.T) {
	t.Parallel()
	code := files{"kiln/gas.go": "func LightGas() {}\nfunc VentGas() {}\n", "kiln/a.go": ""}
	for text, want := range map[string][]string{
		"Two helpers (~LightGas~,\n~VentGas~) had no callers, and went in the spring.": nil,
		"Until then, these existed:\n\n- ~LightGas~\n- ~VentGas~":                      nil,
		"The kiln was rebuilt.\n\nCall ~LightGas~,\nand then ~VentGas~.":               {"LightGas", "VentGas"},
	} {
		assert.Equal(t, want, stale(t, code, nil, "Be brief.", text, "kiln/gas.go"), text)
	}
	const rule = "Call ~LightGas~ and\n"
	assert.Empty(t, stale(t, code, nil, rule+"wait.", rule+"its kin only in the legacy branch.", "kiln/gas.go"), "the next line changed")
	assert.Equal(t, []string{"LightGas"}, stale(t, code, nil, rule+"wait.", rule+"listen.", "kiln/gas.go"))
}

// Each rule names one thing, which is then removed.
func TestCuesDoNotHideAPlainRule(t *testing.T) {
	t.Parallel()
	code := files{"kiln/gas.go": "func LightGas() {}\n", "kiln/a.go": "", "kiln/fire.sh": "a", "Makefile": "fire:\n"}
	for rule, want := range map[string]string{
		"Do not create valves directly - use ~LightGas~.":        "LightGas",
		"Never create a burner outside ~kiln/gas.go~.":           "kiln/gas.go",
		"Never push without running ~make fire~.":                "fire",
		"**Don't:**\n- Open valves by hand; use ~LightGas~":      "LightGas",
		"Never:\n- Push without ~make fire~":                     "fire",
		"Avoid:\n- Bare valves. Use ~LightGas~.":                 "LightGas",
		"If it does not exist: run ~make fire~":                  "fire",
		"~~~sh\n# Never skip this\nmake fire\n~~~":               "fire",
		"~~~sh\nchmod +x kiln/fire.sh\nkiln/fire.sh\n~~~":        "kiln/fire.sh",
		"Run ~make fire~ if the cache is empty.":                 "fire",
		"Run ~make fire~ after branches are merged into main.":   "fire",
		"Changes to ~kiln/gas.go~ are merged only after review.": "kiln/gas.go",
		"- ~kiln/gas.go~: deleted valves and their log":          "kiln/gas.go",
		"- Valve names: see ~kiln/gas.go~":                       "kiln/gas.go",
		"- ~kiln/gas.go~: deleted in May":                        "",
		"~kiln/gas.go~ is empty.":                                "",
		"~~~sh\n# Don't do this:\nmake fire\n~~~":                "",
		"Never:\n- Guess; use ~VentGas~, not ~LightGas~":         "",
		"Never:\n- Use ~LightGas~":                               "",
	} {
		found := stale(t, code, files{"Makefile": "cool:\n"}, rule, rule, "kiln/gas.go", "kiln/fire.sh")
		assert.Equal(t, want, strings.Join(found, " "), rule)
	}
}

func TestEverydayWordsDoNotExplainAMissingPath(t *testing.T) {
	t.Parallel()
	checkCases(t, files{"kiln/a.go": "", "Makefile": "fire:\n"}, []ruleCase{
		{"locks are stale", "rules", "Run ~kiln/prune.sh~ to clear stale locks.", "kiln/prune.sh"},
		{"one step comes first", "rules", "Read ~kiln/review.md~ prior to a commit.", "kiln/review.md"},
		{"a verb is in the past", "rules", "Valves are in ~kiln/valves.go~. Ask if you did not follow.", "kiln/valves.go"},
		{"a step runs it", "rules", "## Create a release\n\nRun ~make ship~.", "ship"},
		{"it was just fetched", "rules", "~~~sh\nchmod +x kiln/tool.sh\nkiln/tool.sh\n~~~", ""},
	})
}

func TestALineIsComparedWithItsOwnOldSelf(t *testing.T) {
	t.Parallel()
	const rule = "Open ~kiln/gas.go~ first.\n\nFor old valves see\n~kiln/gas.go~\n"
	assert.Len(t, stale(t, files{"kiln/gas.go": "a", "kiln/a.go": ""}, nil, rule, rule, "kiln/gas.go"), 2)
}

func TestTouchingALineDoesNotMendIt(t *testing.T) {
	t.Parallel()
	dir := testenv.Repo(t, files{"gas.go": "func LightGas() {}\n", "AGENTS.md": "Call `LightGas` for legacy kilns."})
	testenv.Write(t, dir, files{"gas.go": "", "AGENTS.md": "Always call `LightGas` for legacy kilns."})
	assert.Equal(t, []string{"LightGas"}, references(scan(t, dir, &drift.Options{Since: "HEAD", Frozen: true})))
}

func TestALineTooLongToReadGivesNoCue(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("data ", 1000) + "of old"
	for _, text := range []string{long + "\nand ~LightGas~", long + ":\n- Call ~LightGas~"} {
		assert.Equal(t, []string{"LightGas"}, stale(t, files{"kiln/gas.go": "func LightGas() {}\n", "kiln/a.go": ""}, nil, "Be brief.", "Read ~kiln/a.go~.\n\n"+text, "kiln/gas.go"))
	}
}
