package ocsf_test

import (
	"fmt"

	"github.com/lockflight/lockflight/gate/ocsf"
)

// The numbers of a failed sign-in, and then an activity that its class lacks.
func ExampleCheckIDs() {
	class, _ := ocsf.Lookup(3002)
	fmt.Println(class.Name, class.Activities[1], ocsf.CheckIDs(3002, 1, 3))
	fmt.Println(ocsf.CheckIDs(3002, 42, 3) != nil)
	// Output:
	// Authentication Logon <nil>
	// true
}
