package compat_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/lockflight/lockflight/cmd/cli/clitest"
	"github.com/lockflight/lockflight/internal/sample"
	"github.com/lockflight/lockflight/internal/testenv"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/tracker/github/githubtest"
)

// keeps requires that JSON has every value that it had. It may have more keys.
func keeps(t *testing.T, place string, was, now gjson.Result) {
	t.Helper()
	switch {
	case was.IsObject():
		for key, value := range was.Map() {
			keeps(t, place+"."+key, value, now.Get(gjson.Escape(key)))
		}
	case was.IsArray():
		values := now.Array()
		require.Len(t, values, len(was.Array()), place)
		for i, value := range was.Array() {
			keeps(t, fmt.Sprint(place, ".", i), value, values[i])
		}
	default:
		require.Equal(t, was.Value(), now.Value(), place)
	}
}

// called returns the agents that today's command has paid for, one for each
// call, with a panel as its pattern.
func (f fixture) called() (agents []string) {
	for _, r := range f.Model.Requests("*") {
		if panel, _, _ := strings.Cut(r.Agent, "-"); panel == "review" || panel == "plan" {
			r.Agent = panel + "-*"
		}
		agents = append(agents, r.Agent)
	}
	return agents
}

// finishes requires that a run was delivered with its proof, and that its cost
// is what the release paid and what was paid today.
func (f fixture) finishes(t *testing.T, result clitest.Result) {
	t.Helper()
	run := result.Exits(0).Run()
	require.Equal(t, orchestrator.Delivered, run.State)
	assert.Equal(t, sample.Fixed, f.Git("show", run.Branch+":"+sample.Source)+"\n")
	assert.Equal(t, []string{sample.Source, sample.NewFile}, f.Changed(run))
	assert.JSONEq(t, `[["discount", "fail", "pass"]]`, gjson.Get(result.Stdout, "evidence.#.[test,before,after]").Raw)
	paid := gjson.Get(f.read(t, "shown/"+run.ID+".json"), "run.usage.calls").Int()
	assert.EqualValues(t, int(paid)+len(f.called()), run.Usage.Calls)
	assert.True(t, strings.HasPrefix(run.PullRequest, f.State), run.PullRequest)
	assert.FileExists(t, run.PullRequest)
}

func TestEveryRunIsShownAsItWas(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		status := gjson.Parse(f.read(t, "shown/status.json"))
		require.NotEmpty(t, status.Array())
		keeps(t, "status", status, gjson.Parse(f.Run("status", "--json").Exits(0).Stdout))
		for _, id := range status.Get("#.run").Array() {
			keeps(t, id.Str, gjson.Parse(f.read(t, "shown/"+id.Str+".json")), gjson.Parse(f.Run("log", id.Str, "--json").Exits(0).Stdout))
		}
	})
}

func TestAPlanIsApprovedByItsOldDigest(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		digest := gjson.Get(f.read(t, "shown/"+atPlan+".json"), "run.waiting.digest").Str
		require.NotEmpty(t, digest)
		assert.Equal(t, digest, f.Run("deliver", "1.md", "--json").Exits(3).Run().Waiting.Digest, "the item is the same, and so is its run")
		require.Empty(t, f.called())
		f.finishes(t, f.Run("approve", atPlan, "--digest", digest, "--json"))
		assert.Equal(t, []string{"test-writer", "coder", "review-*", "pr-create"}, slices.Compact(f.called()))
	})
}

func TestAConversationGoesOnFromItsLastCall(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		f.finishes(t, f.Run("resume", midCoder, "--max-tokens", "1000000", "--json"))
		assert.Equal(t, []string{"coder", "review-*", "pr-create"}, slices.Compact(f.called()))
		coder := f.Model.Requests("coder")
		require.Len(t, coder, 1)
		assert.Contains(t, coder[0].Results()[0], strings.TrimSpace(sample.Buggy), "it is told what it read before its edit")
	})
}

func TestAnEscalationIsWaivedWithNoNewReview(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		f.finishes(t, f.Run("approve", escalated, "--waive", "--json"))
		assert.Equal(t, []string{"pr-create"}, f.called())
	})
}

func TestAnEditorGoesOnFromItsOpenTask(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		task := gjson.Get(f.read(t, "shown/next.json"), "0.task").Str
		f.Run("resume", inEditor).Exits(3) // the task names its directory, which has moved
		result := f.Pipe("{"+planned+"}", "submit", inEditor, task, "-", "--json")
		var roles []string
		for result.Code == 3 {
			tasks := gjson.Parse(f.Run("next", inEditor, "--json").Exits(0).Stdout).Array()
			if len(tasks) == 0 {
				require.Equal(t, "plan", result.Run().Waiting.Subject)
				result = f.Run("approve", inEditor, "--json")
			}
			for _, task := range tasks {
				role, _, _ := strings.Cut(task.Get("agent").Str, "-")
				require.Contains(t, editors, role)
				roles = append(roles, role)
				testenv.Write(t, task.Get("directory").Str, editors[role].files)
				result = f.Pipe(editors[role].handoff, "submit", inEditor, task.Get("task").Str, "-", "--json")
			}
		}
		f.finishes(t, result)
		assert.Equal(t, []string{"plan", "test", "coder", "review", "pr"}, slices.Compact(roles))
		assert.Empty(t, f.called())
	})
}

func TestADeliveredRunStaysSoAndReplays(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		branches := f.Git("for-each-ref", "refs/heads")
		assert.Equal(t, orchestrator.Delivered, f.Run("resume", delivered, "--json").Exits(0).Run().State)
		f.Run("replay", delivered).Exits(0)
		assert.Empty(t, f.called())
		assert.Equal(t, branches, f.Git("for-each-ref", "refs/heads"))
	})
}

func TestTheWatcherGoesOnAndPostsNothingTwice(t *testing.T) {
	eachRelease(t, func(t *testing.T, f fixture) {
		f.Dir = filepath.Join(f.root, watched)
		w := githubtest.New(t)
		item := f.host(w)
		// The same steps give the comments the same ids.
		require.True(t, w.AddTag(w.Writer, item, "analyse"))
		require.True(t, w.RemoveTag(w.Bot, item, "analyse"))
		posted := gjson.Parse(f.read(t, "shown/comments.json")).Array()
		for _, c := range posted {
			require.Equal(t, c.Get("id").Str, w.CommentOnItem(w.Bot, item, c.Get("text").Str))
		}
		memory := func() gjson.Result {
			data, err := os.ReadFile(filepath.Join(stateOf(f.root, watched), "watch.json"))
			require.NoError(t, err)
			return gjson.GetBytes(data, "runs.deliver-"+item+".[told,status]")
		}
		before := memory()
		require.Len(t, before.Array(), 2)

		f.Run("watch", "--once").Exits(0)
		keeps(t, "watch.json", before, memory())
		assert.Len(t, comments(t, w, item), len(posted))
		require.Empty(t, f.called())

		w.CommentOnItem(w.Writer, item, "/approve")
		f.Run("watch", "--once").Exits(0)
		if f.Run("status", "deliver-"+item, "--json").Run().State != orchestrator.Delivered {
			f.Run("watch", "--once").Exits(0) // one more look, for CI
		}
		assert.Equal(t, orchestrator.Delivered, f.Run("status", "deliver-"+item, "--json").Exits(0).Run().State)
		assert.Equal(t, []string{"test-writer", "coder", "review-*", "pr-create"}, slices.Compact(f.called()))
		assert.Len(t, w.AllPulls(), 1)
	})
}
