package compat_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/internal/sample"
	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/trackertest"
)

// The runs in an archive, by where each stands.
const (
	atPlan    = "deliver-1"
	midCoder  = "deliver-2" // out of budget, after the coder's edit and before its handoff
	escalated = "deliver-3" // checked and reviewed, and one reviewer goes on blocking
	inEditor  = "deliver-4" // on --model ide, with the planner's task open
	delivered = "deliver-5"
	devDone   = "story-6" // with a handoff log on its branch
)

const (
	storyLog = ".github/memorybank/stories/6"
	registry = ".lockflight/patterns.yaml"
	baseline = ".lockflight/drift-baseline.json"
	apiFile  = "test/api.test.js"
)

// The handoffs are JSON, as a model sends them.
const (
	analysis = `{"verdict": "proceed", "summary": "It is in price.js."}`
	planned  = `"summary": "Add the discount.", "changes": [{"path": "price.js", "why": "the discount"}],
		"criteria": [{"id": "AC-001", "text": "Ten cost 90.", "scenario": "price(10) is 90.", "proof": "test"}]`
)

// editors has what an editor's agent writes and hands in, by the first word of its role.
var editors = map[string]struct {
	files   map[string]string
	handoff string
}{
	"plan":   {nil, `{"summary": "Sound.", "findings": []}`},
	"test":   {map[string]string{sample.NewFile: sample.NewTest}, `{"tests": [{"criterion": "AC-001", "file": "` + sample.NewFile + `", "name": "discount"}]}`},
	"coder":  {map[string]string{sample.Source: sample.Fixed}, `{"summary": "Ten or more cost 9."}`},
	"review": {nil, `{"summary": "Sound.", "findings": []}`},
	"pr":     {nil, `{"title": "` + sample.Title + `", "summary": "Ten or more cost less."}`},
}

// script is that of deliver and story when all goes well, with other attempts laid over it.
func script(over agenttest.Script) agenttest.Script {
	submit := agenttest.Submit
	s := sample.Script(agenttest.Script{
		"coder":        {sample.Codes(agenttest.Read(sample.Source), sample.Fix())},
		"requirements": {{submit(`{"summary": "It is in price.js.", "gaps": []}`)}},
		"plan":         {{submit(`{` + planned + `, "scope": "backend", "decisions": ["Ten is the threshold."]}`)}},
		"code-backend": {{
			agenttest.Together(sample.Fix(), agenttest.Write(sample.NewFile, sample.NewTest)),
			submit(`{"summary": "Ten or more cost 9.", "tests": [{"criterion": "AC-001", "file": "` + sample.NewFile + `", "name": "discount"}]}`),
		}},
		"test-api": {{
			agenttest.Write(apiFile, sample.Imports+"test('api', () => assert.equal(price(20), 180));\n"),
			submit(`{"summary": "Larger orders.", "tests": [{"criterion": "AC-001", "file": "` + apiFile + `", "name": "api"}]}`),
		}},
		"code-review": {sample.Sound()},
		"author-*":    {{submit(`{"rating": 4, "findings": []}`)}},
	})
	maps.Copy(s, over)
	return s
}

// host puts the watched repository on a new service with one item, and returns that.
func (f fixture) host(w trackertest.World) (item string) {
	f.Git("remote", "add", "origin", w.GitURL)
	f.Git("push", "-qf", "origin", "main")
	f.Write(map[string]string{"lockflight.yaml": w.Config + "ci: {settle: 1ns, grace: 1ns}\n"})
	for _, pair := range w.Env {
		name, value, _ := strings.Cut(pair, "=")
		f.Env[name] = value
	}
	return w.NewItem(sample.Title, "Ten or more cost 9 each.")
}

func comments(t *testing.T, w trackertest.World, item string) []tracker.Comment {
	all, err := w.Tracker.ItemForum.Comments(t.Context(), item)
	require.NoError(t, err)
	return all
}
