package llm_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/llms"

	"github.com/lockflight/lockflight/agent"
	. "github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/agent/llm"
	"github.com/lockflight/lockflight/agent/tool"
)

func TestAFileThatIsReadAgainIsSentOnlyIfItChanged(t *testing.T) {
	t.Parallel()
	text := "first\n" + strings.Repeat("line\n", 200)
	read := Read("src/a")
	requests, _ := newRig(t).withFiles(map[string]string{"src/a": text, "src/twin": text}).finishes(
		read, read, Read("src/twin"), Edit("src/a", "first", "second"), read, Edit("src/a", "second", "first"), read, done)
	results := last(requests).Results()
	assert.Contains(t, results[1], "the same as when you last")
	assert.Equal(t, []string{results[0], results[0]}, []string{results[2], results[6]})
	assert.Contains(t, results[4], "second")
	for i := 1; i < len(requests); i++ {
		assert.True(t, strings.HasPrefix(requests[i].Text(), requests[i-1].Text()), "a request only adds to the one before")
	}
}

func TestAFailureThatIsRepeatedIsStillAFailure(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.tools = []tool.Tool{tool.New("fail", "", func(context.Context, tool.Env, struct{}) (string, error) {
		return "", errors.New(strings.Repeat("no ", 300))
	})}
	requests, _ := r.finishes(Call("fail", Args{}), Call("fail", Args{}), done)
	assert.Regexp(t, "^"+llm.ErrorPrefix+".*the same as when you last", last(requests).Results()[1])
}

func TestTheRulesAndThePlanAreCachedApartFromTheWork(t *testing.T) {
	t.Parallel()
	filler := strings.Repeat("words ", 100)
	model := New(Script{"*": {{done}}})
	r := agent.Request{Context: filler, Input: "The plan. " + filler + "\n\n# The work\n\nA diff.", Accept: func([]byte) error { return nil }}
	_, err := llm.New(model, &llm.Options{CacheBreakpoint: true}).Run(t.Context(), r)
	require.NoError(t, err)
	var layers []string
	for _, part := range model.Requests("*")[0].Messages[1].Parts {
		if cached, ok := part.(llms.CachedContent); ok {
			layers = append(layers, cached.ContentPart.(llms.TextContent).Text)
		}
	}
	require.Len(t, layers, 3)
	assert.Equal(t, r.Shared()+"\n\n", strings.Join(layers, ""))
	assert.True(t, strings.HasPrefix(layers[1], "# Your input\n\nThe plan."))
	assert.Equal(t, "# The work\n\nA diff.\n\n", layers[2])
}

func TestAFirstRequestThatFailsWarmsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var starts []time.Duration
		begin := time.Now()
		backend := Backend(Script{"*": {{Func(func(Request) Turn {
			at := time.Since(begin)
			mu.Lock()
			starts = append(starts, at)
			mu.Unlock()
			if time.Sleep(time.Second); at == 0 {
				return Fail(errors.New("no"))
			}
			return done
		})}}})
		var panel sync.WaitGroup
		for range 4 {
			panel.Go(func() {
				_, _ = backend.Run(t.Context(), agent.Request{Input: strings.Repeat("x", 8000), Accept: func([]byte) error { return nil }})
			})
		}
		panel.Wait()
		slices.Sort(starts)
		assert.Equal(t, []time.Duration{0, time.Second, 2 * time.Second, 2 * time.Second}, starts)
	})
}
