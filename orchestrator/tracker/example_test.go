package tracker_test

import (
	"fmt"

	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// A marker lets a write find itself on the service after a crash.
func ExampleSign() {
	comment := tracker.Sign("The plan is ready.", "lockflight:0a1b2c3d4e5f")
	fmt.Println(tracker.Marker(comment))
	fmt.Printf("%q\n", tracker.Marker(comment+"\n\nA person quotes it, and goes on."))
	// Output:
	// lockflight:0a1b2c3d4e5f
	// ""
}
