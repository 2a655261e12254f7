package journaltest_test

import (
	"testing"

	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/journal/journaltest"
)

func ExampleRun() {
	_ = func(t *testing.T) { // the body of a test
		journaltest.Run(t, func(*testing.T) journal.Store { return new(journal.Memory) })
	}
}
