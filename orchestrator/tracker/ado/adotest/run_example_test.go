package adotest_test

import "testing"

// This is apart so that the documentation shows the whole of the Example's file.
func TestTheExample(t *testing.T) { findsTaggedItem(t) }
