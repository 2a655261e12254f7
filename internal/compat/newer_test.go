package compat_test

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/orchestrator/tracker/github/githubtest"
)

// future is a format that no release has reached.
const future = "999"

// contents returns a digest of each file under some paths.
func contents(t *testing.T, paths []string) map[string]string {
	digests := map[string]string{}
	for _, root := range paths {
		require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := os.ReadFile(path)
			digests[path] = fmt.Sprintf("%x", sha256.Sum256(data))
			return err
		}))
	}
	return digests
}

// refuses requires that each command names the cure and changes nothing under the paths.
func (f fixture) refuses(t *testing.T, paths []string, commands ...string) {
	t.Helper()
	before := contents(t, paths)
	for _, line := range commands {
		result := f.Run(strings.Fields(line)...)
		assert.NotZero(t, result.Code, "%s", result)
		assert.Regexp(t, "format "+future+" .*upgrade lockflight", strings.Join(strings.Fields(result.Stderr+result.Stdout), " "))
		require.Equal(t, before, contents(t, paths), line)
	}
	assert.Empty(t, f.called())
}

func (f fixture) alterJournal(t *testing.T, statement string) {
	db, err := sql.Open("sqlite", filepath.Join(stateOf(f.root, shop), "journal.db"))
	require.NoError(t, err)
	_, err = db.ExecContext(t.Context(), statement)
	require.NoError(t, err)
	require.NoError(t, db.Close())
}

// alter rewrites the first place in a file that has a text.
func alter(t *testing.T, path, old, replacement string) {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Contains(t, string(data), old)
	require.NoError(t, os.WriteFile(path, []byte(strings.Replace(string(data), old, replacement, 1)), 0o600))
}

var onRuns = []string{"status", "deliver 1.md", "approve " + atPlan, "resume " + atPlan, "cancel " + atPlan, "clean"}

func TestANewerJournalIsLeftAlone(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		f.alterJournal(t, "PRAGMA user_version = "+future)
		f.refuses(t, []string{f.State, f.Dir}, onRuns...)
	})
}

func TestANewerRunIsLeftAlone(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		f.alterJournal(t, "UPDATE runs SET summary = CAST(json_set(CAST(summary AS TEXT), '$.format', "+future+") AS BLOB)")
		f.refuses(t, []string{f.State, f.Dir}, onRuns...)
	})
}

func TestANewerWatchersFileIsLeftAlone(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		f.Dir = filepath.Join(f.root, watched)
		f.host(githubtest.New(t))
		alter(t, filepath.Join(stateOf(f.root, watched), "watch.json"), `"format":1`, `"format":`+future)
		f.refuses(t, []string{f.State, f.Dir}, "watch --once")
	})
}

func TestANewerHandoffLogIsLeftAlone(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		f.Git("switch", "-q", f.storyBranch(t))
		alter(t, filepath.Join(f.Dir, storyLog, "plan.json"), `"format": 1`, `"format": `+future)
		f.Commit(nil)
		log := filepath.Join(f.Dir, storyLog)
		before := contents(t, []string{log})
		assert.ErrorContains(t, handoff.Save(log, "plan", handoff.Text{Text: "Another plan."}), "upgrade lockflight")
		assert.ErrorContains(t, handoff.Withdraw(log, "plan"), "upgrade lockflight")
		assert.Equal(t, before, contents(t, []string{log}))

		f.Git("switch", "-q", "main")
		f.Env["LOCKFLIGHT_HOME"] = t.TempDir()
		f.refuses(t, []string{filepath.Join(f.Dir, ".git", "refs", "heads")}, "story 6.md --qe --auto")
	})
}

func TestANewerRegistryOrBaselineIsLeftAlone(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		scans := []string{"drift", "drift --update", "drift --write-baseline"}
		f.Write(map[string]string{"more.js": "exports.more = 1;\n"}) // something to write to both
		alter(t, filepath.Join(f.Dir, registry), "patterns:", "format: "+future+"\npatterns:")
		f.refuses(t, []string{filepath.Join(f.Dir, ".lockflight")}, scans...)
		f.Git("restore", registry)
		alter(t, filepath.Join(f.Dir, baseline), "{", `{"format": `+future+",")
		f.refuses(t, []string{filepath.Join(f.Dir, ".lockflight")}, scans...)
	})
}
