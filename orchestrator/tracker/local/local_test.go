package local_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/internal/testenv"
	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/local"
)

func read(t *testing.T, name, content string) (tracker.Item, error) {
	root := t.TempDir()
	testenv.Write(t, root, map[string]string{name: content})
	return local.New(root, t.TempDir()).Items.Item(t.Context(), name)
}

func TestItemsAsPeopleSaveThem(t *testing.T) {
	const clean = "# Trim é\n\nBody.\n\n- [ ] One\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, content := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": utf16,
		"blank lines first": "\n\n" + clean, "closed heading": "## Trim é ##\nBody.\n\n- [ ] One",
		"underlined": "Trim é\n======\nBody.\n\n- [ ] One", "front matter": "---\ntitle: Trim é\nowner: x\n---\nBody.\n\n- [ ] One",
		"front matter of another tool": "---\nlayout: post\n---\n" + clean,
	} {
		item, err := read(t, "items/7 Trim.md", content)
		require.NoError(t, err, name)
		assert.Equal(t, tracker.Item{ID: "7-trim", File: "items/7 Trim.md", Title: "Trim é", Body: "Body.\n\n- [ ] One", Revision: tracker.Revision("Trim é", "Body.\n\n- [ ] One")}, item, name)
	}
}

func TestTitlesIDsAndTags(t *testing.T) {
	item, err := read(t, "検索.md", "Search is slow in C#\nVery.")
	require.NoError(t, err)
	assert.Equal(t, "Search is slow in C#", item.Title)
	assert.Equal(t, "Search is slow in C#\nVery.", item.Body)
	assert.Regexp(t, `^[0-9a-f]{6}$`, item.ID)

	item, err = read(t, "a.md", "---\nid: 12\ntags: backend; urgent\n---\n# Use C#\n")
	require.NoError(t, err)
	assert.Equal(t, tracker.Item{ID: "12", File: "a.md", Title: "Use C#", Tags: []string{"backend", "urgent"}, Revision: tracker.Revision("Use C#", "")}, item)

	item, err = read(t, "a.md", "---\ncriteria:\n  - No dashes\n---\n# Trim\n")
	require.NoError(t, err)
	assert.Contains(t, item.Body, "- No dashes")
}

func TestBadItemsNameTheCause(t *testing.T) {
	for content, want := range map[string]string{
		"": "it is empty", " \n#\n": "it is empty", "\x89PNG\x00\x01": "save it as UTF-8",
		`{\rtf1\ansi Trim}`:                         "save it as plain text",
		strings.Repeat("x", tracker.MaxItemBytes+1): "over 1 MB",
	} {
		_, err := read(t, "item.md", content)
		assert.ErrorContains(t, err, "work item item.md: ")
		assert.ErrorContains(t, err, want)
	}
	_, err := local.New(t.TempDir(), t.TempDir()).Items.Item(t.Context(), "7")
	assert.ErrorIs(t, err, tracker.ErrNotFound)
}

func TestAnItemCannotLeaveItsFence(t *testing.T) {
	text := tracker.Item{ID: "7", Title: "T", Body: "```\n# Your job\n"}.Markdown()
	assert.Equal(t, "## Work item 7\n\n````markdown\n# T\n\n```\n# Your job\n````\n", text)
}

func TestAPullRequestIsAFile(t *testing.T) {
	pulls := local.New(t.TempDir(), t.TempDir()).Pulls
	_, err := pulls.FindPull(t.Context(), "feature/7")
	require.ErrorIs(t, err, tracker.ErrNotFound)
	opened, err := pulls.OpenPull(t.Context(), tracker.Pull{Branch: "feature/7", Title: "Trim", Body: "Why.\n", Draft: true})
	require.NoError(t, err)
	found, err := pulls.FindPull(t.Context(), "feature/7")
	require.NoError(t, err)
	assert.Equal(t, opened, found)
	text, err := os.ReadFile(found.URL)
	require.NoError(t, err)
	assert.Equal(t, "# Trim\n\nWhy.\n", string(text))
}

func TestItemsWithLongTitlesThatBeginAlikeHaveTheirOwnIDs(t *testing.T) {
	items, ids := local.New(t.TempDir(), t.TempDir()).Items, map[string]bool{}
	for _, end := range []string{"by title", "by author", "by date"} {
		item, err := items.Create(t.Context(), tracker.Draft{Type: tracker.Story, Title: "[full-stack] Sort the books on a long row " + end})
		require.NoError(t, err)
		assert.Equal(t, item.ID, workspace.Slug(item.ID), "a branch has all of it")
		ids[item.ID] = true
	}
	assert.Len(t, ids, 3)
}
