package drift_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestACueReachesItsWholeSentenceAndNoFarther(t *testing.T) {
	t.Parallel()
	checkCases(t, files{"kiln/heat/ramp.go": "", "go.mod": "module kiln\n"}, []ruleCase{
		{"it covers a run of names", "rules", "There is no ~kiln/a.go~, ~kiln/b.go~,\n~kiln/c.go~, ~kiln/d.go~ or\n~kiln/e.go~. Read ~kiln/f.go~.", "kiln/f.go"},
		{"it follows the run", "rules", "> ~kiln/a.go~ **and** ~kiln/b.go~, ~kiln/c.go~ are all\n> **deleted**.", ""},
		{"the next sentence is not its own", "rules", "Read ~kiln/a.go~. Its twin was removed.\n\nRead [b](kiln/b.md). Others are optional.", "kiln/b.md"},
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
