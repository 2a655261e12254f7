package ado

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/internal/rest"
)

// maxSteps bounds the failed steps whose logs are read.
const maxSteps = 8

var timestamp = lazy.MustCompile(`(?m)^\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z `)

func (c ci) Log(ctx context.Context, check tracker.Check) (string, error) {
	if _, isBuild := number(check.ID); !isBuild {
		return strings.TrimSpace(check.Summary + "\n" + check.URL), nil
	}
	_, log, err := c.buildLog(ctx, c.Project, check.ID, tracker.MaxLogBytes)
	return log, err
}

// buildLog returns a build, and the end of each of its failed steps' logs.
func (c *client) buildLog(ctx context.Context, project, id string, limit int) (b build, log string, err error) {
	path := join(project, "_apis", "build", "builds", id)
	if b, err = get[build](ctx, c, path, nil); err != nil {
		return b, "", err
	}
	// A build that never started has no timeline, and answers with no body.
	timeline, err := c.api.Do(ctx, rest.Request{Path: path + "/timeline", Query: c.versioned(nil)})
	if err != nil {
		return b, "", err
	}
	steps := failedSteps(gjson.GetBytes(timeline.Body, "records").Array())
	var text strings.Builder
	for _, v := range b.ValidationResults {
		fmt.Fprintln(&text, plain.Clip(v.Message, limit/maxSteps))
	}
	for _, step := range steps {
		part := ""
		if logID := step.Get("log.id").Int(); logID > 0 {
			res, err := c.api.Do(ctx, rest.Request{
				Path: path + "/" + join("logs", logID), Query: c.versioned(nil),
				Header: http.Header{"Accept": {"text/plain"}}, Limit: 2 * limit, Tail: true,
			})
			if err == nil {
				part = timestamp.ReplaceAllString(string(res.Body), "")
			} else if !errors.Is(err, tracker.ErrNotFound) {
				return b, "", err
			}
		}
		part = strings.TrimRight(plain.Printable(part), "\n") + "\n"
		for _, issue := range step.Get(`issues.#(type=="error")#.message`).Array() {
			if message := plain.Printable(issue.Str); !strings.Contains(part, message) {
				part += message + "\n"
			}
		}
		heading := "== " + plain.Clip(plain.Line(step.Get("name").Str), 200) + " ==\n"
		text.WriteString(heading + tail(plain.Mask(part), limit/len(steps)-len(heading)))
	}
	if text.Len() == 0 {
		return b, "No step failed. The build's result: " + c.buildCheck(b).Summary + ".", nil
	}
	return b, tail(text.String(), limit), nil
}

// failedSteps returns the failed records that have none under them: tasks, or a
// job that failed by itself.
func failedSteps(records []gjson.Result) []gjson.Result {
	records = slices.DeleteFunc(records, func(r gjson.Result) bool { return r.Get("result").Str != "failed" })
	parents := map[string]bool{}
	for _, r := range records {
		parents[r.Get("parentId").Str] = true
	}
	records = slices.DeleteFunc(records, func(r gjson.Result) bool { return parents[r.Get("id").Str] })
	slices.SortStableFunc(records, func(a, b gjson.Result) int { return a.Get("startTime").Time().Compare(b.Get("startTime").Time()) })
	return records[:min(len(records), maxSteps)]
}

func tail(s string, limit int) string { return strings.ToValidUTF8(s[max(0, len(s)-limit):], "") }
