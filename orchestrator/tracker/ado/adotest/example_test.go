package adotest_test

import (
	"testing"

	"github.com/lockflight/lockflight/orchestrator/tracker/ado/adotest"
)

func findsTaggedItem(t *testing.T) {
	world := adotest.New(t, adotest.Options{Process: adotest.Scrum, Policies: []string{"test"}})
	id := world.NewItem("Trim slugs", "Slugs end in a dash.")
	world.AddTag(world.Writer, id, "analyse")
	if ids, err := world.Tracker.Tags.Tagged(t.Context(), "analyse"); err != nil || len(ids) != 1 {
		t.Fatal(ids, err)
	}
}

func Example() {
	_ = findsTaggedItem // call it from a test
}
