package agent_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing/fstest"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/journal"
)

type Summary struct {
	Title string `json:"title" jsonschema:"maxLength=60"`
}

func (Summary) Kind() string { return "summary" }

func ExampleFunc() {
	firstLine := agent.Func("first-line", func(_ context.Context, t agent.Task[handoff.Text]) (Summary, error) {
		title, _, _ := strings.Cut(t.Input.Text, "\n")
		return Summary{title}, nil
	})
	ticket := handoff.Text{Text: "Slugs keep their spaces\nSeen on every page."}
	fmt.Println(agent.Call(context.Background(), firstLine, agent.Task[handoff.Text]{Input: ticket}))
	// Output: {Slugs keep their spaces} <nil>
}

func ExampleNew() {
	// This backend stands in for a model, and pays for its call as a real one does.
	backend := agent.BackendFunc(func(ctx context.Context, _ agent.Request) ([]byte, error) {
		return agent.Spend(ctx, agent.ModelCall{Model: "local:small"}, func(context.Context) ([]byte, agent.Usage, error) {
			return []byte(`{"title": "Trim slugs"}`), agent.Usage{Input: 2000, Output: 100}, nil
		})
	})
	ctx, meter, err := agent.WithBudget(agent.WithBackend(context.Background(), backend),
		agent.Budget{USD: 1}, agent.Prices{"local:small": {Input: 1, Output: 10}})
	if err != nil {
		log.Fatal(err)
	}

	summarise := agent.New[handoff.Text, Summary](agent.Definition{Name: "summarise", Brief: "Give the ticket a title."}, nil)
	summary, err := agent.Call(ctx, summarise, agent.Task[handoff.Text]{Input: handoff.Text{Text: "Slugs keep their spaces."}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s, for $%.3f\n", summary.Title, *meter.Usage().USD)
	// Output: Trim slugs, for $0.003
}

// A flow is a function that calls agents. With a journal in the context, a
// second pass repeats none of their work.
func ExampleFor() {
	type text = handoff.Text
	shout := agent.Func("shout", func(_ context.Context, t agent.Task[text]) (text, error) {
		fmt.Println("shouting")
		return text{Text: strings.ToUpper(t.Input.Text)}, nil
	})
	flow := agent.Func("greet", func(ctx context.Context, t agent.Task[text]) (text, error) {
		return agent.Call(ctx, shout, agent.For(t, text{Text: "Hello, " + t.Input.Text}))
	})

	j := journal.New()
	for range 2 {
		fmt.Println(agent.Call(j.Context(context.Background()), flow, agent.Task[text]{Input: text{Text: "Ann"}}))
	}
	// Output:
	// shouting
	// {HELLO, ANN} <nil>
	// {HELLO, ANN} <nil>
}

func ExampleLoadDefinition() {
	briefs := fstest.MapFS{"changelog.md": {Data: []byte(`---
tier: light
tools: [read_file, edit_file]
writes: [CHANGELOG.md]
---
You keep the changelog.`)}}
	d, err := agent.LoadDefinition(briefs, "changelog.md")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(d.Name, d.Tier, d.Tools, d.Writes)
	// Output: changelog light [read_file edit_file] [CHANGELOG.md]
}

// An agent that cannot go on asks a person, and runs again with the reply.
func ExampleStuckf() {
	type text = handoff.Text
	pricer := agent.Func("pricer", func(_ context.Context, t agent.Task[text]) (text, error) {
		if len(t.Replies) == 0 {
			return text{}, agent.Stuckf("The item names no currency.")
		}
		return text{Text: "12 " + t.Replies[0]}, nil
	})

	ctx, j := context.Background(), journal.New()
	_, err := agent.Call(j.Context(ctx), pricer, agent.Task[text]{})
	for _, question := range journal.Waits(err) {
		fmt.Println("waiting for:", question.For)
		if err := j.Answer(ctx, question, journal.Answer{Text: "euros"}); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(agent.Call(j.Context(ctx), pricer, agent.Task[text]{}))
	// Output:
	// waiting for: escalation
	// {12 euros} <nil>
}
