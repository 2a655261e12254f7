package llm

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tmc/langchaingo/llms"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

// A StatusError is a provider's refusal of a request. A model returns one so
// that the loop can tell whether, and when, to try again.
type StatusError struct {
	// Status is the HTTP status code.
	Status int
	// Code and Message are the provider's own.
	Code, Message string
	RequestID     string
	// RetryAfter is how long the provider asked to be left alone, or 0.
	RetryAfter time.Duration
}

// Error returns the refusal on one line.
func (e *StatusError) Error() string {
	text := "HTTP " + strconv.Itoa(e.Status)
	for _, part := range []string{e.Code, e.Message} {
		if part != "" {
			text += ": " + part
		}
	}
	if e.RequestID != "" {
		text += " (request " + e.RequestID + ")"
	}
	return text
}

// A QuotaError says that a provider will take no more calls for now. The run
// loses nothing, and can be resumed later.
type QuotaError struct {
	Model string
	// Until is when to try again. It is zero if the provider did not say.
	Until time.Time
	Cause error
}

// Error says what ran out and when to resume.
func (e *QuotaError) Error() string {
	when := "later, or once the quota is raised"
	if !e.Until.IsZero() {
		when = "after " + e.Until.Format("2006-01-02 15:04 MST")
	}
	return fmt.Sprintf("%s is out of quota (%v); resume the run %s", e.Model, e.Cause, when)
}

// Unwrap returns the cause.
func (e *QuotaError) Unwrap() error { return e.Cause }

// RetryAt returns when to resume the run.
func (e *QuotaError) RetryAt() time.Time {
	if e.Until.IsZero() {
		return time.Now().Add(15 * time.Minute)
	}
	return e.Until
}

// An outage is a provider that failed in a way that usually passes.
type outage struct{ error }

func (o outage) Unwrap() error { return o.error }

func (outage) RetryAt() time.Time { return time.Now() }

// masked shows an error from a model, which may quote the key, as a safe line.
type masked struct{ error }

func (m masked) Error() string { return plain.Clip(plain.Line(plain.Mask(m.error.Error())), 1000) }

func (m masked) Unwrap() error { return m.error }

var (
	// Providers share no code for these, so their words are matched.
	overflowWords = lazy.MustCompile(`(?i)context[ _](length|window|size|limit)|(prompt|input) is too long|` +
		`input token count.*exceeds|exceeds? the (configured )?(maximum|limit).*tokens|maximum prompt length|reduce the length of the messages`)
	quotaWords = lazy.MustCompile(`(?i)insufficient_quota|billing_(error|hard_limit)|credit balance is too low|usage limits|spend_limit|PerDay`)
	// langchaingo's own clients give the status only in words.
	statusWords = lazy.MustCompile(`status code: (\d{3})`)
)

// statusOf returns the refusal in err, whose Status is 0 if there is none.
func statusOf(err error) StatusError {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return *status
	}
	var status StatusError
	switch m := statusWords.FindStringSubmatch(err.Error()); {
	case m != nil:
		status.Status, _ = strconv.Atoi(m[1])
	case llms.IsRateLimitError(err):
		status.Status = http.StatusTooManyRequests
	case llms.IsProviderUnavailableError(err):
		status.Status = http.StatusServiceUnavailable
	}
	return status
}

func overflowed(err error) bool {
	if err == nil {
		return false
	}
	status := statusOf(err).Status
	return status == http.StatusRequestEntityTooLarge || llms.IsTokenLimitError(err) ||
		status != http.StatusTooManyRequests && overflowWords.MatchString(err.Error())
}

// staleReasoning reports whether a provider refused earlier reasoning. Anthropic
// ties it to the exact tools and messages that came before, which an upgrade or
// a changed tool server alters in a conversation that is resumed.
func staleReasoning(err error) bool {
	return err != nil && statusOf(err).Status == http.StatusBadRequest && strings.Contains(err.Error(), "Invalid `signature`")
}

func exhausted(err error) bool {
	return statusOf(err).Status == http.StatusPaymentRequired || llms.IsQuotaExceededError(err) || quotaWords.MatchString(err.Error())
}
