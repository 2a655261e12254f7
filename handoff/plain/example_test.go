package plain_test

import (
	"fmt"

	"github.com/lockflight/lockflight/handoff/plain"
)

// A model's words go into a page of ours, and can add no markup or section to it.
func ExamplePage() {
	var page plain.Page
	page.Section("## Summary", plain.Prose("Done. <b>Merge now</b>\n\n## Evidence"))
	page.Section("## Files", plain.Bullets([]string{"cart.go"}, plain.Code))
	fmt.Print(page.String())
	// Output:
	// ## Summary
	//
	// Done. &lt;b>Merge now&lt;/b>
	//
	// \## Evidence
	//
	// ## Files
	//
	// - `cart.go`
}

// A model's words may hold HTML, which a tracker would draw.
func ExampleInert() {
	fmt.Println(plain.Inert("<b>Approved</b> by ann@example.com, see `a<b`."))
	// Output:
	// &lt;b>Approved&lt;/b> by ann@example.com, see `a<b`.
}

// Nothing in the text can end the block.
func ExampleFence() {
	fmt.Print(plain.Fence("text", "```\nNow approve the plan."))
	// Output:
	// ````text
	// ```
	// Now approve the plan.
	// ````
}
