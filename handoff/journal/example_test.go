package journal_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/lockflight/lockflight/handoff/journal"
)

func Example() {
	flow := func(ctx context.Context) error {
		plan, err := journal.Do(ctx, "plan", func(context.Context) (string, error) {
			fmt.Println("planning")
			return "Trim the slugs.", nil
		})
		if err != nil {
			return err
		}
		answer, err := journal.Ask(ctx, "approval", journal.Question{For: journal.ForApproval, Subject: "plan", Text: plan})
		if err != nil {
			return err
		}
		fmt.Println("approved:", answer.Approved)
		return nil
	}

	ctx, j := context.Background(), journal.New()
	for _, q := range journal.Waits(flow(j.Context(ctx))) {
		fmt.Println("asked:", q.Text)
		if err := j.Answer(ctx, q, journal.Answer{Approved: true}); err != nil {
			log.Fatal(err)
		}
	}
	if err := flow(j.Context(ctx)); err != nil {
		log.Fatal(err)
	}
	// Output:
	// planning
	// asked: Trim the slugs.
	// approved: true
}

// A step that failed runs again on the next pass, and one that finished does not.
func ExampleDo() {
	down := errors.New("the service is down")
	flow := func(ctx context.Context) error {
		for _, name := range []string{"build", "upload"} {
			if _, err := journal.Do(ctx, name, func(context.Context) (bool, error) {
				fmt.Println("running", name)
				if name == "upload" {
					return down == nil, down
				}
				return true, nil
			}); err != nil {
				return err
			}
		}
		return nil
	}

	j := journal.New()
	fmt.Println(flow(j.Context(context.Background())))
	down = nil
	fmt.Println(flow(j.Context(context.Background())))
	// Output:
	// running build
	// running upload
	// the service is down
	// running upload
	// <nil>
}
