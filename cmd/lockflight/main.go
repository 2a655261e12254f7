// Command lockflight takes a work item to a reviewed pull request.
package main

import (
	"os"

	"github.com/lockflight/lockflight/cmd/cli"
	_ "github.com/lockflight/lockflight/cmd/lockflight/internal/firstgc" // for a quick start
)

func main() { os.Exit(cli.Main(nil)) }
