package feature

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"go.yaml.in/yaml/v3"

	"github.com/lockflight/lockflight/internal/lazy"
)

// A section is a heading of a Markdown file, and all that is under it.
type section struct {
	// title has no backticks or asterisks.
	title string
	// text is the whole section, and body the same without its heading.
	text, body string
	// opening is the body up to the first subsection, and lead that up to its first code block.
	opening, lead string
	// code holds the opening's fenced blocks.
	code  []string
	parts []section
}

// A mark is a heading, or with level 0 a fenced block, and the lines that it starts and ends on.
type mark struct {
	level, start, end int
	text              string
}

// sectionsOf returns a document as one section with no title.
func sectionsOf(markdown string) section {
	source := []byte(markdown)
	lineEnd := func(at int) int { return at + len(markdown[at:]) - len(after(markdown[at:], "\n")) }
	var marks []mark
	for block := goldmark.DefaultParser().Parse(text.NewReader(source)).FirstChild(); block != nil; block = block.NextSibling() {
		lines := block.Lines()
		if lines.Len() == 0 {
			continue
		}
		m := mark{start: strings.LastIndexByte(markdown[:lines.At(0).Start], '\n') + 1, text: string(lines.Value(source))}
		switch block := block.(type) {
		case *ast.Heading:
			m.level, m.end = block.Level, lineEnd(lines.At(lines.Len()-1).Start)
			if !strings.HasPrefix(strings.TrimSpace(markdown[m.start:]), "#") {
				m.end = lineEnd(m.end) // it is underlined
			}
			marks = append(marks, m)
		case *ast.FencedCodeBlock:
			m.start = strings.LastIndexByte(markdown[:m.start-1], '\n') + 1
			marks = append(marks, m)
		}
	}
	s, _ := gather(markdown, mark{}, marks)
	return s
}

func after(s, separator string) string {
	_, rest, _ := strings.Cut(s, separator)
	return rest
}

var emphasis = strings.NewReplacer("`", "", "*", "")

// gather returns the section that head starts, and the marks after it.
func gather(markdown string, head mark, marks []mark) (section, []mark) {
	s := section{title: strings.Join(strings.Fields(emphasis.Replace(head.text)), " ")}
	upToNext := func(from int) string {
		if len(marks) == 0 {
			return strings.TrimSpace(markdown[from:])
		}
		return strings.TrimSpace(markdown[from:marks[0].start])
	}
	for s.lead = upToNext(head.end); len(marks) > 0 && marks[0].level == 0; marks = marks[1:] {
		s.code = append(s.code, strings.TrimSuffix(marks[0].text, "\n"))
	}
	for s.opening = upToNext(head.end); len(marks) > 0 && marks[0].level > head.level; {
		var part section
		part, marks = gather(markdown, marks[0], marks[1:])
		s.parts = append(s.parts, part)
	}
	s.text, s.body = upToNext(head.start), upToNext(head.end)
	return s, marks
}

// find returns the sections whose titles match, at any depth. One inside another
// is taken out of it, as its heading is only at the wrong level.
func (s section) find(title lazy.Regexp) (found []section) {
	for _, part := range s.parts {
		inner := part.find(title)
		if title.MatchString(part.title) {
			if len(inner) > 0 {
				own, _, _ := strings.Cut(part.text, inner[0].text)
				part = sectionsOf(own).parts[0]
			}
			found = append(found, part)
		}
		found = append(found, inner...)
	}
	return found
}

var tableRule = lazy.MustCompile(`^[-|: \t]+$`)

// rowsOf returns the cells of a table, without its head.
func rowsOf(table string) (rows [][]string) {
	began := false
	for line := range strings.Lines(table) {
		line = strings.TrimSpace(line)
		if tableRule.MatchString(line) {
			began = true
		} else if began && strings.Contains(line, "|") {
			cells := strings.Split(strings.TrimSuffix(strings.TrimPrefix(strings.ReplaceAll(line, `\|`, "\x00"), "|"), "|"), "|")
			for i, cell := range cells {
				cells[i] = strings.ReplaceAll(strings.TrimSpace(cell), "\x00", "|")
			}
			rows = append(rows, cells)
		}
	}
	return rows
}

// nodeOf reads YAML or JSON, to be written again in block style and the same
// order. What cannot be read becomes a string.
func nodeOf(source string) *yaml.Node {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(compactJSON(source)), &doc); err != nil || len(doc.Content) == 0 {
		return stringNode(source)
	}
	var unstyle func(*yaml.Node)
	unstyle = func(n *yaml.Node) {
		n.Style = 0
		for _, child := range n.Content {
			unstyle(child)
		}
		// Readers of YAML 1.1 take these for booleans.
		if n.Tag == "!!str" && oldBoolean.MatchString(n.Value) {
			n.Style = yaml.DoubleQuotedStyle
		}
	}
	unstyle(doc.Content[0])
	return doc.Content[0]
}

var oldBoolean = lazy.MustCompile(`(?i)^(?:y|n|yes|no|on|off)$`)

func stringNode(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
}

var jsonString = lazy.MustCompile(`"(?:[^"\\]|\\.)*"`)

// compactJSON rids JSON of what YAML does not read: tabs, \/ and surrogate pairs.
// Other text stays as it is.
func compactJSON(source string) string {
	var b bytes.Buffer
	if json.Compact(&b, []byte(source)) != nil {
		return source
	}
	return jsonString.ReplaceAllStringFunc(b.String(), func(literal string) string {
		var value string
		_ = json.Unmarshal([]byte(literal), &value) // it is part of valid JSON
		return jsonOf(value)
	})
}

func yamlOf(value any) string {
	var b strings.Builder
	e := yaml.NewEncoder(&b)
	e.SetIndent(2)
	_ = e.Encode(value) // callers pass nodes and plain structs
	return b.String()
}

func jsonOf(value any) string {
	var b strings.Builder
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	_ = e.Encode(value) // callers pass values that were read from JSON
	return strings.TrimSpace(b.String())
}

func tidyYAML(source string) string { return yamlOf(nodeOf(source)) }

func tidyJSON(source string) string {
	if !json.Valid([]byte(source)) {
		return source
	}
	return jsonOf(json.RawMessage(source))
}

// yamlAsJSON converts YAML or JSON to JSON with its keys in order.
func yamlAsJSON(source string) ([]byte, error) {
	var value any
	if err := yaml.Unmarshal([]byte(compactJSON(source)), &value); err != nil {
		return nil, err
	}
	return json.Marshal(value)
}
