package sandbox_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/lockflight/lockflight/agent/workspace/sandbox"
)

// This runs on any machine, since it uses [sandbox.None]. A command that nobody
// has read needs [sandbox.Auto] or [sandbox.Container].
func Example() {
	dir, err := os.MkdirTemp("", "work-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is temporary

	exit, err := sandbox.None().Run(context.Background(), sandbox.Command{
		Args: []string{"git", "stripspace"}, Dir: dir, Write: []string{dir},
		Stdin: strings.NewReader("\n\nTrim slugs  \n"), Stdout: os.Stdout,
	})
	fmt.Println(exit, err)
	// Output:
	// Trim slugs
	// 0 <nil>
}
