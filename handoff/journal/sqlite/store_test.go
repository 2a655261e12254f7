package sqlite_test

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/journal/journaltest"
	"github.com/lockflight/lockflight/handoff/journal/sqlite"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	journaltest.Run(t, func(t *testing.T) journal.Store {
		s, err := sqlite.Open(t.Context(), t.TempDir())
		require.NoError(t, err)
		return s
	})
}

func open(t testing.TB, dir string) *sqlite.Store {
	t.Helper()
	s, err := sqlite.Open(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	return s
}

func drive(t testing.TB, s *sqlite.Store, run string) *journal.Journal {
	t.Helper()
	hold, err := s.Hold(t.Context(), run)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, hold.Release()) })
	j, err := journal.Open(t.Context(), hold, nil)
	require.NoError(t, err)
	return j
}

var payload = strings.Repeat("x", 1000)

func step(ctx context.Context) error {
	_, err := journal.Do(ctx, "step", func(context.Context) (string, error) { return payload, nil })
	return err
}

func execSQL(t *testing.T, dir, script string) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(dir, "journal.db"))
	require.NoError(t, err)
	_, err = db.ExecContext(t.Context(), script)
	require.NoError(t, err)
	require.NoError(t, db.Close())
}

// fixture returns a folder with the journal of testdata/format-1.sql.
func fixture(t *testing.T) string {
	t.Helper()
	script, err := os.ReadFile("testdata/format-1.sql")
	require.NoError(t, err)
	dir := t.TempDir()
	execSQL(t, dir, string(script))
	return dir
}

func TestAJournalOfFormat1StillResumes(t *testing.T) {
	t.Parallel()
	s := open(t, fixture(t))
	summary, err := s.Summary(t.Context(), "deliver-7")
	require.NoError(t, err)
	assert.JSONEq(t, `{"state":"waiting"}`, string(summary))

	j := drive(t, s, "deliver-7")
	var listed []string
	for _, r := range j.Records() {
		listed = append(listed, fmt.Sprint(r.Seq, " ", r.Kind, " ", r.Label(), " ", r.Driver, " ", r.Superseded, " ", r.Ended.UTC().Year()))
	}
	assert.Equal(t, []string{
		"1 step draft 1 false 2026", "2 step draft 1 false 2026", "3 check a%2Fb 1 false 2026",
		"4 answer cf85b37bdcfdad91 1 false 2026", "5 step last 1 true 2026",
	}, listed)

	ctx := j.Context(t.Context())
	must := func(text string, err error) string { require.NoError(t, err); return text }
	anew := func(context.Context) (string, error) { return "anew", nil }
	plan := journal.Scope(ctx, "plan")
	assert.Equal(t, "one", must(journal.Do(plan, "draft", anew)))
	assert.Equal(t, "café", must(journal.Do(plan, "draft", anew)))
	assert.Equal(t, "green", must(journal.Once(ctx, journal.KindCheck, "a/b", anew)))
	answer, err := journal.Ask(ctx, "approval", journal.Question{For: journal.ForApproval, Subject: "plan", Text: "Go?", Allows: []string{"push"}})
	require.NoError(t, err)
	assert.Equal(t, journal.Answer{Approved: true, By: "owner"}, answer)
	assert.Equal(t, "anew", must(journal.Do(ctx, "last", anew)))
}

func TestAFileThatCannotBeReadIsLeftAsItIs(t *testing.T) {
	t.Parallel()
	script := func(text string) func(*testing.T, string) {
		return func(t *testing.T, file string) { execSQL(t, filepath.Dir(file), text) }
	}
	rewrite := func(edit func([]byte) []byte) func(*testing.T, string) {
		return func(t *testing.T, file string) {
			data, err := os.ReadFile(file)
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(file, edit(data), 0o600))
		}
	}
	for name, c := range map[string]struct {
		spoil func(*testing.T, string)
		want  string
	}{
		"newer format":   {script("PRAGMA user_version = 2"), "upgrade lockflight"},
		"missing record": {script("DELETE FROM records WHERE name = 'plan/draft'"), "is damaged"},
		"changed kind":   {script("UPDATE records SET kind = 'tool'"), "is damaged"},
		"changed value":  {rewrite(func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("green"), []byte("greed")) }), "is damaged"},
		"no database":    {rewrite(func([]byte) []byte { return []byte(payload) }), "is damaged"},
		"cut short":      {rewrite(func(b []byte) []byte { return b[:len(b)/2] }), "is damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			file := filepath.Join(fixture(t), "journal.db")
			c.spoil(t, file)
			before, err := os.ReadFile(file)
			require.NoError(t, err)

			s, err := sqlite.Open(t.Context(), filepath.Dir(file))
			if err == nil {
				_, err = s.Records(t.Context(), "deliver-7")
				require.NoError(t, s.Close())
			}
			assert.ErrorContains(t, err, c.want)
			assert.ErrorContains(t, err, file)
			after, err := os.ReadFile(file)
			require.NoError(t, err)
			assert.True(t, bytes.Equal(before, after))
		})
	}
}

func TestAnyStepNameIsReadBack(t *testing.T) {
	t.Parallel()
	const name = "a\x00b\xff"
	s := open(t, t.TempDir())
	require.NoError(t, step(journal.Scope(drive(t, s, "run").Context(t.Context()), name)))
	records, err := s.Records(t.Context(), "run")
	require.NoError(t, err)
	assert.Equal(t, name+"/step", records[0].Name)
}
