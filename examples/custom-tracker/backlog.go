package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// A backlog implements [tracker.Items] in memory, where yours would call a
// service. It does as it is told: consent and dry runs are the engine's job.
// The trackertest package checks a driver against the whole contract.
type backlog struct {
	mu    sync.Mutex
	items []tracker.Item
}

// with calls fn on the item with that id or address.
func (b *backlog) with(ref string, fn func(*tracker.Item) error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for i := range b.items {
		if item := &b.items[i]; ref == item.ID || ref == item.URL {
			item.Revision = tracker.Revision(item.Title, item.Body)
			return fn(item)
		}
	}
	return fmt.Errorf("item %s: %w", ref, tracker.ErrNotFound)
}

func (b *backlog) Item(_ context.Context, ref string) (found tracker.Item, err error) {
	err = b.with(ref, func(item *tracker.Item) error {
		found = *item
		return nil
	})
	return found, err
}

func (b *backlog) Update(_ context.Context, ref, revision string, e tracker.Edit) error {
	return b.with(ref, func(item *tracker.Item) error {
		edited := e.Apply(item.Body)
		if edited != item.Body && revision != "" && revision != item.Revision {
			return tracker.ErrStale
		}
		item.Body = edited
		return nil
	})
}

func (b *backlog) Create(ctx context.Context, d tracker.Draft) (tracker.Item, error) {
	b.mu.Lock()
	id := strconv.Itoa(len(b.items) + 1)
	b.items = append(b.items, tracker.Item{ID: id, URL: "https://backlog.example.com/" + id, Title: d.Title, Body: d.Markdown(), Tags: d.Tags})
	b.mu.Unlock()
	return b.Item(ctx, id)
}

// Created lets a run that crashed find the item that it had made.
func (b *backlog) Created(_ context.Context, marker string, _ time.Time) (tracker.Item, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, item := range b.items {
		if tracker.Marker(item.Body) == marker {
			return item, nil
		}
	}
	return tracker.Item{}, tracker.ErrNotFound
}

func (b *backlog) CloseItem(_ context.Context, ref string) error {
	return b.with(ref, func(item *tracker.Item) error {
		item.Closed = true
		return nil
	})
}

func (*backlog) Link(context.Context, string, tracker.LinkKind, string) error {
	return errors.ErrUnsupported
}
