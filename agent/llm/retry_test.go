package llm_test

import (
	"context"
	"errors"
	"fmt"
	"io"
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
)

// These tests run on synctest's clock, so no wait is real.

func TestModel8Retries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, answers := newRig(t), []Turn{Fail(&llm.StatusError{Status: 429, RetryAfter: 2 * time.Second}), Fail(&llm.StatusError{Status: 529}), done}
		var at []time.Time
		r.finishes(count, Func(func(Request) Turn {
			at = append(at, time.Now())
			return answers[len(at)-1]
		}))
		assert.GreaterOrEqual(t, at[1].Sub(at[0]), 2*time.Second)
		assert.GreaterOrEqual(t, at[2].Sub(at[1]), 2*time.Second)
		assert.EqualValues(t, 1, r.counted.Load())
		assert.Equal(t, 2, r.usage.Calls)
	})
}

func TestModel8TriesAreCapped(t *testing.T) {
	for _, c := range []struct {
		err   error
		tries int
		quota bool
		until time.Duration
	}{
		{err: &llm.StatusError{Status: 503}, tries: 7},
		{err: errors.New("API returned unexpected status code: 500"), tries: 7},
		{err: io.ErrUnexpectedEOF, tries: 4},
		{err: &llm.StatusError{Status: 401}, tries: 1},
		{err: &llm.StatusError{Status: 429, Message: "over the context window of requests"}, tries: 7, quota: true},
		{err: &llm.StatusError{Status: 429, Code: "insufficient_quota"}, tries: 1, quota: true},
		{err: &llm.StatusError{Status: 400, Message: "Your credit balance is too low"}, tries: 1, quota: true},
		{err: &llm.StatusError{Status: 429, RetryAfter: time.Hour}, tries: 1, quota: true, until: time.Hour},
	} {
		synctest.Test(t, func(t *testing.T) {
			r, model := newRig(t), New(Script{"coder": {{Fail(c.err)}}})
			_, err := r.pass(t.Context(), model.Backend())
			require.ErrorIs(t, err, c.err)
			assert.Len(t, model.Requests("*"), c.tries, c.err)
			quota, ok := errors.AsType[*llm.QuotaError](err)
			require.Equal(t, c.quota, ok, c.err)
			if c.until > 0 {
				assert.Equal(t, c.until, time.Until(quota.Until))
			}
			r.finishes(done) // and the run can go on
		})
	}
}

func TestModel8CancellingEndsTheWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		start := time.Now()
		_, err := newRig(t).pass(ctx, Backend(Script{"coder": {{Fail(&llm.StatusError{Status: 429, RetryAfter: time.Minute})}}}))
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Equal(t, time.Second, time.Since(start))
	})
}

// slow answers after each of its delays in turn, unless its context ends.
type slow struct {
	*Model
	delays []time.Duration
}

func (s *slow) GenerateContent(ctx context.Context, messages []llms.MessageContent, options ...llms.CallOption) (*llms.ContentResponse, error) {
	delay := s.delays[0]
	s.delays = s.delays[1:]
	select {
	case <-time.After(delay):
		return s.Model.GenerateContent(ctx, messages, options...)
	case <-ctx.Done():
		return nil, errors.New("request ended")
	}
}

func TestModel9ACallWithNoAnswerIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		model := &slow{New(Script{"coder": {{done}}}), []time.Duration{time.Hour, time.Second}}
		_, err := newRig(t).pass(t.Context(), llm.New(model, nil))
		require.NoError(t, err)
		assert.Empty(t, model.delays)
	})
}

func TestAStartedCallIsFinishedAndRecorded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		r := newRig(t)
		_, err := r.pass(ctx, llm.New(&slow{New(Script{"coder": {{done}}}), []time.Duration{time.Minute}}, nil))
		require.ErrorIs(t, err, context.DeadlineExceeded)
		requests, out := r.finishes()
		assert.Empty(t, requests)
		assert.Equal(t, "done", out.Text)
	})
}

func TestAPanelsFirstRequestWarmsTheCache(t *testing.T) {
	const s = time.Second
	for _, c := range []struct {
		name   string
		bytes  int
		call   time.Duration
		starts []time.Duration
	}{
		{"too small to cache", 100, s, []time.Duration{0, 0, 0, s, s, s}},
		{"the rest follow the first", 8000, s, []time.Duration{0, s, s, s, 2 * s, 2 * s}},
		{"a slow first has only a head start", 8000, 60 * s, []time.Duration{0, 20 * s, 20 * s, 60 * s, 80 * s, 80 * s}},
	} {
		synctest.Test(t, func(t *testing.T) {
			var mu sync.Mutex
			var starts []time.Duration
			begin := time.Now()
			model := New(Script{"*": {{Func(func(r Request) Turn {
				mu.Lock()
				starts = append(starts, time.Since(begin))
				mu.Unlock()
				time.Sleep(c.call)
				return []Turn{Say("Thinking."), done}[r.Turn]
			})}}})
			ctx := agent.WithBackend(t.Context(), llm.New(model, &llm.Options{CacheBreakpoint: true}))
			var panel sync.WaitGroup
			for i := range 3 {
				panel.Go(func() {
					member := agent.New[note, note](agent.Definition{Name: fmt.Sprint("review-", i), Brief: fmt.Sprint("Brief ", i)}, nil)
					_, err := agent.Call(ctx, member, agent.Task[note]{Input: note{Text: strings.Repeat("x", c.bytes)}})
					assert.NoError(t, err)
				})
			}
			panel.Wait()
			slices.Sort(starts)
			assert.Equal(t, c.starts, starts, c.name)
			one, other := model.Requests("review-0")[0].Messages[1].Parts, model.Requests("review-1")[0].Messages[1].Parts
			assert.IsType(t, llms.CachedContent{}, one[0])
			assert.Equal(t, one[0], other[0])
			assert.NotEqual(t, one[1], other[1])
		})
	}
}
