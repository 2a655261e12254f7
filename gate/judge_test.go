package gate_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/journal"
)

var twoFiles = map[string]string{"a.txt": "old\n", "long.txt": strings.Repeat("line\n", 1000)}

func reviewing(tasks *[]agent.Task[submission], findings func(n int) handoff.Findings) textGate {
	return gate.Judge(agent.Func("reviewer", func(_ context.Context, t agent.Task[submission]) (gate.Review, error) {
		*tasks = append(*tasks, t)
		return gate.Review{Summary: "Seen.", Findings: findings(len(*tasks))}, nil
	}))
}

func TestGate4AFindingOutsideTheChangeIsKeptAndMarked(t *testing.T) {
	b := newBench(t).withFiles(twoFiles)
	var tasks []agent.Task[submission]
	q := b.waits(gate.Refine("loop", b.drafter(), 1, reviewing(&tasks, func(int) handoff.Findings {
		return handoff.Findings{handoff.Blockf("Here.").At("./a.txt", 1), handoff.Blockf("There.").At("long.txt", 900)}
	})))
	assert.Contains(t, q.Text, "- (blocking, reviewer) a.txt:1: Here.\n- (blocking, reviewer, outside the change) long.txt:900: There.\n")
	assert.Len(t, tasks, 1)
	assert.Contains(t, tasks[0].Input.Markdown(), "diff --git a/a.txt b/a.txt\n--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-old\n+draft 1\n")
}

func TestAFindingThatCitesNothingRealGoesBackAndStillBlocks(t *testing.T) {
	b := newBench(t).withFiles(twoFiles)
	var tasks []agent.Task[submission]
	q := b.waits(gate.Refine("loop", b.drafter(), 1, reviewing(&tasks, func(int) handoff.Findings {
		return handoff.Findings{handoff.Blockf("One.").At("ghost.txt", 1), handoff.Blockf("Two.").At("a.txt", 2), handoff.Blockf("Three.").At("../up", 0)}
	})))
	require.Len(t, tasks, 3)
	assert.Contains(t, tasks[1].Feedback.Markdown(), "findings[0]: there is no file ghost.txt")
	assert.Contains(t, tasks[1].Feedback.Markdown(), "findings[1]: a.txt has 1 lines, so no line 2")
	assert.Contains(t, q.Text, "One. (It cited ghost.txt:1, which does not exist.)")
}

func TestAModelMendsItsCitationInTheSameConversation(t *testing.T) {
	b := newBench(t).withFiles(twoFiles)
	cite := func(line int) agenttest.Attempt {
		return agenttest.Attempt{agenttest.Submit(gate.Review{Summary: "Seen.", Findings: handoff.Findings{handoff.Blockf("Odd.").At("a.txt", line)}})}
	}
	model := agenttest.New(agenttest.Script{"reviewer": {cite(40), cite(1)}})
	loop := gate.Refine("loop", b.drafter(), 1, gate.Reviewer[text, text, gate.Review](agent.Definition{Name: "reviewer", Brief: "Review."}))
	q := b.waits(agent.Func("flow", func(ctx context.Context, t task) (text, error) {
		return agent.Call(agent.WithBackend(ctx, model.Backend()), loop, t)
	}))
	assert.Contains(t, q.Text, "a.txt:1: Odd.")
	assert.Contains(t, model.Requests("reviewer")[1].Results()[0], "no line 40")
}

func TestALaterRoundShowsWhatChangedAndTheOpenFindings(t *testing.T) {
	b := newBench(t).withFiles(twoFiles)
	var tasks []agent.Task[submission]
	b.finish(gate.Refine("loop", b.drafter(), 2, b.check("tests", never), reviewing(&tasks, func(n int) handoff.Findings {
		return handoff.Findings{handoff.Blockf("Too short.")}[n-1:]
	})))
	assert.Empty(t, tasks[0].Remarks)
	assert.Contains(t, tasks[1].Remarks, "Too short.")
	assert.Contains(t, tasks[1].Input.Markdown(), "-draft 1\n+draft 2\n")
	assert.Contains(t, tasks[1].Input.Markdown(), "**tests**: Yes.")
}

func TestAJudgeIsReadOnlyWhateverItsPolicy(t *testing.T) {
	b := newBench(t).withFiles(twoFiles)
	meddler := agent.Writing(agent.Func("meddler", func(_ context.Context, t agent.Task[submission]) (gate.Review, error) {
		return gate.Review{Summary: "Mended."}, os.WriteFile(filepath.Join(t.Workspace.Dir(), "a.txt"), nil, 0o644)
	}), func(submission) workspace.Policy { return workspace.Allow("**") })
	assert.Contains(t, b.waits(gate.Refine("loop", b.drafter(), 1, gate.Judge(meddler))).Text, "a.txt was modified and has been put back")
	content, err := os.ReadFile(filepath.Join(b.worktree, "a.txt"))
	require.NoError(t, err)
	assert.Equal(t, "draft 1\n", string(content))
}

