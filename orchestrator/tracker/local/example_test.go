package local_test

import (
	"context"
	"fmt"
	"log"

	"github.com/lockflight/lockflight/internal/example"
	"github.com/lockflight/lockflight/orchestrator/tracker/local"
)

func ExampleNew() {
	dir, state, remove := example.Repo(map[string]string{"items/7.md": "---\ntags: [backend]\n---\n# Trim slugs\n\nThey end in a dash.\n"})
	defer remove()
	item, err := local.New(dir, state).Items.Item(context.Background(), "items/7.md")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(item.ID, item.Title, item.Tags)
	// Output: 7 Trim slugs [backend]
}
