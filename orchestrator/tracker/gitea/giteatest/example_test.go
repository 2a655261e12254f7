package giteatest_test

import (
	"testing"

	"github.com/lockflight/lockflight/orchestrator/tracker/gitea/giteatest"
)

func ExampleNew() {
	_ = func(t *testing.T) { // the body of a test
		world := giteatest.New(t)
		id := world.NewItem("Trim slugs", "Slugs end in a dash.")
		world.CommentOnItem(world.Stranger, id, "Seen here too.")
		if item, err := world.Tracker.Items.Item(t.Context(), id); err != nil || len(item.Comments) != 1 {
			t.Fatal(item, err)
		}
	}
}
