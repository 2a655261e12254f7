package codingcli

import (
	"fmt"
	"time"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

// passing matches the failures that end by themselves, such as a plan's limit.
var passing = lazy.MustCompile(`(?i)usage limit|hit your \w* ?limit|rate.?limit|too many requests|overloaded|\b(429|50[0234]|529)\b`)

// retryAfter is how long a failure that passes is left alone.
const retryAfter = 30 * time.Minute

// A passingError tells the engine when the run is worth resuming.
type passingError struct {
	error
	until time.Time
}

func (e passingError) RetryAt() time.Time { return e.until }

// failure returns the error of a program that gave up, in its own words.
func (c *conversation) failure(text string) error {
	text = plain.Clip(plain.Line(text), 600)
	if passing.MatchString(text) {
		return passingError{fmt.Errorf("%s takes no calls for now (%s); resume the run later", c.program.title, text), time.Now().Add(retryAfter)}
	}
	return fmt.Errorf("%s failed (%s); check that `%s` works by itself, then resume the run", c.program.title, text, c.program.command)
}
