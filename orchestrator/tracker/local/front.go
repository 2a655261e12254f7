package local

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

var (
	frontMatter = lazy.MustCompile(`(?s)\A---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\z)`)
	ownKey      = lazy.MustCompile(`(?im)^(id|title|tags):[ \t]*(.*)$`)
)

// front is what front matter says of an item.
type front struct {
	id, title string
	tags      []string
	// rest is the other keys that have more than a word to say, such as a list of
	// criteria. It belongs to the body.
	rest string
}

// cutFront returns the front matter that a text starts with, and the rest. Text
// between two rules that is not a mapping is no front matter.
func cutFront(text string) (f front, rest string, _ error) {
	head := frontMatter.FindString(text)
	if !strings.Contains(head, ":") {
		return f, text, nil
	}
	var fields struct {
		ID, Title string
		Tags      tags
		Others    map[string]yaml.Node `yaml:",inline"`
	}
	if err := yaml.Unmarshal([]byte(asMeant(head)), &fields); err != nil && ownKey.MatchString(head) {
		return f, "", fmt.Errorf("its front matter is not valid YAML (%s); put values in quotes, and give each key once", plain.Line(strings.TrimPrefix(err.Error(), "yaml: ")))
	} else if err != nil {
		return f, text, nil //nolint:nilerr // it is prose
	}
	f = front{id: fields.ID, title: unmarked(fields.Title), tags: fields.Tags}
	for _, key := range slices.Sorted(maps.Keys(fields.Others)) {
		if value := fields.Others[key]; value.Kind != yaml.ScalarNode || strings.ContainsAny(value.Value, " \n") {
			pair, err := yaml.Marshal(map[string]yaml.Node{key: value})
			if err != nil {
				return f, "", err
			}
			f.rest += "\n\n" + string(pair)
		}
	}
	return f, text[len(head):], nil
}

// asMeant turns front matter as people type it into YAML: keys in any case,
// tabs, and titles such as "[Bug] Cart: see #12", which YAML would cut or refuse.
func asMeant(head string) string {
	lines := strings.Split(head, "\n")
	for i, line := range lines {
		m := ownKey.FindStringSubmatch(line)
		if m == nil {
			words := strings.TrimLeft(line, "\t")
			lines[i] = strings.Repeat("  ", len(line)-len(words)) + words
			continue
		}
		key, value := strings.ToLower(m[1]), m[2]
		goesOn := strings.IndexAny(lines[i+1], " \t") == 0 // the closing rule is always next at the latest
		if key != "tags" && !goesOn && strings.IndexAny(value, `"'|>`) != 0 {
			value, _, _ = strings.Cut(" "+value, " # ")
			value = strconv.Quote(strings.TrimSpace(value))
		}
		lines[i] = key + ": " + value
	}
	return strings.Join(lines, "\n")
}

// tags is a list, or one string with commas or semicolons.
type tags []string

func (t *tags) UnmarshalYAML(node *yaml.Node) error {
	given := strings.FieldsFunc(node.Value, func(r rune) bool { return r == ',' || r == ';' })
	if node.Kind != yaml.ScalarNode {
		if err := node.Decode(&given); err != nil {
			return err
		}
	}
	for _, tag := range given {
		*t = append(*t, strings.Trim(tag, " \t“”‘’"))
	}
	return nil
}
