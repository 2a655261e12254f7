package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/internal/hub"
	"github.com/lockflight/lockflight/orchestrator/tracker/internal/rest"
)

var (
	runPage    = lazy.MustCompile(`^actions/runs/(\d+)(?:/attempts/\d+)?(?:/job/(\d+))?$`)
	attachment = lazy.MustCompile(`^/user-attachments/assets/[0-9a-f-]{36}$`)
	imageTag   = lazy.MustCompile(`<img [^>]*?\bsrc="(https?://[^"]+)"`)
)

// Read reads the logs of this repository's runs of Actions, and attached pictures.
func (d driver) Read(ctx context.Context, address string) (tracker.Page, error) {
	if page, ok := strings.CutPrefix(address, d.Site); ok && attachment.MatchString(page) {
		return d.picture(ctx, address)
	}
	page, _ := d.Within(address)
	if m := runPage.FindStringSubmatch(page); m != nil {
		return d.run(ctx, address, m[1], m[2])
	}
	return tracker.Page{}, errors.ErrUnsupported
}

// picture has GitHub render the attachment, which gives a private one a signed
// address. That is read with no token.
func (d driver) picture(ctx context.Context, address string) (tracker.Page, error) {
	res, err := d.API.Do(ctx, rest.Request{
		Method: http.MethodPost, Path: "markdown", Repeatable: true,
		Body: map[string]string{"text": "![](" + address + ")", "mode": "gfm", "context": d.Name},
	})
	if err != nil {
		return tracker.Page{}, err
	}
	source := address
	if m := imageTag.FindSubmatch(res.Body); m != nil {
		source = html.UnescapeString(string(m[1]))
	}
	return hub.Attachment(ctx, d.anonymous, address, source)
}

// maxJobs is how many failed jobs' logs share a page.
const maxJobs = 3

// run returns the log of a job, or else of a run's failed jobs.
func (d driver) run(ctx context.Context, address, run, job string) (_ tracker.Page, err error) {
	jobs := make([]hub.Job, 1)
	if job != "" {
		err = d.API.Get(ctx, d.Path("actions", "jobs", job), nil, &jobs[0])
	} else {
		jobs, err = hub.All[hub.Job](ctx, d.Repo, hub.Listing{Path: d.Path("actions", "runs", run, "jobs"), Field: "jobs"})
		jobs = slices.DeleteFunc(jobs, func(j hub.Job) bool { return conclusions[j.Conclusion] != tracker.Failed })
	}
	if err != nil {
		return tracker.Page{}, err
	}
	var text strings.Builder
	jobs = jobs[:min(len(jobs), maxJobs)]
	for _, j := range jobs {
		log, err := d.JobLog(ctx, strconv.FormatInt(j.ID, 10))
		if err != nil {
			return tracker.Page{}, err
		}
		head := fmt.Sprintf("Job %s: %s\n", plain.Clip(plain.Line(j.Name), 200), j.Conclusion)
		text.WriteString(head + hub.Tail(log, tracker.MaxPageBytes/len(jobs)-len(head)-1) + "\n")
	}
	return tracker.Page{URL: address, Title: "Run " + run + " of GitHub Actions", Text: cmp.Or(text.String(), "No job of this run has failed.")}, nil
}
