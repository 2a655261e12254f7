package handoff_test

import (
	"fmt"
	"log"
	"os"

	"github.com/lockflight/lockflight/handoff"
)

// A Booking is a handoff with a rule that its schema cannot hold.
type Booking struct {
	From int `json:"from" jsonschema:"minimum=1"`
	To   int `json:"to"`
}

func (Booking) Kind() string { return "booking" }

func (b Booking) Validate() error {
	var faults handoff.Faults
	if b.To < b.From {
		faults.Addf("to", "it is before day %d", b.From)
	}
	return faults.Err()
}

// A log takes only valid handoffs, and gives them back by name.
func Example() {
	dir, err := os.MkdirTemp("", "log-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is temporary

	fmt.Println(handoff.Save(dir, "room", Booking{From: 5, To: 2}))
	fmt.Println(handoff.Save(dir, "room", Booking{From: 2, To: 5}))
	fmt.Println(handoff.Load[Booking](os.DirFS(dir), "room"))
	// Output:
	// room: to: it is before day 5
	// <nil>
	// {2 5} <nil>
}
