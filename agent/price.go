package agent

import (
	"cmp"

	"github.com/lockflight/lockflight/internal/lazy"
)

// A Price is what a model costs, in US dollars per million tokens.
type Price struct {
	Input float64
	// Cached and CacheWrite are for input that is read from, or written to, a
	// cache. Each is the same as Input if 0.
	Cached, CacheWrite float64
	Output             float64
	// Long, if set, prices a whole call whose input exceeds LongAbove tokens.
	Long      *Price
	LongAbove int64
}

// Cost returns the price of one call.
func (p Price) Cost(u Usage) float64 {
	if p.Long != nil && u.Input > p.LongAbove {
		return p.Long.Cost(u)
	}
	fresh := max(u.Input-u.Cached-u.CacheWrite, 0)
	return (float64(fresh)*p.Input + float64(u.Cached)*cmp.Or(p.Cached, p.Input) +
		float64(u.CacheWrite)*cmp.Or(p.CacheWrite, p.Input) + float64(u.Output)*p.Output) / 1e6
}

// Prices maps model specs, such as "openai:gpt-5", to prices. It extends and
// overrides the built-in table, which is dated [PricesDate].
type Prices map[string]Price

var snapshotDate = lazy.MustCompile(`-20\d\d-?\d\d-?\d\d$`)

// Of returns a model's price. A dated snapshot that has no price of its own
// has its model's. No other name is guessed at.
func (p Prices) Of(model string) (Price, bool) {
	for _, name := range []string{model, snapshotDate.ReplaceAllString(model, "")} {
		for _, table := range []Prices{p, listPrices} {
			if price, ok := table[name]; ok {
				return price, true
			}
		}
	}
	return Price{}, false
}
