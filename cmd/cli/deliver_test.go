package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/agent/ide"
	"github.com/lockflight/lockflight/cmd/cli/clitest"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/internal/sample"
	"github.com/lockflight/lockflight/internal/testenv"
	"github.com/lockflight/lockflight/orchestrator"
)

func TestDeliverWaitsForApprovalAndThenProvesTheChange(t *testing.T) {
	t.Parallel()
	p := clitest.Sample(t, nil, nil)
	p.Write(map[string]string{sample.Source: sample.Buggy + "// unsaved\n", "notes.txt": "untracked\n"})
	before := p.Git("status", "--porcelain")
	run := p.Plan()
	assert.Equal(t, sample.Run, run.ID)
	assert.Empty(t, p.Model.Requests("test-writer"))

	run = p.Run("approve", run.ID, "--json").Exits(0).Run()
	assert.Equal(t, orchestrator.Delivered, run.State)
	assert.Equal(t, []string{sample.Source, sample.NewFile}, p.Changed(run))
	assert.Equal(t, sample.Fixed, p.Git("show", run.Branch+":"+sample.Source)+"\n")
	require.Len(t, run.Evidence, 1)
	assert.Equal(t, []string{"AC-001", "fail", "pass"}, []string{run.Evidence[0].Criterion, run.Evidence[0].Before, run.Evidence[0].After})
	assert.FileExists(t, run.PullRequest)
	assert.Equal(t, before, p.Git("status", "--porcelain"))
	assert.Equal(t, "main", p.Git("branch", "--show-current"))
	assert.EqualValues(t, 1000*len(p.Model.Requests("*")), run.Usage.Input)
	assert.Nil(t, run.Usage.USD)
	assert.Len(t, p.Model.Requests("plan-*"), 4)
	assert.Len(t, p.Model.Requests("review-*"), 8)
}

func TestFeedbackGetsANewPlanThatTheOldDigestCannotApprove(t *testing.T) {
	t.Parallel()
	p := clitest.Sample(t, nil, agenttest.Script{"planner": {{agenttest.Submit(sample.Plan("First."))}, {agenttest.Submit(sample.Plan("Second."))}}})
	first := p.Plan()
	second := p.Pipe("\ufeffUse one expression,\r\nplease.", "reply", first.ID, "-", "--json").Exits(3).Run()
	assert.Regexp(t, `Use one expression,\n[ >]*please\.`, p.LastPrompt("planner"))
	require.NotEqual(t, first.Waiting.Digest, second.Waiting.Digest)

	p.Run("approve", first.ID, "--digest", first.Waiting.Digest).Refused()
	p.Run("approve", first.ID, "--digest", "").Refused("digest")
	assert.Empty(t, p.Model.Requests("test-writer"))
	p.Run("approve", first.ID, "--digest", second.Waiting.Digest).Exits(0)
}

func TestWithNoTerminalDeliverShowsThePlanAndWhatToType(t *testing.T) {
	t.Parallel()
	p := clitest.Sample(t, nil, nil)
	result := p.Pipe("a\n", "deliver", sample.ItemFile).Exits(3)
	digest := p.Run("status", sample.Run, "--json").Exits(0).Run().Waiting.Digest
	assert.Contains(t, result.Stdout, "AC-001 Ten cost 90.")
	assert.Contains(t, result.Stdout, "approve deliver-7 --digest "+digest)
	assert.Contains(t, result.Stderr, "It is in price.js.", "progress is on standard error")
	assert.NotContains(t, result.Stdout+result.Stderr, "\x1b")

	paid := len(p.Model.Requests("*"))
	p.Dir = filepath.Join(p.Dir, "test")
	assert.Equal(t, sample.Run, p.Run("deliver", "../"+sample.ItemFile, "--json").Exits(3).Run().ID)
	assert.Len(t, p.Model.Requests("*"), paid, "the same item goes on with its run")
}

func TestARejectedItemExitsWith4(t *testing.T) {
	t.Parallel()
	p := clitest.Sample(t, nil, agenttest.Script{"analyzer": {{agenttest.Submit(agenttest.Args{"verdict": "reject", "summary": "Not ours."})}}})
	run := p.Run("deliver", sample.ItemFile, "--json").Exits(4).Run()
	assert.Equal(t, orchestrator.Rejected, run.State)
	assert.Contains(t, run.Reason, "Not ours.")
	assert.Empty(t, p.Model.Requests("planner"))
}

func TestAFalseClaimEndsInAQuestionAndAReplyMendsIt(t *testing.T) {
	t.Parallel()
	onceTold := agenttest.Func(func(r agenttest.Request) agenttest.Turn {
		if strings.Contains(r.Text(), "Multiply by nine") {
			return sample.Fix()
		}
		return agenttest.Read(sample.Source)
	})
	p := clitest.Sample(t, nil, agenttest.Script{"coder": {sample.Codes(onceTold)}})
	run := p.Run("deliver", sample.ItemFile, "--auto", "--json").Exits(3).Run()
	assert.Equal(t, journal.ForEscalation, run.Waiting.For)
	assert.Empty(t, p.Model.Requests("pr-create"))
	assert.Contains(t, p.Run("status", run.ID).Exits(0).Stdout, run.Worktree)
	assert.Equal(t, orchestrator.Delivered, p.Run("reply", run.ID, "Multiply by nine", "--json").Exits(0).Run().State)
}

