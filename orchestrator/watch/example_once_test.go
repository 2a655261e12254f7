package watch_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"time"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/internal/example"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/flows"
	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/watch"
)

// One poll finds a tagged item, runs its flow and reports on the item.
func ExampleOnce() {
	service := &oneItem{tagged: true}
	dir, state, remove := example.Repo(nil)
	defer remove()
	ctx := context.Background()
	engine, err := orchestrator.Open(ctx, dir, &orchestrator.Options{
		Home: state, Sandbox: sandbox.None(),
		Tracker: func(context.Context) (tracker.Tracker, error) {
			return tracker.Tracker{Items: service, Tags: service, ItemForum: service}, nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close() //nolint:errcheck // every step is already on disk

	flow := agent.Func("triage", func(_ context.Context, t agent.Task[flows.Request]) (flows.Built, error) {
		return flows.Built{}, &orchestrator.Rejection{Reason: t.Input.Item.Title + " has no criteria."}
	})
	if err := watch.Once(ctx, []watch.Repository{{Engine: engine, Flow: flow}}, &watch.Options{Logger: slog.New(slog.DiscardHandler)}); err != nil {
		log.Fatal(err)
	}
	run, err := engine.Status(ctx, "triage-7")
	fmt.Println(run.State, run.Reason, err)
	fmt.Println("still tagged:", service.tagged, "told:", len(service.comments) > 0)
	// Output:
	// rejected Trim slugs has no criteria. <nil>
	// still tagged: false told: true
}

// oneItem stands in for a hosted tracker, and has only what this example reaches.
type oneItem struct {
	tracker.Items
	tracker.Forum
	tagged   bool
	comments []tracker.Comment
}

func (s *oneItem) Item(_ context.Context, id string) (tracker.Item, error) {
	return tracker.Item{ID: id, URL: "https://example.com/items/" + id, Title: "Trim slugs", Comments: s.comments}, nil
}

func (s *oneItem) Tagged(context.Context, string) ([]string, error) { return []string{"7"}, nil }

func (s *oneItem) Taggings(context.Context, string) ([]tracker.Tagging, error) {
	if !s.tagged {
		return nil, nil
	}
	return []tracker.Tagging{{Tag: "analyse", By: tracker.Person{ID: "1", Name: "ann"}}}, nil
}

func (s *oneItem) Tag(context.Context, string, []string, []string) error {
	s.tagged = false
	return nil
}

func (s *oneItem) Comment(_ context.Context, _, text string) (tracker.Comment, error) {
	s.comments = append(s.comments, tracker.Comment{Text: text})
	return s.comments[len(s.comments)-1], nil
}

func (s *oneItem) Comments(context.Context, string) ([]tracker.Comment, error) {
	return s.comments, nil
}
func (s *oneItem) Changed(context.Context, time.Time) ([]string, error) { return nil, nil }
func (s *oneItem) Self(context.Context) (tracker.Person, error) {
	return tracker.Person{ID: "2", Name: "bot"}, nil
}
func (s *oneItem) MayWrite(context.Context, tracker.Person) (bool, error) { return true, nil }
