package requirements

import (
	"fmt"
	"strings"

	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

// A Criterion is one behaviour, in a form that a test can be written from.
type Criterion struct {
	ID    string `json:"id" jsonschema_description:"AC-001, AC-002 and so on, without gaps."`
	Given string `json:"given" jsonschema_description:"The state before, with concrete values."`
	When  string `json:"when" jsonschema_description:"One action."`
	Then  string `json:"then" jsonschema_description:"The exact result that can be observed."`
}

// keyword matches a part's own keyword, which authors often repeat.
var keyword = lazy.MustCompile(`(?i)^\s*(?:given|when|then)(?:\s+|$)`)

func clause(text string) string {
	return strings.TrimRight(plain.Inline(keyword.ReplaceAllString(text, "")), ",.")
}

// Text returns the criterion as a sentence of Markdown, without its id.
func (c Criterion) Text() string {
	return fmt.Sprintf("**Given** %s, **when** %s, **then** %s.", clause(c.Given), clause(c.When), clause(c.Then))
}

// Criteria are an item's acceptance criteria.
type Criteria []Criterion

// Check adds a fault under field for each criterion that is out of its place in
// the numbering, or lacks one of its three parts.
func (cs Criteria) Check(faults *handoff.Faults, field string) {
	if len(cs) == 0 {
		faults.Addf(field, "there must be at least one criterion")
	}
	for i, c := range cs {
		if want := fmt.Sprintf("AC-%03d", i+1); c.ID != want {
			faults.Addf(fmt.Sprintf("%s[%d].id", field, i), "is %q, want %s: criteria are numbered from AC-001 without gaps", c.ID, want)
		}
		for _, part := range [][2]string{{"given", c.Given}, {"when", c.When}, {"then", c.Then}} {
			if clause(part[1]) == "" {
				faults.Addf(fmt.Sprintf("%s[%d].%s", field, i, part[0]), "is empty; a criterion needs Given, When and Then")
			}
		}
	}
}

// Markdown returns the criteria as a list.
func (cs Criteria) Markdown() string {
	return plain.Bullets(cs, func(c Criterion) string { return plain.Inline(c.ID) + ": " + c.Text() })
}
