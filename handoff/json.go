package handoff

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

// maxDepth bounds how deeply a value's lists and objects may nest.
const maxDepth = 100

// parseJSON reads one JSON value, with its numbers as written. Its error is
// [Faults].
func parseJSON(data []byte) (any, error) {
	if err := syntax(data); err != nil {
		return nil, err
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	return parseValue(dec, nil)
}

// syntax returns nil, or the line at which data stops being JSON.
func syntax(data []byte) error {
	if json.Valid(data) {
		return nil
	}
	err, line := json.Unmarshal(data, new(struct{})), 1
	if bad, ok := errors.AsType[*json.SyntaxError](err); ok {
		line += bytes.Count(data[:max(bad.Offset-1, 0)], []byte("\n"))
	}
	return Faults{{Text: fmt.Sprintf("not valid JSON at line %d: %v", line, err)}}
}

// parseValue refuses two things that encoding/json lets through: a repeated
// key, of which it would take the last, and a number such as 1e10000000, which
// the validator would try to expand exactly.
func parseValue(dec *json.Decoder, path []string) (any, error) {
	if len(path) > maxDepth {
		return nil, Faults{{fieldOf(path[:1]), fmt.Sprintf("nests more than %d deep", maxDepth)}}
	}
	token, err := dec.Token()
	if err != nil {
		return nil, err
	}
	switch token {
	case json.Delim('['):
		list := []any{}
		for dec.More() {
			item, err := parseValue(dec, append(path, fmt.Sprint(len(list))))
			if err != nil {
				return nil, err
			}
			list = append(list, item)
		}
		_, err = dec.Token()
		return list, err
	case json.Delim('{'):
		return parseObject(dec, path)
	}
	if n, ok := token.(json.Number); ok {
		_, exponent, _ := strings.Cut(strings.ToLower(n.String()), "e")
		if len(n) > 400 || len(strings.TrimLeft(exponent, "+-0")) > 3 {
			return nil, Faults{{fieldOf(path), "the number is out of range"}}
		}
	}
	return token, nil
}

func parseObject(dec *json.Decoder, path []string) (any, error) {
	object := map[string]any{}
	for dec.More() {
		key, err := dec.Token()
		if err != nil {
			return nil, err
		}
		name := key.(string)
		if _, twice := object[name]; twice {
			return nil, Faults{{fieldOf(append(path, name)), "is given twice"}}
		}
		if object[name], err = parseValue(dec, append(path, name)); err != nil {
			return nil, err
		}
	}
	_, err := dec.Token()
	return object, err
}

// fenced runs from the first line that opens a code block to the last fence.
var fenced = lazy.MustCompile("(?ms)^[ \\t]*```.*```")

// unwrap returns the one JSON object inside prose or a fence, or text as it is.
// Two objects that are both fenced, or both bare, are ambiguous and stay invalid.
func unwrap(text []byte) []byte {
	if len(text) > MaxBytes || json.Valid(text) {
		return text
	}
	if object := braced(text); json.Valid(object) {
		return object
	}
	// Even if it is invalid, this is where the author needs to look.
	if object := braced(fenced.Find(text)); object != nil {
		return object
	}
	return text
}

func braced(text []byte) []byte {
	start, end := bytes.IndexByte(text, '{'), bytes.LastIndexByte(text, '}')
	if start < 0 || end < start {
		return nil
	}
	return text[start : end+1]
}

// marshal leaves <, > and & as they are, since people and models read the result.
func marshal(v any, indent string) ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", indent)
	err := enc.Encode(v)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n")), err
}
