package hub

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"net/url"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker/internal/rest"
)

const (
	pageSize = 100
	maxPages = 1000
)

// A Listing is a list that the service gives in pages.
type Listing struct {
	Path  string
	Query url.Values
	// Field holds the entries, where a page is an object.
	Field string
	// Uncounted marks a numbered list whose total cannot be trusted. It ends at
	// the first empty page.
	Uncounted bool
}

var nextLink = lazy.MustCompile(`<([^>]+)>;\s*rel="next"`)

// Each yields a list's entries, and asks for a page only when it is needed. An
// error is the last thing yielded.
func Each[T any](ctx context.Context, r *Repo, l Listing) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		query := url.Values{"per_page": {strconv.Itoa(pageSize)}}
		if r.Numbered {
			query = url.Values{"limit": {strconv.Itoa(pageSize)}, "page": {"1"}}
		}
		maps.Copy(query, l.Query)
		request := rest.Request{Path: l.Path, Query: query}
		for page, seen := 1, 0; page <= maxPages; page++ {
			entries, res, err := pageOf[T](ctx, r, request, l.Field)
			if err != nil {
				yield(none, err)
				return
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
			if seen += len(entries); r.Numbered {
				total, err := strconv.Atoi(res.Header.Get("X-Total-Count"))
				if len(entries) == 0 || err == nil && seen >= total && !l.Uncounted {
					return
				}
				query.Set("page", strconv.Itoa(page+1))
			} else if next := nextLink.FindStringSubmatch(res.Header.Get("Link")); next != nil {
				request = rest.Request{Path: next[1]}
				if u, err := url.Parse(next[1]); err != nil || !r.API.Owns(u) {
					yield(none, fmt.Errorf("%s goes on with %s on another host; use the address that the server gives itself", r.API.Service, l.Path))
					return
				}
			} else {
				return
			}
		}
		yield(none, fmt.Errorf("%s has over %d pages of %s, which is more than lockflight reads", r.API.Service, maxPages, l.Path))
	}
}

func pageOf[T any](ctx context.Context, r *Repo, request rest.Request, field string) ([]T, *rest.Response, error) {
	var page json.RawMessage
	res, err := r.API.JSON(ctx, request, &page)
	if err != nil {
		return nil, nil, err
	}
	if field != "" {
		page = json.RawMessage(gjson.GetBytes(page, field).Raw)
	}
	var entries []T
	if err := json.Unmarshal(page, &entries); err != nil {
		return nil, nil, fmt.Errorf("%s's list at %s cannot be read: %w", r.API.Service, request.Path, err)
	}
	// A full last page stays the same when a page is added after it.
	if res.Cached && len(entries) == pageSize && !nextLink.MatchString(res.Header.Get("Link")) {
		request.Fresh = true
		return pageOf[T](ctx, r, request, field)
	}
	return entries, res, nil
}

// All returns a whole list.
func All[T any](ctx context.Context, r *Repo, l Listing) ([]T, error) {
	var all []T
	for entry, err := range Each[T](ctx, r, l) {
		if err != nil {
			return nil, err
		}
		all = append(all, entry)
	}
	return all, nil
}
