package config_test

import (
	"fmt"
	"log"

	"github.com/lockflight/lockflight/cmd/cli/config"
	"github.com/lockflight/lockflight/internal/example"
)

func ExampleLoad() {
	dir, _, remove := example.Repo(map[string]string{config.File: "budget:\n  usd: 5\nchecks:\n  test: go test ./...\n"})
	defer remove()
	cfg, err := config.Load(dir, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cfg.Budget.USD, cfg.Checks.Test[0])
	// Output: 5 go test ./...
}
