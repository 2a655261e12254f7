package githubtest_test

import (
	"testing"

	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/github/githubtest"
)

func refusesItems(t *testing.T) {
	world := githubtest.New(t)
	world.Service.(*githubtest.Fake).Set(githubtest.Traps{NoIssues: true})
	if _, err := world.Tracker.Items.Create(t.Context(), tracker.Draft{Title: "Trim slugs"}); err == nil {
		t.Fatal("an item was made where issues are off")
	}
}

func ExampleNew() {
	_ = refusesItems // call it from a test
}
