package drift

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/lockflight/lockflight/handoff/plain"
)

// The statuses of a pattern.
const (
	active     = "active"
	migrating  = "migrating"
	deprecated = "deprecated"
)

// maxPatterns bounds a registry.
const maxPatterns = 1000

// A pattern is one entry of the registry.
type pattern struct {
	name, status, instead  string
	expr                   *regexp.Regexp
	globs, exclude, skills []string
	// count is -1 until it is recorded.
	count int
	node  *yaml.Node
}

func readRegistry(ix *Index) ([]*pattern, error) {
	text, err := ix.settingsText(ix.opts.Registry)
	if err != nil {
		return nil, err
	}
	if misnamed := strings.TrimSuffix(DefaultRegistry, "aml") + "ml"; text == "" && ix.opts.Registry == DefaultRegistry && ix.settings.Has(misnamed) {
		return nil, inputErrorf("%s would not be read; rename it to %s", misnamed, DefaultRegistry)
	}
	return parseRegistry(ix.opts.Registry, text)
}

func parseRegistry(file, text string) ([]*pattern, error) {
	var document, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, inputErrorf("%s, %s; put each expression and glob in single quotes, and indent with spaces", file, plain.Line(strings.TrimPrefix(err.Error(), "yaml: ")))
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) && (err != nil || second.Content[0].Tag != "!!null") {
		return nil, inputErrorf("%s has a second document after ---; put all patterns in one list", file)
	}
	root := document.Content[0]
	if root.Tag == "!!null" {
		return nil, nil
	}
	var stored struct{ Format int }
	if root.Decode(&stored); stored.Format > 1 { //nolint:errcheck // any other fault is named below
		return nil, newerFormat(file, stored.Format)
	}
	for i := 0; stored.Format == 1 && i < len(root.Content); i += 2 {
		if root.Content[i].Value == "format" {
			root.Content = slices.Delete(root.Content, i, i+2)
		}
	}
	if root.Kind != yaml.MappingNode || len(root.Content) != 2 || root.Content[0].Value != "patterns" || root.Content[1].Kind != yaml.SequenceNode && root.Content[1].Tag != "!!null" {
		return nil, inputErrorf("%s, line %d: the file must have one key, patterns, that holds a list", file, root.Line)
	}
	if len(root.Content[1].Content) > maxPatterns {
		return nil, inputErrorf("%s has over %d patterns; remove those that are done with", file, maxPatterns)
	}
	var patterns []*pattern
	for _, node := range root.Content[1].Content {
		p := &pattern{status: active, count: -1, node: node}
		line, err := p.read()
		if err == nil && slices.ContainsFunc(patterns, func(other *pattern) bool { return other.name == p.name }) {
			err = errors.New("an earlier pattern has this name; give it another")
		}
		if err != nil {
			return nil, inputErrorf("%s, line %d: %s: %w", file, line, strings.TrimSpace("pattern "+plain.Line(p.name)), err)
		}
		patterns = append(patterns, p)
	}
	return patterns, nil
}

// field returns a key of the pattern and its value, or nils.
func (p *pattern) field(name string) (key, value *yaml.Node) {
	for pair := range slices.Chunk(p.node.Content, 2) {
		if pair[0].Value == name {
			return pair[0], pair[1]
		}
	}
	return nil, nil
}

// read fills p in from its node, and returns the line of any fault.
func (p *pattern) read() (line int, err error) {
	if p.node.Kind != yaml.MappingNode {
		return p.node.Line, errors.New("it must have keys, such as name and expression")
	}
	if _, name := p.field("name"); name != nil {
		p.name = name.Value
	}
	for pair := range slices.Chunk(p.node.Content, 2) {
		if first, _ := p.field(pair[0].Value); first != pair[0] {
			return pair[0].Line, fmt.Errorf("%q is given twice; keep one", first.Value)
		}
		if err := p.set(pair[0].Value, pair[1]); err != nil {
			return pair[0].Line, err
		}
	}
	if p.name == "" || p.expr == nil {
		return p.node.Line, errors.New("it needs a name and an expression")
	}
	return p.node.Line, nil
}

func (p *pattern) set(key string, value *yaml.Node) (err error) {
	if value.Alias != nil {
		value = value.Alias
	}
	if list := map[string]*[]string{"globs": &p.globs, "exclude": &p.exclude, "skills": &p.skills}[key]; list != nil {
		if value.Tag == "!!str" {
			*list = []string{value.Value}
		} else if value.Decode(list) != nil {
			return fmt.Errorf("%s must be a list of texts", key)
		}
		if i := slices.IndexFunc(*list, func(glob string) bool { return !doublestar.ValidatePattern(glob) || strings.Contains(glob, `\`) }); i >= 0 {
			return fmt.Errorf("%s has %q; use forward slashes, and close each bracket", key, (*list)[i])
		}
		return nil
	}
	if value.Kind != yaml.ScalarNode {
		return fmt.Errorf("%s must be one value; put it in single quotes", key)
	}
	switch key {
	case "name", "description":
	case "instead":
		p.instead = strings.TrimSpace(value.Value)
	case "expression":
		expr := strings.TrimRight(value.Value, "\n")
		if strings.ContainsAny(expr, "\b\n") || expr == "" {
			return errors.New(`its expression must be one line of text; use single quotes, since in double ones \b is a backspace`)
		}
		if p.expr, err = regexp.Compile(expr); err != nil {
			return fmt.Errorf("%s; write it in RE2 syntax, which has no look-around or back-references", plain.Line(strings.TrimPrefix(err.Error(), "error parsing regexp: ")))
		}
	case "status":
		if p.status = strings.ToLower(value.Value); !slices.Contains([]string{active, migrating, deprecated}, p.status) {
			return fmt.Errorf("its status is %q; use active, migrating or deprecated", value.Value)
		}
	case "count":
		if value.Tag == "!!null" {
			return nil
		}
		if p.count, err = strconv.Atoi(value.Value); err != nil || p.count < 0 {
			return fmt.Errorf("its count is %q; use a whole number, or leave it out", value.Value)
		}
	default:
		return fmt.Errorf("there is no key %q; use name, description, expression, globs, exclude, status, count, skills or instead", key)
	}
	return nil
}
