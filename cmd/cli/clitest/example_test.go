package clitest_test

import (
	"slices"
	"testing"

	"github.com/lockflight/lockflight/cmd/cli/clitest"
)

// TestMain must call [clitest.Main], with the program's own options.
func ExampleSample() {
	_ = func(t *testing.T) { // the body of a test
		p := clitest.Sample(t, nil, nil)
		run := p.Deliver().Exits(0).Run()
		if !slices.Contains(p.Changed(run), "price.js") {
			t.Fatal(p.Changed(run))
		}
	}
}
