package flows

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// The defaults of [orchestrator.CI].
const (
	defaultSettle  = time.Minute
	defaultGrace   = 10 * time.Minute
	defaultTimeout = 6 * time.Hour
)

// builds is what CI made of one commit.
type builds struct {
	Passed []tracker.Check `json:"passed,omitempty"`
	Failed []failedCheck   `json:"failed,omitempty"`
	// Trouble says why there is no verdict, and none is coming.
	Trouble string `json:"trouble,omitempty"`
}

type failedCheck struct {
	tracker.Check
	Log string `json:"log"`
}

// awaitBuilds starts a commit's builds, and makes the run wait until they end.
func awaitBuilds(ctx context.Context, run orchestrator.Info, c tracker.Commit) (builds, error) {
	start := orchestrator.Outward{Action: orchestrator.Push, What: fmt.Sprintf("start the builds of %.12s", c.SHA)}
	began, err := orchestrator.Write(ctx, start, func(ctx context.Context, _ string) (time.Time, error) {
		return time.Now(), run.Tracker.CI.Start(ctx, c)
	})
	if err == nil && began.IsZero() {
		err = orchestrator.Refusef("a dry run or a replay pushes nothing, so CI cannot run the tests; resume with --dry-run=false")
	}
	if err != nil {
		return builds{}, err
	}
	return journal.Do(ctx, "builds", func(ctx context.Context) (builds, error) {
		checks, err := run.Tracker.CI.Checks(ctx, c)
		if err != nil {
			return builds{}, err
		}
		b, pending := sortChecks(checks, run.CI, time.Since(began))
		if pending {
			return b, journal.Wait(journal.Question{For: journal.ForCI, Subject: "ci", Text: fmt.Sprintf("CI has yet to finish with commit %.12s of %s.\n", c.SHA, plain.Code(c.Branch))})
		}
		for i, failed := range b.Failed[:min(len(b.Failed), maxLogs)] {
			log, err := run.Tracker.CI.Log(ctx, failed.Check)
			if err != nil {
				log = "The log could not be read: " + err.Error()
			}
			b.Failed[i].Log = excerpt(cmp.Or(log, failed.Summary))
		}
		return b, nil
	})
}

// sortChecks says what a commit's checks come to, some time after its push.
func sortChecks(checks []tracker.Check, rules orchestrator.CI, waited time.Duration) (b builds, pending bool) {
	var running, broken []string
	missing := slices.Clone(rules.Required)
	for _, c := range checks {
		named := func(name string) bool { return strings.EqualFold(name, c.Name) }
		if slices.ContainsFunc(rules.Ignore, named) || c.State == tracker.Skipped {
			continue
		}
		switch missing = slices.DeleteFunc(missing, named); c.State {
		case tracker.Passed:
			b.Passed = append(b.Passed, c)
		case tracker.Failed:
			b.Failed = append(b.Failed, failedCheck{Check: c})
		case tracker.Pending:
			running = append(running, c.Name)
		default:
			broken = append(broken, c.Name)
		}
	}
	timeout := cmp.Or(rules.Timeout, defaultTimeout)
	switch {
	case len(running) > 0 && waited < timeout:
		return b, true
	case len(b.Failed) > 0:
	case len(running) > 0:
		b.Trouble = fmt.Sprintf("%s had not finished after %v.", names(running), timeout)
	case len(broken) > 0:
		b.Trouble = names(broken) + " was cancelled, or needs a person to start it."
	case len(missing) > 0:
		b.Trouble, pending = names(missing)+" is required, and has not run.", waited < cmp.Or(rules.Grace, defaultGrace)
	case len(b.Passed) == 0:
		pending = waited < cmp.Or(rules.Grace, defaultGrace)
	default:
		pending = len(rules.Required) == 0 && waited < cmp.Or(rules.Settle, defaultSettle)
	}
	return b, pending
}

func names(checks []string) string {
	spans := make([]string, len(checks))
	for i, name := range checks {
		spans[i] = plain.Code(name)
	}
	return strings.Join(spans, ", ")
}

const (
	maxLogs    = 3
	logBytes   = 6000
	logContext = 800
)

var failureWords = lazy.MustCompile(`(?i)error|fail`)

// excerpt returns the part of a log that ends soon after its last word of failure.
// What follows that is mostly tidying up.
func excerpt(log string) string {
	log = plain.Mask(plain.Printable(log))
	if at := failureWords.FindAllStringIndex(log, -1); at != nil {
		log = log[:min(len(log), at[len(at)-1][1]+logContext)]
	}
	return strings.ToValidUTF8(log[max(0, len(log)-logBytes):], "")
}
