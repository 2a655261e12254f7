package tracker_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/orchestrator/tracker"
)

func TestTheWaysPeopleHeadTheirCriteria(t *testing.T) {
	for heading, next := range map[string]string{
		"## Acceptance criteria":          "## Notes",
		"# ACCEPTANCE CRITERIA #":         "# Notes",
		"### 3. Acceptance Criteria (AC)": "## Notes",
		"## ✅ Acceptance\u00a0criteria:":  "Notes\n---",
		"## **Acceptance criteria**":      "### Release notes",
		"Acceptance criteria\n=====":      "Notes\n=====",
		"**Acceptance Criteria:**":        "**Notes**",
		"__AC__:":                         "**Notes:** see below",
		"✅ Acceptance criteria":           "#### Notes",
		"## Success criteria":             "## Notes",
		"Conditions of Satisfaction:":     "Notes:",
		"h2. Acceptance criteria":         "h2. Rollout",
		"Done when:":                      "Out of scope:",
	} {
		body := "Intro.\n\n" + heading + "\n\n- old\n\n**Scenario 2**\nGiven: old\n\n" + next + "\nKeep me."
		want := "Intro.\n\n" + heading + "\n\n- new\n\n" + next + "\nKeep me.\n"
		for _, body := range []string{body, strings.ReplaceAll(body, "\n", "\r\n"), want} {
			assert.Equal(t, want, tracker.Edit{Criteria: "- new"}.Apply(body))
		}
	}
}

func TestAnEditOfPastedTextKeepsWhatFollowsTheCriteria(t *testing.T) {
	for body, want := range map[string]string{
		"Acceptance Criteria\nold\nolder\nDiscussion\nKeep":          "Acceptance Criteria\n\nnew\n\nDiscussion\nKeep\n",
		"Acceptance Criteria\n\uf0b7\told\no\tnested\nRollout\nKeep": "Acceptance Criteria\n\nnew\n\nRollout\nKeep\n",
		"Acceptance Criteria\n1. old\n   - [x] nested\nThen more\n":  "Acceptance Criteria\n\nnew\n",
		"2.\tAcceptance Criteria\n2.1\told\n3.\tRollout\n•\tKeep":    "2.\tAcceptance Criteria\n\nnew\n\n3.\tRollout\n•\tKeep\n",
		"**Acceptance criteria:** old\n**Notes:** keep":              "**Acceptance criteria:**\n\nnew\n\n**Notes:** keep\n",
	} {
		edit := tracker.Edit{Criteria: "new"}
		assert.Equal(t, want, edit.Apply(body))
		assert.Equal(t, want, edit.Apply(want))
	}
}

// Each body has its old criteria in braces.
func TestAnEditReplacesTheCriteriaAndNothingElse(t *testing.T) {
	for _, body := range []string{
		"## AC\n{- old\nand wrapped\n\n  more\n\n}Note: by Friday.",
		"## AC\n{These hold:\n\n- old\n\n**Admins**\n- old\n\n### Guests\nOld.\n\n}### Notes\n- keep",
		"## AC\n{Old.\n\nOlder.\n\n}![shot](a.png)",
		"## AC\n{Old.\n\n}[spec]: https://example.com",
		"## AC\n{- old\n\n}---\nFrom support.",
		"## AC\n{- old\n}</details>\n\nKeep.",
		"## AC\n{- old\n}parent: 1.md",
		"## AC\n{- old\n\n}### Out of scope\n- keep",
		"## AC\n{- old\n\n}**Out of scope**\n- keep",
		"## AC\n{```gherkin\nGiven a\n```\n\n```gherkin\nGiven b\n```\n\n}```\na log\n```",
		"## AC\n{Scenario: a\nGiven <b>\n\nExamples:\n| b |\n| 1 |\n\n}Finance asked for this.",
		"**AC**\n{**Happy path**\n- old\n\n**Admins**\n- Given old\n\n**Edge cases:**\n1. old\n\n}**Owners**\n- keep",
		"h2. AC\n{# old\n# older\n}h2. Owners",
		"**AC**\n{- old\n\n}**Security**\n- keep",
		"**AC**\n{}**Owners**\n- keep",
		"**AC**\n{- old\n\n}Owners\n- keep",
		"**AC**\n{- old\n\n}**Background**\nKeep.",
		"AC:\n{Happy path:\n- old\nErrors:\n- old\n\n}When this ships, tell support.",
		"Acceptance criteria\n{Given a\nWhen b\nThen c\n\n}Go-live\nKeep.",
		"Acceptance criteria\n{Old.\nOlder.\n\n}Keep.",
	} {
		before, rest, _ := strings.Cut(body, "{")
		old, after, _ := strings.Cut(rest, "}")
		body = before + old + after
		for _, criteria := range []string{"- new", refinement, "- a\n\nB.\n\nNotes\n\n![c](c.png)", "- new"} {
			body = tracker.Edit{Criteria: criteria}.Apply(body)
			require.True(t, strings.HasSuffix(body, "\n\n"+after+"\n"), "%q lost %q", body, after)
		}
		assert.Equal(t, before+"\n- new\n\n"+after+"\n", body)
	}
}

