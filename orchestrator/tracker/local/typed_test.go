package local_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/internal/testenv"
	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/local"
)

// openings are the ways in which people give an item the title "Trim slugs".
var openings = []string{
	"# Trim slugs", "#Trim slugs", "#\tTrim slugs", `\# Trim slugs`, "\u200b# Trim slugs", "> # Trim slugs", "h1. Trim slugs",
	"Trim slugs", "Trim slugs\n----------", "Trim slugs\vWord's line break.", "- [ ] Trim slugs", "•\tTrim slugs",
	"**Trim slugs**", "__Trim slugs__", "# **Trim slugs**", "“Trim slugs”", "# [Trim slugs](https://example.com/7)",
	"Title: Trim slugs", "**Title:** Trim slugs", "# Title\nTrim slugs", "## Description\n\nTrim slugs",
	"<!-- Fill in\nthis form -->\n# Trim slugs", "USER STORY 4711\nTrim slugs", "<div><b>Trim&nbsp;slugs</b></div><div>Why.</div>",
	"\n---\ntitle: Trim slugs\n---", "---\nTitle:Trim slugs # short\n---", "---\ntitle: “Trim slugs”\n---", "---\ntitle: Trim\n  slugs\n---",
	"---\ntitle: ''\n---\n# Trim slugs", "+++\ntitle = \"Trim slugs\"\n+++",
}

func TestTitlesAsPeopleTypeThemSurviveEdits(t *testing.T) {
	const rest = "\n\nWhy.\n\n## Acceptance criteria\n\n- old\n"
	files := []string{"```markdown\n# Trim slugs" + rest + "```\n"}
	for _, opening := range openings {
		files = append(files, opening+rest)
	}
	for _, text := range files {
		root := t.TempDir()
		testenv.Write(t, root, map[string]string{"7.md": text})
		items := local.New(root, root).Items
		item, err := items.Item(t.Context(), "7.md")
		require.NoError(t, err, text)
		assert.Equal(t, "Trim slugs", item.Title, text)
		assert.True(t, strings.HasSuffix(item.Body, strings.TrimSpace(rest)), "%q has the body %q", text, item.Body)

		require.NoError(t, items.Update(t.Context(), "7.md", item.Revision, tracker.Edit{Criteria: "- new"}))
		saved, err := os.ReadFile(filepath.Join(root, "7.md"))
		require.NoError(t, err)
		assert.Equal(t, strings.NewReplacer("- old", "- new", "\v", "\n").Replace(text), string(saved))

		require.NoError(t, items.Link(t.Context(), "7.md", tracker.Parent, "1.md"))
		item, err = items.Item(t.Context(), "7.md")
		require.NoError(t, err, text)
		assert.Equal(t, "Trim slugs", item.Title, text)
		assert.Equal(t, []tracker.Link{{Kind: tracker.Parent, Ref: "1.md"}}, item.Links, text)
	}
}

func TestATitleKeepsWhatIsPartOfIt(t *testing.T) {
	for _, title := range []string{"[Bug] Cart: see #12", "Sort List<T> by *name*", "Call __init__ once", "`Make` is slow", "Notes", "2 * 3 * 4", "🚀"} {
		for _, text := range []string{"# " + title + "\n", title + "\n", "---\ntitle: " + title + "\n---\n"} {
			item, err := read(t, "7.md", text)
			require.NoError(t, err, text)
			assert.Equal(t, title, item.Title, text)
		}
	}
}

func TestAnItemThatIsOnlyCriteriaKeepsTheirHeading(t *testing.T) {
	item, err := read(t, "7.md", "## Acceptance criteria\n\n- [ ] Slugs are trimmed\n")
	require.NoError(t, err)
	assert.Equal(t, "Slugs are trimmed", item.Title)
	assert.Equal(t, "## Acceptance criteria\n\n- [ ] Slugs are trimmed", item.Body)
}

func TestFrontMatterAsPeopleTypeIt(t *testing.T) {
	for _, front := range []string{"ID: #12\nTags: a; b", "id: 12\ntags:\n\t- a\n\t- b", "id: \"12\"\ntags: [“a”, “b”]"} {
		item, err := read(t, "7.md", "---\n"+front+"\n---\n# Trim\n")
		require.NoError(t, err, front)
		assert.Equal(t, tracker.Item{ID: "12", File: "7.md", Title: "Trim", Tags: []string{"a", "b"}, Revision: tracker.Revision("Trim", "")}, item, front)
	}
}

func TestFrontMatterThatIsNotYAMLLosesNothing(t *testing.T) {
	for _, line := range []string{"assignee: @bob", "about: Fix this: now", "tags: [b", "Some prose.", "title: Another", "steps:\n  - a: b: c"} {
		item, err := read(t, "7.md", "---\ntitle: \"Cart\" breaks\n"+line+"\nid: 12\n---\nWhy.")
		require.NoError(t, err, line)
		assert.Equal(t, []string{"12", `"Cart" breaks`, "Why.\n\n" + line}, []string{item.ID, item.Title, item.Body})
	}
	item, err := read(t, "7.md", "---\nid: null\ntitle: ~\n---\n# Trim")
	require.NoError(t, err)
	assert.Equal(t, []string{"7", "Trim"}, []string{item.ID, item.Title})
}
