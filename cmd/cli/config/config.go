package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/lockflight/lockflight/gate/check"
	"github.com/lockflight/lockflight/orchestrator"
)

// File is the name of the configuration, at a repository's root.
const File = "lockflight.yaml"

// Config is what [File] holds. Each field with a yaml tag is a key.
type Config struct {
	Models  Models           `yaml:"models"`
	Agents  map[string]Agent `yaml:"agents"`
	Checks  check.Config     `yaml:"checks"`
	Budget  Budget           `yaml:"budget"`
	Prices  map[string]Price `yaml:"prices"`
	Sandbox Sandbox          `yaml:"sandbox"`

	Container Container                 `yaml:"container"`
	Tracker   Tracker                   `yaml:"tracker"`
	Links     Links                     `yaml:"links"`
	Watch     Watch                     `yaml:"watch"`
	CI        orchestrator.CI           `yaml:"ci"`
	Preview   orchestrator.Preview      `yaml:"preview"`
	Context   Context                   `yaml:"context"`
	Scripts   map[string]Script         `yaml:"scripts"`
	Drift     Drift                     `yaml:"drift"`
	MCP       map[string]MCPServer      `yaml:"mcp"`
	LSP       map[string]LanguageServer `yaml:"lsp"`
	Audit     Audit                     `yaml:"audit"`
	Team      Team                      `yaml:"team"`

	// Found says that there is such a file.
	Found bool `yaml:"-"`
	// Digests has one for each of its top-level keys.
	Digests map[string]string `yaml:"-"`
}

// A source is what a configuration was read from.
type source struct {
	document
	root   string
	agents []string
}

// rules run in order on a configuration whose keys and types are right.
var rules = []func(*Config, source) error{
	checkAgents,
	readBriefs,
	checkBudget,
	checkPrices,
	checkSandbox,
	checkTracker,
	checkWatch,
	checkContext,
	checkDrift,
	checkServers,
	checkAudit,
	digestParts,
	checkTeam,
}

// Load reads the configuration of the checkout at root. A missing file is an
// empty one. Unless agents is nil, it lists the agents that may be named. An
// error is one line, with the place, the cause and the cure.
func Load(root string, agents []string) (*Config, error) {
	c := new(Config)
	doc, err := read(filepath.Join(root, File), File, c)
	if errors.Is(err, fs.ErrNotExist) {
		const misnamed = "lockflight.yml"
		if _, err := os.Stat(filepath.Join(root, misnamed)); err == nil {
			return nil, fmt.Errorf("%s would not be read; rename it to %s", misnamed, File)
		}
		return c, nil
	} else if err != nil {
		return nil, err
	}
	c.Found = true
	for _, rule := range rules {
		if err := rule(c, source{doc, root, agents}); err != nil {
			return nil, err
		}
	}
	return c, nil
}
