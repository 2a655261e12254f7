package screen

import (
	"fmt"
	"strconv"
	"time"

	"github.com/lockflight/lockflight/agent"
)

// Duration returns a time as in "0.4s", "12s" or "3m5s".
func Duration(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// Tokens returns a count as in "950", "12.1k" or "1.3M".
func Tokens(n int64) string {
	switch {
	case n < 1000:
		return fmt.Sprint(n)
	case n < 999_950:
		return strconv.FormatFloat(float64(n)/1e3, 'f', 1, 64) + "k"
	}
	return strconv.FormatFloat(float64(n)/1e6, 'f', 1, 64) + "M"
}

// Dollars returns an amount to the cent, and never shows a small one as nothing.
func Dollars(usd float64) string {
	if usd > 0 && usd < 0.005 {
		return "<$0.01"
	}
	return "$" + strconv.FormatFloat(usd, 'f', 2, 64)
}

// Cost returns dollars, or tokens where the price is unknown, or "" for no call.
func Cost(u agent.Usage) string {
	switch {
	case u.Calls == 0:
		return ""
	case u.USD == nil:
		return Tokens(u.Tokens()) + " tok"
	}
	return Dollars(*u.USD)
}
