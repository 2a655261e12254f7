package orchestrator

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/handoff/journal"
)

// A Log is a run's story: what was handed on, decided and paid.
type Log struct {
	Run     Run     `json:"run"`
	Entries []Entry `json:"entries"`
	// Stages and Agents split the cost, in order of first call.
	Stages []Cost `json:"stages"`
	Agents []Cost `json:"agents"`
	// SavedUSD is what caching saved, over the calls whose price is known.
	SavedUSD float64 `json:"saved_usd"`
	// Tools counts the calls of each tool.
	Tools map[string]int `json:"tools"`
}

// An Entry is one step of a [Log]. One of its last five fields is set.
type Entry struct {
	// Step is the name that [Engine.Resume] takes.
	Step       string    `json:"step"`
	Started    time.Time `json:"started"`
	Ended      time.Time `json:"ended"`
	Superseded bool      `json:"superseded,omitempty"`

	Handoff *agent.Outcome    `json:"handoff,omitempty"`
	Verdict *gate.Verdict     `json:"verdict,omitempty"`
	Answer  *journal.Answered `json:"answer,omitempty"`
	Write   *Written          `json:"write,omitempty"`
	// Files is set where a person edited files, or the engine undid a change.
	Files *workspace.State `json:"files,omitempty"`
}

// A Cost is what one stage or one agent took.
type Cost struct {
	Name  string      `json:"name"`
	Usage agent.Usage `json:"usage"`
	// SavedUSD is what caching saved, less what writing to the cache cost. It is
	// nil if the rates of any call are unknown.
	SavedUSD *float64 `json:"saved_usd"`
}

// Log returns a run's log.
func (e *Engine) Log(ctx context.Context, id string) (Log, error) {
	run, err := e.Status(ctx, id)
	if err != nil {
		return Log{}, err
	}
	records, err := e.store.Records(ctx, id)
	if err != nil {
		return Log{}, err
	}
	return e.LogOf(run, records)
}

// LogOf is [Engine.Log] for a caller that has read the run's records already.
func (e *Engine) LogOf(run Run, records []journal.Record) (Log, error) {
	log := Log{Run: run, Entries: []Entry{}, Stages: []Cost{}, Agents: []Cost{}, Tools: map[string]int{}}
	for _, r := range records {
		if err := log.add(r, e.opts.Prices); err != nil {
			return Log{}, err
		}
	}
	return log, nil
}

func (l *Log) add(r journal.Record, prices agent.Prices) (err error) {
	entry := Entry{Step: r.Name, Started: r.Started, Ended: r.Ended, Superseded: r.Superseded}
	switch r.Kind {
	case journal.KindAgent:
		entry.Handoff, err = journal.Value[*agent.Outcome](r)
	case journal.KindGate:
		entry.Verdict, err = journal.Value[*gate.Verdict](r)
	case journal.KindWrite:
		entry.Write, err = journal.Value[*Written](r)
	case journal.KindAnswer:
		if entry.Answer, err = journal.Value[*journal.Answered](r); err == nil && !forPeople(entry.Answer.Question) {
			return nil
		}
	case journal.KindTree:
		if entry.Files, err = journal.Value[*workspace.State](r); err == nil && len(entry.Files.Edits)+len(entry.Files.Undone) == 0 && entry.Files.Saved == "" {
			return nil
		}
	case journal.KindModel:
		return l.addCall(r, prices)
	case journal.KindTool:
		l.Tools[r.Label()]++
		return nil
	case journal.KindTally:
		calls, err := journal.Value[map[string]int](r)
		for name, n := range calls {
			l.Tools[name] += n
		}
		return err
	default:
		return nil
	}
	l.Entries = append(l.Entries, entry)
	return err
}

func (l *Log) addCall(r journal.Record, prices agent.Prices) error {
	call, err := journal.Value[agent.Paid](r)
	if err != nil {
		return err
	}
	// The stage is the step just inside the flow.
	parts := strings.Split(r.Name, "/")
	stage, _, _ := strings.Cut(parts[min(1, max(len(parts)-2, 0))], "#")
	var saved *float64
	if price, known := prices.Of(call.Model); known {
		uncached := call.Usage
		uncached.Cached, uncached.CacheWrite = 0, 0
		saved = new(price.Cost(uncached) - price.Cost(call.Usage))
		l.SavedUSD += *saved
	}
	l.Stages, l.Agents = charge(l.Stages, Cost{stage, call.Usage, saved}), charge(l.Agents, Cost{call.Agent, call.Usage, saved})
	return nil
}

func charge(costs []Cost, call Cost) []Cost {
	i := slices.IndexFunc(costs, func(c Cost) bool { return c.Name == call.Name })
	if i < 0 {
		return append(costs, call)
	}
	sum := Cost{Name: call.Name, Usage: costs[i].Usage.Plus(call.Usage)}
	if costs[i].SavedUSD != nil && call.SavedUSD != nil {
		sum.SavedUSD = new(*costs[i].SavedUSD + *call.SavedUSD)
	}
	costs[i] = sum
	return costs
}
