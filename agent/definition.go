package agent

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

// Tier is how much model an agent's job needs. Users map tiers to models.
type Tier string

// The three tiers.
const (
	Deep     Tier = "deep"
	Standard Tier = "standard"
	Light    Tier = "light"
)

// DefaultMaxTurns bounds an agent whose definition sets no limit.
const DefaultMaxTurns = 40

// A Definition describes an agent that a model carries out. As a file it is
// Markdown, with the fields as front matter and the brief as the body:
//
//	---
//	name: changelog
//	description: Adds the change to the changelog.
//	tier: light
//	tools: [read_file, edit_file]
//	writes: [CHANGELOG.md]
//	max_turns: 10
//	---
//	You keep the changelog. ...
type Definition struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	// Brief says what the agent owns, what to look at and when to stop.
	Brief string `yaml:"-"`
	// Tier is Standard if empty.
	Tier Tier `yaml:"tier"`
	// Tools names the tools that the agent is offered, besides submit.
	Tools []string `yaml:"tools"`
	// Writes lists globs of the files that it may change. See also [Writing].
	Writes []string `yaml:"writes"`
	// MaxTurns is [DefaultMaxTurns] if 0.
	MaxTurns int `yaml:"max_turns"`
}

var agentName = lazy.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// Validate returns what is wrong with the definition, if anything.
func (d Definition) Validate() error {
	switch {
	case !agentName.MatchString(d.Name):
		return fmt.Errorf("name: %q must be up to 64 lower-case letters, digits, - and _", d.Name)
	case strings.TrimSpace(d.Brief) == "":
		return errors.New("the brief is empty")
	case d.Tier != "" && d.Tier != Deep && d.Tier != Standard && d.Tier != Light:
		return fmt.Errorf("tier: %q must be deep, standard or light", d.Tier)
	case d.MaxTurns < 0:
		return errors.New("max_turns: must not be negative")
	}
	for _, glob := range d.Writes {
		if !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("writes: %q is not a valid glob", glob)
		}
	}
	return nil
}

// LoadDefinition reads a definition from a file, usually an embedded one. The
// name defaults to the file's.
func LoadDefinition(fsys fs.FS, file string) (Definition, error) {
	data, err := fs.ReadFile(fsys, file)
	if err != nil {
		return Definition{}, err
	}
	d := Definition{Name: strings.TrimSuffix(path.Base(file), ".md")}
	if err := d.parse(data); err != nil {
		return Definition{}, fmt.Errorf("%s: %w", file, err)
	}
	return d, nil
}

var frontMatter = lazy.MustCompile(`(?s)\A(\s*)---[ \t]*(\n(?:.*?\n)??)---[ \t]*(?:\n|\z)(.*)`)

// yamlWords puts the parser's errors in the terms of the file.
var yamlWords = strings.NewReplacer("yaml: unmarshal errors: ", "",
	"not found in type agent.Definition", "is unknown (use name, description, tier, tools, writes or max_turns)")

func (d *Definition) parse(data []byte) error {
	text, err := plain.Decode(data)
	if err != nil {
		return err
	}
	if m := frontMatter.FindStringSubmatch(text); m != nil {
		dec := yaml.NewDecoder(strings.NewReader(m[1] + m[2])) // errors keep the file's line numbers
		dec.KnownFields(true)
		if err := dec.Decode(d); err != nil && !errors.Is(err, io.EOF) {
			return errors.New(yamlWords.Replace(plain.Line(err.Error())))
		}
		text = m[3]
	} else if strings.HasPrefix(strings.TrimSpace(text), "---") {
		return errors.New("the front matter is not closed; end it with a line of ---")
	}
	d.Brief = strings.TrimSpace(text)
	return d.Validate()
}
