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
		"Acceptance Criteria\n\uf0b7\told\no\tnested\nRollout\nKeep": "Acceptance Criteria\n\nnew\n\n<!-- end -->\n\nRollout\nKeep\n",
		"Acceptance Criteria\n1. old\n   - [x] nested\nThen more\n":  "Acceptance Criteria\n\nnew\n",
		"2.\tAcceptance Criteria\n2.1\told\n3.\tRollout\n•\tKeep":    "2.\tAcceptance Criteria\n\nnew\n\n3.\tRollout\n•\tKeep\n",
		"**Acceptance criteria:** old\n**Notes:** keep":              "**Acceptance criteria:**\n\nnew\n\n**Notes:** keep\n",
	} {
		edit := tracker.Edit{Criteria: "new"}
		assert.Equal(t, want, edit.Apply(body))
		assert.Equal(t, want, edit.Apply(want))
	}
}

func TestWhatIsNoHeadingOfCriteria(t *testing.T) {
	for _, body := range []string{
		"The acceptance criteria are below.", "- Acceptance criteria", "> Acceptance criteria:", "    criteria:", "## Criteria for search",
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
