package flows

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/agent/tool"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// Bounds on what is read for one item.
const (
	maxPages     = 12
	maxPageBytes = 12 << 10
)

var urls = lazy.MustCompile("https?://[^\\s<>()\"'`]*[^\\s<>()\"'`.,;:!?*\\]]")

// ReadLinks returns the item with the pages that it links to, as a step: other
// items, and what the tracker's [tracker.Links] know. No other address is asked.
// A page that cannot be read says why in its text.
func ReadLinks(ctx context.Context, item tracker.Item) (tracker.Item, error) {
	run, err := orchestrator.Current(ctx)
	if err != nil {
		return item, err
	}
	item.Pages, err = journal.Do(ctx, "links", func(ctx context.Context) (pages []tracker.Page, _ error) {
		for _, link := range linksOf(item) {
			page, err := readLink(ctx, run.Tracker, link)
			switch {
			case errors.Is(err, errors.ErrUnsupported):
				continue
			case err != nil:
				page = tracker.Page{Text: "This could not be read: " + err.Error()}
			}
			page.URL, page.Pictured, page.Text = link.Ref, len(page.Images) > 0, plain.Clip(plain.Mask(page.Text), maxPageBytes)
			if pages = append(pages, page); len(pages) == maxPages {
				break
			}
		}
		return pages, context.Cause(ctx)
	})
	return item, err
}

func linksOf(item tracker.Item) []tracker.Link {
	texts := []string{item.Body}
	for _, c := range item.Comments {
		texts = append(texts, c.Text)
	}
	var links []tracker.Link
	seen := map[string]bool{}
	add := func(l tracker.Link) {
		if !seen[l.Ref] {
			links, seen[l.Ref] = append(links, l), true
		}
	}
	for _, url := range urls.FindAllString(strings.Join(texts, "\n"), -1) {
		add(tracker.Link{Kind: tracker.Web, Ref: url})
	}
	for _, l := range item.Links {
		add(l)
	}
	return links
}

func readLink(ctx context.Context, t tracker.Tracker, link tracker.Link) (tracker.Page, error) {
	if link.Kind == tracker.Web {
		return t.Read(ctx, link.Ref)
	}
	other, err := t.Items.Item(ctx, link.Ref)
	title := string(link.Kind) + ": " + other.Title
	if other.Closed {
		title += " (closed)"
	}
	return tracker.Page{Title: title, Text: other.Body}, err
}

type pictureArgs struct {
	URL string `json:"url"`
}

// PictureTools returns a tool that shows the pictures of an item's pages, if
// there are any. It is for [agent.Options.ToolsFor].
func PictureTools(item tracker.Item) []tool.Tool {
	pictured := slices.DeleteFunc(slices.Clone(item.Pages), func(p tracker.Page) bool { return !p.Pictured })
	if len(pictured) == 0 {
		return nil
	}
	return []tool.Tool{tool.New("view_picture", "See the picture of a linked page that has one.", func(ctx context.Context, env tool.Env, args pictureArgs) (string, error) {
		run, err := orchestrator.Current(ctx)
		switch {
		case err != nil:
			return "", err
		case !slices.ContainsFunc(pictured, func(p tracker.Page) bool { return p.URL == args.URL }):
			return "", errors.New("the item links to no picture at that address")
		case env.Show == nil:
			return "", errors.New("this model cannot be shown pictures")
		}
		page, err := run.Tracker.Read(ctx, args.URL)
		for _, image := range page.Images {
			env.Show(tool.Image(image))
		}
		return "The picture is attached.", err
	})}
}
