package drift_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/lockflight/lockflight/drift"
	"github.com/lockflight/lockflight/internal/testenv"
)

func TestFixFollowsRenamesAndKeepsTheFilesForm(t *testing.T) {
	t.Parallel()
	notes := "`lib/tax/rates.go:3`, `./lib/tax/` and `other/lib/tax/rates.go`.\r\n`SumLines()` needs `npm run check`. `lib/gone.go` stays.\r\n"
	mended := "`lib/price/table.go:3`, `./lib/price/` and `other/lib/tax/rates.go`.\r\n`AddLines()` needs `npm run verify`. `lib/gone.go` stays.\r\n"
	wide := func(text string) string {
		out, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		return out
	}
	body := "package lib\n\nfunc SumLines() int {\n\treturn 1\n}\n"
	dir := testenv.Repo(t, files{
		"AGENTS.md": "\ufeff" + notes, "CLAUDE.md": wide(notes), "lib/AGENTS.md": "[rates](tax/rates.go)\n",
		"lib/tax/rates.go": "package tax\n", "lib/gone.go": "gone\n", "lib/sum.go": body, "package.json": `{"scripts": {"check": "tsc"}}`,
	})
	moved := commit(t, dir, nil, "mv", "lib/tax", "lib/price")
	commit(t, dir, nil, "mv", "lib/price/rates.go", "lib/price/table.go")
	commit(t, dir, files{"lib/sum.go": strings.ReplaceAll(body, "Sum", "Add"), "package.json": `{"scripts": {"verify": "tsc"}}`}, "rm", "-q", "lib/gone.go")

	r := scan(t, dir, nil)
	assert.Equal(t, "lib/tax/rates.go was renamed in commit "+moved[:10]+", and is now lib/price/table.go.", r.Findings[1].Text)
	assert.Equal(t, []string{"CLAUDE.md"}, r.Findings[1].Copies)
	_, err := r.Fix()
	require.NoError(t, err)
	assert.Equal(t, "\ufeff"+mended, read(t, dir, "AGENTS.md"))
	assert.Equal(t, wide(mended), read(t, dir, "CLAUDE.md"))
	assert.Equal(t, "[rates](price/table.go)\n", read(t, dir, "lib/AGENTS.md"))
	assert.Equal(t, []string{"lib/gone.go"}, references(scan(t, dir, nil)))
}

func TestSinceReportsWhatTheChangeDid(t *testing.T) {
	t.Parallel()
	dir := testenv.Repo(t, files{"AGENTS.md": "`src/old.go`\n`src/a.go` has `OrderBook`.\n", "src/a.go": "type OrderBook int\n", "src/b.go": "", "src/c.go": "type PriceList int\n"})
	commit(t, dir, nil, "rm", "-q", "src/c.go")
	testenv.Git(t, dir, "checkout", "-q", "-b", "work")
	since := &drift.Options{Since: "main"}
	assert.Empty(t, scan(t, dir, since).Findings)

	require.NoError(t, os.Remove(filepath.Join(dir, "src/a.go")))
	assert.Equal(t, []string{"OrderBook", "src/a.go"}, references(scan(t, dir, since)))
	commit(t, dir, files{"AGENTS.md": "Use `PriceList`.\n\nStill `src/old.go`\n"})
	assert.Equal(t, []string{"AGENTS.md:1 PriceList"}, places(scan(t, dir, since)))

	_, err := drift.Scan(t.Context(), dir, &drift.Options{Since: "--nonsense"})
	assert.ErrorAs(t, err, new(drift.InputError))
}

func TestBaseline(t *testing.T) {
	t.Parallel()
	dir := testenv.Repo(t, files{"AGENTS.md": "`src/old.go`\n", "src/a.go": ""})
	_, err := scan(t, dir, nil).WriteBaseline()
	require.NoError(t, err)
	testenv.Write(t, dir, files{"AGENTS.md": "\nMoved: `src/old.go`\n`src/older.go`\n"})
	r := scan(t, dir, nil)
	assert.Equal(t, []string{"src/older.go"}, references(r))
	assert.Len(t, r.Stale("AGENTS.md"), 2, "an accepted phantom is still one")
	_, err = r.WriteBaseline()
	require.NoError(t, err)
	assert.Equal(t, 2, scan(t, dir, nil).Suppressed)

	testenv.Write(t, dir, files{drift.DefaultBaseline: "<<<<<<<"})
	_, err = drift.Scan(t.Context(), dir, nil)
	assert.ErrorContains(t, err, "is not a baseline")
}

func TestWithLittleOrNoHistory(t *testing.T) {
	t.Parallel()
	all := files{"AGENTS.md": "`src/gone.go`, `src/out/a.js`", "src/a.go": "", ".gitignore": "out/\n", "src/out/b.js": ""}
	loose, unborn, shallow := t.TempDir(), t.TempDir(), t.TempDir()
	testenv.Write(t, loose, all)
	testenv.Write(t, unborn, all)
	testenv.Git(t, unborn, "init", "-q")
	origin := testenv.Repo(t, all)
	commit(t, origin, files{"src/b.go": ""})
	testenv.Git(t, shallow, "clone", "-q", "--no-local", "--depth=1", origin, ".")
	for dir, note := range map[string]string{loose: "no git history", unborn: "", shallow: "shallow"} {
		r := scan(t, dir, nil)
		assert.Equal(t, []string{"src/gone.go"}, references(r))
		assert.Contains(t, strings.Join(r.Notes, ""), note)
	}
}

func TestLinksAndAwkwardFiles(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	testenv.Write(t, outside, files{"notes.md": "`src/secret.go` OldApi"})
	for _, dir := range []string{t.TempDir(), testenv.Repo(t, files{"a": ""})} {
		testenv.Write(t, dir, files{
			"AGENTS.md": "`src/gone.go`, `src/loop/any.go`\n" + strings.Repeat("`(", 1<<18), "src/a.go": "OldApi // caf\xe9\r\nOldApi",
			"src/a.bin": "\x00OldApi", "src/huge.go": strings.Repeat("OldApi\n", 1300000),
			drift.DefaultRegistry: "patterns: [{name: old, expression: OldApi, count: 2}]",
		})
		link(t, dir, "CLAUDE.md", "AGENTS.md")
		link(t, dir, "src/loop", "..")
		link(t, dir, "src/CLAUDE.md", "CLAUDE.md")
		link(t, dir, "src/AGENTS.md", filepath.Join(outside, "notes.md"))
		link(t, dir, "src/b.go", filepath.Join(outside, "notes.md"))
		r := scan(t, dir, nil)
		assert.Equal(t, []string{"AGENTS.md:1 src/gone.go"}, places(r))
		assert.Equal(t, map[string]int{"old": 2}, r.Counts)
		assert.Len(t, r.Stale("CLAUDE.md"), 1)
		assert.Contains(t, strings.Join(r.Notes, ""), "src/AGENTS.md: not read")
	}
}

func TestAFileOfANewerFormatIsRefused(t *testing.T) {
	t.Parallel()
	for name, text := range (files{drift.DefaultBaseline: `{"findings": [], "format": N}`, drift.DefaultRegistry: "format: N\npatterns: []\n"}) {
		dir := t.TempDir()
		testenv.Write(t, dir, files{name: strings.ReplaceAll(text, "N", "1")})
		scan(t, dir, nil)
		testenv.Write(t, dir, files{name: strings.ReplaceAll(text, "N", "2")})
		_, err := drift.Scan(t.Context(), dir, nil)
		assert.EqualError(t, err, name+" has format 2 and this lockflight reads 1; upgrade lockflight")
	}
}