func TestAnEditorDoesTheTasks(t *testing.T) {
	t.Parallel()
	p := clitest.Sample(t, nil, nil)
	delete(p.Env, "OPENAI_API_KEY")
	run := p.Run("deliver", sample.ItemFile, "--model", "ide", "--json").Exits(3).Run()
	tasks := clitest.JSON[[]ide.Task](p.Run("next", run.ID, "--json").Exits(0))
	require.Len(t, tasks, 1)
	task := tasks[0]
	assert.Equal(t, "analyzer", task.Agent)
	assert.Contains(t, task.Brief, sample.Title)
	assert.Contains(t, p.Run("next", run.ID).Exits(0).Stdout, "submit "+run.ID+" "+task.ID+" -")
	assert.Contains(t, p.Run("__complete", "submit", run.ID, "").Exits(0).Stdout, task.ID+"\n")

	p.Run("next", run.ID, "other").Refused("no open task")
	p.Run("submit", run.ID, task.ID, "absent.json").Refused("there is no file")
	p.Pipe(`{"verdict": "maybe", "summary": "x"}`, "submit", run.ID, task.ID, "-").Refused("verdict")
	p.Write(map[string]string{"handoff.json": savedAsUTF16(`{"verdict": "proceed", "summary": "It is in price.js."}`)})
	p.Run("submit", run.ID, task.ID, "handoff.json").Exits(3)

	p.Dir = task.Directory // an editor's agent works there
	tasks = clitest.JSON[[]ide.Task](p.Run("next", run.ID, "--json").Exits(0))
	require.Len(t, tasks, 1)
	assert.Equal(t, "planner", tasks[0].Agent)
	assert.Empty(t, p.Model.Requests("*"))
}

func TestARunWaitsAtItsBudgetUntilThatIsRaised(t *testing.T) {
	t.Parallel()
	p := clitest.Sample(t, nil, nil)
	run := p.Run("deliver", sample.ItemFile, "--max-tokens", "1000", "--json").Exits(3).Run()
	assert.Equal(t, journal.ForBudget, run.Waiting.For)
	assert.Empty(t, p.Model.Requests("plan*"))
	assert.Contains(t, p.Run("resume", run.ID).Exits(3).Stdout, "resume deliver-7 --max-tokens ")
	assert.Equal(t, journal.ForApproval, p.Run("resume", run.ID, "--max-tokens", "1000000", "--json").Exits(3).Run().Waiting.For)
	assert.Len(t, p.Model.Requests("analyzer"), 1)
}

func TestTheConfigurationSetsPricesAndBriefs(t *testing.T) {
	t.Parallel()
	p := clitest.Sample(t, map[string]string{
		"lockflight.yaml": "prices: {\"" + clitest.Spec + "\": {input: 10, cached: 1, output: 30}}\nbudget: {usd: 5}\nagents: {planner: {file: planner.md}}\n",
		"planner.md":      "Plan as this team does.\n",
	}, nil)
	p.Model.Usage.Cached = 800
	run := p.Plan()
	require.NotNil(t, run.Usage.USD)
	assert.InDelta(t, 0.0058*float64(run.Usage.Calls), *run.Usage.USD, 1e-9)
	assert.Contains(t, p.LastPrompt("planner"), "Plan as this team does.")
	log := p.Run("log", run.ID).Exits(0).Stdout
	assert.Regexp(t, `(?s)Stage .*\nplan +5 +5\.0k +4\.0k +500 +\$0\.03 +\$0\.04\n.*Agent .*\nplanner +1 +1\.0k +800 +100 +\$0\.01 +\$0\.01\n`, log)
	assert.Contains(t, log, "80% of the input was read from a cache. Caching saved $0.04.")
	var costs orchestrator.Log
	require.NoError(t, json.Unmarshal([]byte(p.Run("log", run.ID, "--json").Exits(0).Stdout), &costs))
	assert.InDelta(t, 5*0.0072, *costs.Stages[1].SavedUSD, 1e-9)
	assert.InDelta(t, 6*0.0072, costs.SavedUSD, 1e-9)

	require.NoError(t, os.Remove(filepath.Join(p.Dir, "lockflight.yaml")))
	log = p.Run("log", run.ID).Exits(0).Stdout
	assert.Regexp(t, `\nplanner .*\$0\.01 +unknown\n`, log, "what was paid is recorded, and the rates are not")
	assert.Contains(t, log, "a model with no price")
}

func TestAnAgentsCommandsStayInTheSandbox(t *testing.T) {
	t.Parallel()
	var p *clitest.Project
	look := agenttest.Func(func(agenttest.Request) agenttest.Turn {
		return agenttest.Shell(fmt.Sprintf("echo ran-$((6*7)) key-${#OPENAI_API_KEY}; cat '%s/.ssh/note' '%s/note'; touch '%[1]s/out' '%[3]s/out'", p.Home, p.State, p.Dir))
	})
	p = clitest.Sample(t, nil, agenttest.Script{"coder": {sample.Codes(look, sample.Fix())}})
	if p.Env["LOCKFLIGHT_SANDBOX"] == "none" {
		testenv.Missing(t, "this test needs a sandbox")
	}
	testenv.Write(t, p.Home, map[string]string{".ssh/note": "made-up private text"})
	testenv.Write(t, p.State, map[string]string{"note": "made-up private text"})
	p.Deliver("--quick").Exits(0)
	assert.Contains(t, p.LastPrompt("coder"), "ran-42 key-0")
	assert.NotContains(t, p.LastPrompt("coder"), "made-up private text")
	assert.NoFileExists(t, filepath.Join(p.Home, "out"))
	assert.NoFileExists(t, filepath.Join(p.Dir, "out"))
}
