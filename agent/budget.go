package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/lockflight/lockflight/handoff/journal"
)

// The limits of a [Budget] whose fields are zero.
const (
	DefaultUSD    = 20.0
	DefaultTokens = 20_000_000
	DefaultTurns  = 2000
	DefaultTime   = 8 * time.Hour
)

// A Budget bounds a whole run, over all its passes. A zero field means the
// default, never no limit.
type Budget struct {
	// USD, if set, makes a model of unknown price an error. The default holds
	// only for the calls whose price is known.
	USD float64 `json:"usd,omitempty"`
	// Tokens bounds input plus output.
	Tokens int64 `json:"tokens,omitempty"`
	// Turns bounds the number of model calls.
	Turns int `json:"turns,omitempty"`
	// Time bounds the time spent working, not waiting.
	Time time.Duration `json:"time,omitempty"`
}

// Or returns b with its zero fields taken from other.
func (b Budget) Or(other Budget) Budget {
	return Budget{cmp.Or(b.USD, other.USD), cmp.Or(b.Tokens, other.Tokens), cmp.Or(b.Turns, other.Turns), cmp.Or(b.Time, other.Time)}
}

func (b Budget) admits(model string, prices Prices) error {
	if _, known := prices.Of(model); b.USD > 0 && !known {
		return fmt.Errorf("a money limit is set, but the price of %s is not known; add it under prices in lockflight.yaml, or limit tokens instead", model)
	}
	return nil
}

// Allows returns an error if the budget limits money and the model's price is
// not known. A backend with a method ReportsCost that returns true needs no
// price. The backend may be nil.
func (b Budget) Allows(backend Backend, model string, prices Prices) error {
	if own, ok := backend.(interface{ ReportsCost() bool }); ok && own.ReportsCost() {
		return nil
	}
	return b.admits(model, prices)
}

// A Meter holds one run's calls to its budget.
type Meter struct {
	budget  Budget
	prices  Prices
	elapsed func() time.Duration

	mu       sync.Mutex
	total    Usage
	spent    amount
	reserved amount
	freed    chan struct{} // closed when a call ends
}

// An amount is usage in the units that budgets limit.
type amount struct {
	usd    float64
	tokens int64
	turns  int
}

func amountOf(u Usage) amount {
	return amount{*cmp.Or(u.USD, new(float64)), u.Tokens(), u.Calls}
}

func (a amount) plus(b amount) amount {
	return amount{a.usd + b.usd, a.tokens + b.tokens, a.turns + b.turns}
}

type meterKey struct{}

// WithBudget returns a context whose model calls share one budget, and their
// meter. What the journal in ctx has recorded counts as spent. The prices
// extend the built-in table.
func WithBudget(ctx context.Context, b Budget, prices Prices) (context.Context, *Meter, error) {
	if b.USD < 0 || math.IsNaN(b.USD) || b.Tokens < 0 || b.Turns < 0 || b.Time < 0 {
		return nil, nil, errors.New("a budget's limits must be positive numbers; leave one out for its default")
	}
	m := newMeter(b, prices)
	if j := journal.From(ctx); j != nil {
		calls, err := PaidCalls(j.Records(journal.KindModel))
		if err != nil {
			return nil, nil, err
		}
		for _, call := range calls {
			m.total, m.spent = m.total.Plus(call.Usage), m.spent.plus(amountOf(call.Usage))
		}
		m.elapsed = j.Elapsed
	}
	return context.WithValue(ctx, meterKey{}, m), m, nil
}

func newMeter(b Budget, prices Prices) *Meter {
	start := time.Now()
	return &Meter{budget: b, prices: prices, freed: make(chan struct{}), elapsed: func() time.Duration { return time.Since(start) }}
}

// Usage returns what has been spent.
func (m *Meter) Usage() Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.total
}

