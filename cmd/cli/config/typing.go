package config

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lockflight/lockflight/internal/lazy"
)

// A slip is a way to mistype a line, and what to tell whoever did.
type slip struct {
	sign lazy.Regexp
	text string
}

// syntaxSlips are those that the parser refuses, in words that say little.
var syntaxSlips = []slip{
	{lazy.MustCompile("^```"), "a Markdown fence is not YAML; remove the ``` lines"},
	{lazy.MustCompile(`^ *\t\s*[^\s#]`), "YAML cannot be indented with tabs; use spaces"},
	{lazy.MustCompile(`^\s*//`), "a comment starts with #, not //"},
	{lazy.MustCompile(`^[^#']*(?:[:-] |[\[,] ?)"[^"\\]*\\[^"\\nt]`), backslashSlip},
	{lazy.MustCompile("^[^#\"']*(?:[:-] +|[\\[,] *)(?:[*&][^\\w-]|[%@`])"), "YAML gives the value's first character a meaning of its own; put the value in single quotes"},
	{lazy.MustCompile(`^\s*[\w-]+: +[^\s"'\[{#][^#{]*: `), "a colon and a space would start another key; put the value in single quotes"},
}

const backslashSlip = `in double quotes, \ starts an escape such as \t; put the value in single quotes`

var (
	// eaten matches what is left of a Windows path such as "tools\test.cmd". A line
	// feed is more often meant, as in "go vet ./...\ngo test".
	eaten = lazy.MustCompile(`\S[\x00-\x09\x0b-\x1f\x{85}\x{2028}\x{2029}]\w|^\.\.?\n\w|\S\n[\w.-]*\.(?:cmd|bat|ps1|exe)\b`)
	// Word and web pages turn quotes and hyphens into these.
	typesetStart = lazy.MustCompile(`^[“”‘’–—•]`)
	typesetWord  = lazy.MustCompile(`[\s=](?:[“”‘’]|[–—]\w)`)
	commandKey   = lazy.MustCompile(`^(?:checks|preview|command|run)$`)
	negated      = lazy.MustCompile(`^![^!]`)
	unspaced     = lazy.MustCompile(`^([a-z_]+)(?::\S| *=)`)
)

// syntaxFault names the usual causes of a parser's error. A line that is valid
// YAML by itself is the cause only if it is indented wrongly.
func syntaxFault(text string, err error) error {
	for i, line := range strings.Split(text, "\n") {
		for _, s := range syntaxSlips {
			if s.sign.MatchString(line) && (strings.Contains(line, "\t") || strings.Contains(line, "//") || yaml.Unmarshal([]byte(line), new(yaml.Node)) != nil) {
				return fmt.Errorf("line %d: %s", i+1, s.text)
			}
		}
	}
	return fmt.Errorf("%w; this is not valid YAML, so check the quotes and indent with spaces", err)
}

// mistyped finds a value that is valid YAML, and is not what it looks like.
func (d document) mistyped(node *yaml.Node, inCommand bool) error {
	for i, child := range node.Content {
		var key string
		if node.Kind == yaml.MappingNode && i%2 == 1 {
			key = node.Content[i-1].Value
		}
		if key == "description" {
			continue // prose may be typeset
		}
		if err := d.mistyped(child, inCommand || commandKey.MatchString(key)); err != nil {
			return err
		}
	}
	var fault string
	switch {
	case node.Kind != yaml.ScalarNode:
	case negated.MatchString(d.typedAt(node)):
		fault = "YAML would drop the ! and what is joined to it; put the value in single quotes"
	case node.Style == yaml.DoubleQuotedStyle && eaten.MatchString(node.Value):
		fault = backslashSlip
	case node.Style == 0 && (typesetStart.MatchString(node.Value) || inCommand && typesetWord.MatchString(node.Value)):
		fault = `it has a curly quote, a dash or a bullet from a word processor; type a plain " or -, or put the value in single quotes to keep it`
	}
	if fault == "" {
		return nil
	}
	return fmt.Errorf("line %d: %s", node.Line, fault)
}

// typedAt returns the first two characters of a node, as they are in the file.
func (d document) typedAt(node *yaml.Node) string {
	if node.Line > len(d.source) {
		return "" // YAML knows of more line breaks
	}
	line := d.source[node.Line-1]
	return string(line[min(len(line), node.Column-1):min(len(line), node.Column+1)])
}

// misplaced says which of the fields a key belongs under, if it is one of theirs.
func misplaced(name, parent string, fields map[string]reflect.Type) string {
	outer, inner, _ := strings.Cut(name, ".")
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if fieldsOf(fields[key])[cmp.Or(inner, name)] != nil && (inner == "" || outer == key) {
			return fmt.Sprintf("indent %s under %s", cmp.Or(inner, name), strings.TrimPrefix(parent+"."+key, "."))
		}
	}
	return ""
}

// lacksSpace reports whether a text is one of a struct's settings, written as in usd:5.
func lacksSpace(text string, t reflect.Type) bool {
	m := unspaced.FindStringSubmatch(text)
	return m != nil && fieldsOf(t)[m[1]] != nil
}
