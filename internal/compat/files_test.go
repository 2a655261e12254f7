package compat_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/orchestrator/flows/story"
)

func (f fixture) storyBranch(t *testing.T) string {
	return gjson.Get(f.read(t, "shown/"+devDone+".json"), "run.branch").Str
}

// loadsWhole requires that a handoff of the story's log loses nothing on its way in.
func loadsWhole[T handoff.Handoff](t *testing.T, f fixture, name string) {
	h, err := handoff.Load[T](os.DirFS(filepath.Join(f.Dir, storyLog)), name)
	require.NoError(t, err)
	again, err := handoff.Encode(h)
	require.NoError(t, err)
	stored := gjson.Get(f.read(t, shop+"/"+storyLog+"/"+name+".json"), "handoff")
	require.NotEmpty(t, stored.Map())
	keeps(t, name, stored, gjson.ParseBytes(again))
}

func TestQEGoesOnFromDevsHandoffLog(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		f.Git("switch", "-q", f.storyBranch(t))
		loadsWhole[story.Plan](t, f, "plan")
		loadsWhole[story.Work](t, f, "dev")
		f.Git("switch", "-q", "main")

		// QE has the repository and none of Dev's state.
		f.Env["LOCKFLIGHT_HOME"] = t.TempDir()
		out := f.Run("story", "6.md", "--qe", "--auto", "--json").Exits(0).Stdout
		assert.JSONEq(t, `[["discount", "fail", "pass"], ["api", "fail", "pass"]]`, gjson.Get(out, "evidence.#.[test,before,after]").Raw)
		assert.Empty(t, f.Model.Requests("plan"))
		assert.Empty(t, f.Model.Requests("code-backend"))
	})
}

func TestTheRegistryAndTheBaselineStillHold(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		f.Run("drift", "--update").Exits(0)
		assert.Empty(t, f.Git("status", "--porcelain"), "the counts are as they were")

		f.Write(map[string]string{"more.js": "exports.more = 1;\n"})
		found := func() string { return gjson.Get(f.Run("drift", "--json").Exits(4).Stdout, "findings.#.reference").Raw }
		assert.JSONEq(t, `["commonjs"]`, found())
		require.NoError(t, os.Remove(filepath.Join(f.Dir, baseline)))
		assert.Contains(t, found(), "lib/rates.js", "the baseline had excused it")
	})
}