func TestRatings(t *testing.T) {
	for _, c := range []struct {
		ratings []int
		waits   bool
	}{{[]int{4}, false}, {[]int{5}, false}, {[]int{3, 2, 4}, false}, {[]int{1}, true}, {[]int{3, 3, 3}, true}, {[]int{2, 1}, true}} {
		t.Run(fmt.Sprint(c.ratings), func(t *testing.T) {
			b := newBench(t)
			ratings := append(c.ratings, 3, 3, 5)
			loop := gate.Refine("loop", b.drafter(), 9, gate.Judge(agent.Func("rater", func(context.Context, agent.Task[submission]) (gate.Rating, error) {
				return gate.Rating{Rating: ratings[b.called("rater")-1]}, nil
			})))
			_, err := b.pass(loop)
			require.Equal(t, c.waits, journal.Waits(err) != nil, "%v", err)
			assert.Len(t, b.tasks, len(c.ratings))
			if c.waits {
				b.answer(journal.Waits(err)[0], journal.Answer{Text: "Go on"})
				assert.Equal(t, fmt.Sprint("draft ", len(ratings)), b.finish(loop), "an answer gives two more revisions")
			}
		})
	}
	_, err := handoff.Encode(gate.Rating{Rating: 4, Findings: handoff.Findings{handoff.Blockf("x")}})
	assert.ErrorContains(t, err, "rating: 4 passes the work")
}

func TestQualityThenValidator(t *testing.T) {
	type pass struct {
		score int
		edits bool
	}
	for name, c := range map[string]struct {
		passes           []pass
		fails            int
		stop             string
		checks, verdicts int
	}{
		"good at once":                 {passes: []pass{{9, false}}, checks: 1, verdicts: 1},
		"a score with edits is void":   {passes: []pass{{10, true}, {10, true}, {9, false}}, checks: 2, verdicts: 1},
		"three edits, then a score":    {passes: []pass{{5, true}, {6, true}, {7, true}, {9, false}}, checks: 2, verdicts: 1},
		"it never reaches 9":           {passes: []pass{{8, true}, {8, false}, {8, true}, {8, false}}, stop: "style is at 8", checks: 1},
		"a FAIL goes back":             {passes: []pass{{9, false}, {9, false}}, fails: 1, checks: 2, verdicts: 2},
		"a FAIL goes back three times": {passes: []pass{{9, false}, {9, false}, {9, false}, {9, false}}, fails: 9, stop: "FAIL", checks: 4, verdicts: 4},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t).withFiles(twoFiles)
			quality := agent.Writing(agent.Func("quality", func(_ context.Context, t agent.Task[submission]) (q gate.Quality, err error) {
				n := b.called("quality")
				if c.passes[n-1].edits {
					err = os.WriteFile(filepath.Join(t.Workspace.Dir(), "a.txt"), fmt.Append(nil, n), 0o644)
				}
				return gate.Quality{Scores: []gate.Score{{Dimension: "style", Score: c.passes[n-1].score}}}, err
			}), func(submission) workspace.Policy { return workspace.Allow("**") })
			validator := gate.Judge(agent.Func("validator", func(_ context.Context, task agent.Task[submission]) (gate.Validation, error) {
				assert.NotContains(t, task.Input.Markdown()+task.Remarks, "style")
				if b.called("validator") <= c.fails {
					return gate.Validation{Result: "FAIL"}, nil
				}
				return gate.Validation{Result: "PASS"}, nil
			}))
			loop := gate.Refine("loop", b.drafter(), 9, b.check("tests", never), gate.QualityThenValidator(quality, validator, "Style"))
			if c.stop == "" {
				b.finish(loop)
			} else {
				assert.Contains(t, b.waits(loop).Text, c.stop)
			}
			assert.Equal(t, []int{len(c.passes), c.checks, c.verdicts}, []int{b.count("quality"), b.count("tests"), b.count("validator")})
		})
	}
}

func TestQualityMustScoreEveryDimension(t *testing.T) {
	b := newBench(t)
	quality := agent.Func("quality", func(context.Context, agent.Task[submission]) (gate.Quality, error) {
		return gate.Quality{Scores: []gate.Score{{Dimension: "style", Score: 10}}}, nil
	})
	q := b.waits(gate.Refine("loop", b.drafter(), 1, gate.QualityThenValidator(quality, b.check("validator", never), "style", "security")))
	assert.Contains(t, q.Text, "security has no score")
}