const refinement = "- AC-001: a\n\n### Test matrix\n\n| a |\n|---|\n| b |\n\n### The linked design\n\nOne.\n\nTwo.\n\n### Assumptions\n\n- c\n\n" +
	"### Out of scope\n\nEach of these.\n\n```markdown\n# d\n```\n\n```markdown\n# e\n```"

func TestNewSectionsAndRefinementsHaveNoMarkOfTheirEnd(t *testing.T) {
	assert.Equal(t, "## Release note\n\n- a\n\nMerged.\n", tracker.Edit{ReleaseNote: "- a\n\nMerged."}.Apply(""))
	assert.Equal(t, "## Acceptance criteria\n\n"+refinement+"\n", tracker.Edit{Criteria: refinement}.Apply("## Acceptance criteria\n- old"))
	assert.NotContains(t, tracker.Edit{Criteria: refinement}.Apply("**AC**\n- old"), "<!--")
}

func TestWhatIsNoHeadingOfCriteria(t *testing.T) {
	for _, body := range []string{
		"The acceptance criteria are below.", "- Acceptance criteria", "> Acceptance criteria:", "    criteria:", "## Criteria for search",
		"## Definition of done\n\n- reviewed",
		"````md\n```\n## Acceptance criteria\n```\n````", "```\n~~~\n## Acceptance criteria\n```", "<!--\n## Acceptance criteria\n-->",
	} {
		assert.Equal(t, body+"\n\n## Acceptance criteria\n\n- new\n", tracker.Edit{Criteria: "- new"}.Apply(body))
	}
	assert.Equal(t, "## Definition of done\n- reviewed\n## Acceptance criteria\n\n- new\n",
		tracker.Edit{Criteria: "- new"}.Apply("## Definition of done\n- reviewed\n## Acceptance criteria\n- old"))
}

func TestAnEditMadeTwiceIsMadeOnce(t *testing.T) {
	pieces := []string{
		"", "", "text", "- entry", "# One", "## Two", "### Three", "**Bold**", "Label:", "```", "~~~", "<!--", "-->", "---", "===",
		"# Acceptance criteria", "### AC", "**Acceptance criteria**", "Criteria:", "## Release notes", "Release note:",
		"Acceptance criteria", "Release note", "Notes", "2.\tAcceptance criteria", "3.\tMore", "Acceptance criteria: one", "h2. Jira",
		"**Errors**", "Given a", "### Test matrix", "<!-- end -->",
	}
	random := rand.New(rand.NewPCG(1, 2))
	some := func(most int) string {
		lines := make([]string, random.IntN(most))
		for i := range lines {
			lines[i] = pieces[random.IntN(len(pieces))]
		}
		return strings.Join(lines, "\n")
	}
	for range 3000 {
		body := tracker.Sign("Intro.\n\n"+some(10), "lockflight:a")
		edit := tracker.Edit{Criteria: "- wanted\n" + some(5), ReleaseNote: "- noted\n" + some(3)}
		once := edit.Apply(body)
		require.Equal(t, once, edit.Apply(once), "%q on %q", edit, body)
		require.Equal(t, "lockflight:a", tracker.Marker(once))
		for _, kept := range []string{"Intro.", "- wanted", "- noted"} {
			require.Equal(t, 1, strings.Count(once, kept), "%q on %q", edit, body)
		}
	}
}

func TestADraftsCriteriaLeaveItsDefinitionOfDone(t *testing.T) {
	d := tracker.Draft{Body: "Why.\n\n## Definition of done\n\n- Stubs.\n", Criteria: "- AC-001"}
	assert.Equal(t, "Why.\n\n## Acceptance criteria\n\n- AC-001\n\n## Definition of done\n\n- Stubs.\n", d.Markdown())
}
