package gitea

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/internal/hub"
	"github.com/lockflight/lockflight/orchestrator/tracker/internal/rest"
)

// wip matches the prefixes that make a draft on a server with the default settings.
var wip = lazy.MustCompile(`(?i)^(?:(?:WIP:|\[WIP\])\s*)+`)

func fromPull(p hub.Pull) tracker.Pull {
	pull := p.Pull()
	// The label keeps the name of a branch that has been deleted.
	pull.Branch, pull.Title, pull.Draft = p.Head.Label, wip.ReplaceAllString(p.Title, ""), p.Draft || wip.MatchString(p.Title)
	return pull
}

func fieldsOf(p tracker.Pull) map[string]any {
	title := wip.ReplaceAllString(hub.Title(p.Title), "")
	if p.Draft {
		title = "WIP: " + title
	}
	return map[string]any{"title": title, "body": tracker.Fit(p.Body, hub.MaxBody)}
}

func (d driver) Pull(ctx context.Context, ref string) (tracker.Pull, error) {
	p, err := d.PullAt(ctx, ref)
	if err != nil {
		return tracker.Pull{}, err
	}
	return fromPull(p), nil
}

// closedSearched is how many of the newest closed pull requests FindPull looks
// through, since Gitea cannot filter them by branch.
const closedSearched = 500

func (d driver) FindPull(ctx context.Context, branch string) (tracker.Pull, error) {
	for _, state := range []string{"open", "closed"} {
		seen := 0
		for p, err := range hub.Each[hub.Pull](ctx, d.Repo, hub.Listing{Path: d.Path("pulls"), Query: url.Values{"state": {state}}}) {
			if err != nil {
				return tracker.Pull{}, err
			}
			if p.Head.Label == branch && !p.Forked() {
				return fromPull(p), nil
			}
			if seen++; state == "closed" && seen == closedSearched {
				break
			}
		}
	}
	return tracker.Pull{}, fmt.Errorf("%w: %s has no pull request from %s", tracker.ErrNotFound, d.Name, branch)
}

func (d driver) OpenPull(ctx context.Context, p tracker.Pull) (tracker.Pull, error) {
	fields := fieldsOf(p)
	fields["head"], fields["base"] = p.Branch, p.Base
	var made hub.Pull
	if err := d.API.Send(ctx, http.MethodPost, d.Path("pulls"), fields, &made); rest.Status(err) == http.StatusConflict {
		return d.FindPull(ctx, p.Branch)
	} else if err != nil {
		return tracker.Pull{}, err
	}
	return fromPull(made), nil
}

func (d driver) UpdatePull(ctx context.Context, p tracker.Pull) error {
	n, err := d.Number(p.ID)
	if err != nil {
		return err
	}
	return d.Patch(ctx, d.Path("pulls", n), fieldsOf(p), nil)
}

func (d driver) inline(ctx context.Context, pull int, reviews []hub.Remark) (all []hub.Remark, err error) {
	for _, review := range reviews {
		if review.Notes == 0 {
			continue
		}
		var notes []hub.Remark
		if err := d.API.Get(ctx, d.Path("pulls", pull, "reviews", review.ID, "comments"), nil, &notes); err != nil {
			return nil, err
		}
		all = append(all, notes...)
	}
	return all, nil
}

func (d driver) Annotate(ctx context.Context, id string, r tracker.Review) error {
	p, err := d.PullAt(ctx, id)
	if err != nil {
		return err
	}
	reviews, err := d.Reviews(ctx, p.Number)
	if err != nil {
		return err
	}
	if done, err := d.Reviewed(ctx, reviews, r.Marker); done || err != nil {
		return err
	}
	if err := d.dropUnfinished(ctx, p.Number, reviews); err != nil {
		return err
	}
	// Gitea places a note by the branch's tip, whatever commit it is told.
	diff := hub.Diff{}
	if len(r.Notes) > 0 && (r.Commit == "" || r.Commit == p.Head.SHA) {
		if diff, err = d.diff(ctx, p.Number); err != nil {
			return err
		}
	}
	body, placed := diff.Place(r)
	notes := []map[string]any{}
	for _, n := range placed {
		notes = append(notes, map[string]any{"path": n.Path, "new_position": n.Line, "body": n.Text})
	}
	return d.API.Send(ctx, http.MethodPost, d.Path("pulls", p.Number, "reviews"), map[string]any{"event": "COMMENT", "commit_id": r.Commit, "body": body, "comments": notes}, nil)
}

// dropUnfinished removes what a review that failed halfway left behind. Gitea
// would submit that with the next one, and so too a review that a person who
// shares the account is still writing.
func (d driver) dropUnfinished(ctx context.Context, pull int, reviews []hub.Remark) error {
	self, err := d.Self(ctx)
	if err != nil {
		return err
	}
	for _, review := range reviews {
		if !review.Pending() || review.User.Person().ID != self.ID {
			continue
		}
		notes, err := d.inline(ctx, pull, []hub.Remark{review})
		if err != nil {
			return err
		}
		for _, n := range notes {
			if tracker.Marker(n.Body) == "" {
				return fmt.Errorf("%s has an unfinished review of #%d, which would be published with this one; submit or discard it", self.Name, pull)
			}
		}
		return d.API.Send(ctx, http.MethodDelete, d.Path("pulls", pull, "reviews", review.ID), nil, nil)
	}
	return nil
}

var newName = lazy.MustCompile(`(?m)^\+\+\+ (.*?)\t?$`)

// diff is empty for a change too large to read.
func (d driver) diff(ctx context.Context, pull int) (hub.Diff, error) {
	diff := hub.Diff{}
	res, err := d.API.Do(ctx, rest.Request{Path: d.Path("pulls", strconv.Itoa(pull)+".diff")})
	if errors.Is(err, rest.ErrTooLarge) {
		return diff, nil
	} else if err != nil {
		return nil, err
	}
	for patch := range strings.SplitSeq(string(res.Body), "\ndiff --git ") {
		if m := newName.FindStringSubmatch(patch); m != nil {
			name, err := strconv.Unquote(m[1])
			if err != nil {
				name = m[1]
			}
			diff.Add(strings.TrimPrefix(name, "b/"), patch)
		}
	}
	return diff, nil
}