// Left returns what remains of the budget in ctx, for a backend that makes many
// calls inside one [Spend].
func Left(ctx context.Context) Budget {
	m, ok := ctx.Value(meterKey{}).(*Meter)
	if !ok {
		m = newMeter(Budget{}, nil)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	limit := m.limit()
	return Budget{limit.USD - m.spent.usd, limit.Tokens - m.spent.tokens, limit.Turns - m.spent.turns, limit.Time - m.elapsed()}
}

func (m *Meter) limit() Budget {
	return m.budget.Or(Budget{DefaultUSD, DefaultTokens, DefaultTurns, DefaultTime})
}

// A ModelCall describes a call that is about to be made.
type ModelCall struct {
	// Model is a spec such as "anthropic:claude-sonnet-4-5".
	Model string
	// Estimate is reserved while the call runs. It should err on the high side.
	Estimate Usage
	// ReportsCost says that the usage will come with its price.
	ReportsCost bool
}

// Spend makes a paid call as the step "model", or returns its recorded reply.
//
// If the budget in ctx is used up, the run waits instead. Parallel calls
// overshoot it by one call at most. Once fn has sent a request it should see it
// through even if ctx ends, so that what is paid for is recorded. Its usage is
// priced here unless it already has a price. Usage that comes with an error
// counts too, in this pass and later ones.
func Spend[T any](ctx context.Context, call ModelCall, fn func(context.Context) (T, Usage, error)) (T, error) {
	m, ok := ctx.Value(meterKey{}).(*Meter)
	if !ok {
		m = newMeter(Budget{}, nil)
	}
	var reply T
	paid, err := journal.DoKind(ctx, journal.KindModel, "model", func(ctx context.Context) (Paid, error) {
		if err := m.budget.admits(call.Model, m.prices); err != nil && !call.ReportsCost {
			return Paid{}, err
		}
		reserved := amountOf(m.priced(call.Model, call.Estimate))
		if err := m.reserve(ctx, reserved); err != nil {
			return Paid{}, err
		}
		paid := Paid{Agent: Current(ctx), Model: call.Model}
		defer func() { m.settle(reserved, paid.Usage) }()
		reply, usage, err := fn(ctx)
		if err != nil {
			err = &CallError{call.Model, err}
		}
		if err != nil && usage == (Usage{}) {
			return paid, err
		}
		paid.Usage = m.priced(call.Model, usage)
		if err == nil {
			paid.Reply, err = json.Marshal(reply)
		}
		if err != nil {
			err = errors.Join(err, journal.Note(ctx, journal.KindModel, paid))
		}
		return paid, err
	})
	if err == nil {
		err = json.Unmarshal(paid.Reply, &reply)
	}
	return reply, err
}

func (m *Meter) priced(model string, u Usage) Usage {
	u.Calls = max(u.Calls, 1)
	if price, known := m.prices.Of(model); known && u.USD == nil {
		u.USD = new(price.Cost(u))
	}
	return u
}

// reserve waits until a call may start: what is spent, with all that the calls
// under way may yet spend, is below every limit.
func (m *Meter) reserve(ctx context.Context, a amount) error {
	for {
		m.mu.Lock()
		out, crowded, freed := m.reached(m.spent), m.reached(m.spent.plus(m.reserved)), m.freed
		if crowded == "" {
			m.reserved = m.reserved.plus(a)
		}
		idle := m.reserved.turns == 0
		m.mu.Unlock()
		switch {
		case crowded == "":
			return nil
		case out != "" || idle:
			return journal.Wait(journal.Question{For: journal.ForBudget, Subject: "budget", Text: cmp.Or(out, crowded)})
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (m *Meter) settle(reserved amount, u Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reserved = m.reserved.plus(amount{-reserved.usd, -reserved.tokens, -reserved.turns})
	m.total, m.spent = m.total.Plus(u), m.spent.plus(amountOf(u))
	close(m.freed)
	m.freed = make(chan struct{})
}

// reached says which limit the amount has reached, or returns "".
func (m *Meter) reached(a amount) string {
	limit := m.limit()
	switch {
	case a.usd >= limit.USD:
		return fmt.Sprintf("The run has spent $%.2f of its $%.2f. To go on, resume it with a higher `--max-usd`.", a.usd, limit.USD)
	case a.tokens >= limit.Tokens:
		return fmt.Sprintf("The run has used %d of its %d tokens. To go on, resume it with a higher `--max-tokens`.", a.tokens, limit.Tokens)
	case a.turns >= limit.Turns:
		return fmt.Sprintf("The run has made all %d of its model calls. To go on, resume it with a higher `--max-turns`.", limit.Turns)
	case m.elapsed() >= limit.Time:
		return fmt.Sprintf("The run has worked for all of its %v. To go on, resume it with a higher `--max-time`.", limit.Time)
	}
	return ""
}
