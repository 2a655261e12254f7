package local

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lockflight/lockflight/internal/lazy"
)

var (
	frontMatter = lazy.MustCompile(`(?s)\A---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\z)`)
	ownKey      = lazy.MustCompile(`(?im)^(id|title|tags):[ \t]*(.*)$`)
	// An entry is a line, with those that are indented or listed under it.
	entries = lazy.MustCompile(`.+\n(?:\n*[ \t-].*\n)*`)
	// spelledOut matches a value that is all in quotes, or null.
	spelledOut = lazy.MustCompile(`^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|~|null)\s*(?:#.*)?$`)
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
// between two rules is no front matter unless it is a mapping or has a key of ours.
func cutFront(text string) (f front, rest string) {
	m := frontMatter.FindStringSubmatch(text)
	if m == nil || !strings.Contains(m[1], ":") {
		return f, text
	}
	if !f.read(m[1]) {
		if !ownKey.MatchString(m[1]) {
			return f, text
		}
		// One line that is not YAML spoils no other, and the agents get it as it is.
		for _, entry := range entries.FindAllString(m[1], -1) {
			if !f.read(entry) {
				f.rest += "\n\n" + entry
			}
		}
	}
	return f, text[len(m[0]):]
}

// read adds what some lines say, if they are a YAML mapping that sets nothing twice.
func (f *front) read(lines string) bool {
	var fields struct {
		ID, Title string
		Tags      tags
		Others    map[string]yaml.Node `yaml:",inline"`
	}
	if yaml.Unmarshal([]byte(asMeant(lines)), &fields) != nil || f.id != "" && fields.ID != "" || f.title != "" && fields.Title != "" {
		return false
	}
	rest := f.rest
	for _, key := range slices.Sorted(maps.Keys(fields.Others)) {
		if value := fields.Others[key]; value.Kind != yaml.ScalarNode || strings.ContainsAny(value.Value, " \n") {
			pair, err := yaml.Marshal(map[string]yaml.Node{key: value})
			if err != nil {
				return false
			}
			rest += "\n\n" + string(pair)
		}
	}
	*f = front{cmp.Or(f.id, fields.ID), cmp.Or(f.title, unmarked(fields.Title)), append(f.tags, fields.Tags...), rest}
	return true
}

// asMeant turns lines as people type them into YAML: keys in any case, tabs,
// and titles such as "[Bug] Cart: see #12", which YAML would cut or refuse.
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
		goesOn := strings.IndexAny(lines[i+1], " \t") == 0 // the last line ends in a line feed
		if key != "tags" && !goesOn && !spelledOut.MatchString(value) {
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
