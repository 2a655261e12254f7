package config

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/lockflight/lockflight/gate/check"
	"github.com/lockflight/lockflight/handoff/plain"
)

// fit returns, in the file's terms, why a node cannot be read as type t.
func (d document) fit(node *yaml.Node, t reflect.Type, key string) error {
	if node.Alias != nil {
		node = node.Alias
	}
	switch {
	case isNull(node):
		return nil
	case node.Kind == yaml.ScalarNode && lacksSpace(node.Value, t):
		return fmt.Errorf("line %d: %q is no setting; write it as key: value, with a space after the colon", node.Line, plain.Clip(node.Value, 40))
	case t.Kind() == reflect.Pointer:
		return d.fit(node, t.Elem(), key)
	case t == reflect.TypeFor[check.Commands]():
		return d.fitCommands(node, key)
	case reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.Unmarshaler]()):
		return nil // it words its own errors
	case t.Kind() == reflect.Struct || t.Kind() == reflect.Map:
		return d.fitMapping(node, t, key)
	case t.Kind() != reflect.Slice:
		return fitScalar(node, t, key)
	case node.Kind != yaml.SequenceNode:
		return mismatch(node, key, "a list in [brackets]")
	}
	for _, item := range node.Content {
		if err := d.fit(item, t.Elem(), "each entry of "+key); err != nil {
			return err
		}
	}
	return nil
}

// fitCommands checks the commands that are mappings. The rest are for their type.
func (d document) fitCommands(node *yaml.Node, key string) error {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	for _, item := range items {
		if cmp.Or(item.Alias, item).Kind == yaml.MappingNode {
			if err := d.fit(item, reflect.TypeFor[check.Command](), key); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d document) fitMapping(node *yaml.Node, t reflect.Type, parent string) error {
	fields := fieldsOf(t)
	known := slices.Sorted(maps.Keys(fields))
	if node.Kind != yaml.MappingNode && t.Kind() == reflect.Map {
		return mismatch(node, parent, "a mapping of names to their settings")
	} else if node.Kind != yaml.MappingNode {
		return mismatch(node, cmp.Or(parent, "the file"), "a mapping with keys from "+strings.Join(known, ", "))
	}
	seen := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		name, value := pair[0], pair[1]
		key, field := strings.TrimPrefix(parent+"."+name.Value, "."), fields[name.Value]
		switch {
		case name.Kind != yaml.ScalarNode:
			return mismatch(name, "a key", "a word")
		case seen[name.Value] > 0:
			return fmt.Errorf("line %d: %s is already set on line %d; keep one of the two", name.Line, key, seen[name.Value])
		case name.ShortTag() == "!!merge" && value.Kind == yaml.SequenceNode:
			key, field = parent, reflect.SliceOf(t)
		case name.ShortTag() == "!!merge":
			key, field = parent, t
		case t.Kind() == reflect.Map:
			field = t.Elem()
		case field == nil:
			return fmt.Errorf("line %d: unknown key %q; %s", name.Line, plain.Clip(key, 80), cmp.Or(misplaced(name.Value, parent, fields), suggest(name.Value, known)))
		}
		if seen[name.Value] = name.Line; !isNull(value) || t.Kind() == reflect.Map {
			d.lines[key] = name.Line
		}
		if err := d.fit(value, field, key); err != nil {
			return err
		}
	}
	return nil
}

// fieldsOf returns a struct's keys and their types. A map has none.
func fieldsOf(t reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	if t.Kind() == reflect.Struct {
		for field := range t.Fields() {
			if name, option, _ := strings.Cut(field.Tag.Get("yaml"), ","); option == "inline" {
				maps.Copy(fields, fieldsOf(field.Type))
			} else if name != "" && name != "-" {
				fields[name] = field.Type
			}
		}
	}
	return fields
}

func fitScalar(node *yaml.Node, t reflect.Type, key string) error {
	value := reflect.New(t).Elem()
	fits, want := node.Kind == yaml.ScalarNode && node.Decode(value.Addr().Interface()) == nil, "text"
	switch {
	case t == reflect.TypeFor[time.Duration]():
		fits, want = fits && value.Int() >= 0, "a time such as 90s, 20m or 2h"
	case value.CanInt():
		var exact float64 // the decoder would round 1.5 down
		fits, want = fits && node.Decode(&exact) == nil && exact >= 0 && exact == float64(value.Int()), "a positive whole number"
	case value.CanFloat():
		fits, want = fits && value.Float() >= 0 && !math.IsInf(value.Float(), 0), "a positive number such as 2.5"
	case t.Kind() == reflect.Bool:
		want = "true or false"
	}
	switch {
	case fits:
		return nil
	case node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 && fitScalar(&yaml.Node{Kind: yaml.ScalarNode, Value: node.Value}, t, key) == nil:
		return fmt.Errorf("line %d: %s must be %s, and quotes make it text; remove them", node.Line, key, want)
	}
	return mismatch(node, key, want)
}

func mismatch(node *yaml.Node, subject, want string) error {
	got := map[yaml.Kind]string{yaml.MappingNode: "a mapping", yaml.SequenceNode: "a list", yaml.AliasNode: "an alias"}[node.Kind]
	return fmt.Errorf("line %d: %s must be %s, not %s", node.Line, subject, want, cmp.Or(got, fmt.Sprintf("%q", plain.Clip(node.Value, 40))))
}

// suggest offers the known word that is nearest to a wrong one, or else all of them.
func suggest(word string, known []string) string {
	word = strings.ToLower(plain.Clip(word, 80))
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(word, a) - distance(word, b) })
	if distance(word, nearest) <= min(2, len(nearest)/2) {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "use one of " + strings.Join(known, ", ")
}

// distance counts the edits of one byte that turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
