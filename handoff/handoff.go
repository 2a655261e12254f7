package handoff

import (
	"fmt"

	"github.com/lockflight/lockflight/handoff/plain"
)

// A Handoff is the input or the result of an agent.
type Handoff interface {
	// Kind names the handoff in logs and stored files. It must not depend on
	// the value, and should outlive a renaming of the Go type.
	Kind() string
}

// Markdown returns h as people and models read it: the result of its Markdown
// method, or else its JSON in a code block.
func Markdown(h Handoff) string {
	if m, ok := h.(interface{ Markdown() string }); ok {
		return m.Markdown()
	}
	data, err := marshal(h, " ")
	if err != nil {
		return fmt.Sprintf("(%s cannot be shown: %v)\n", h.Kind(), err)
	}
	return plain.Fence("json", string(data))
}

// Paths returns the repository paths that h is about, if it has a
// Paths() []string method. They decide which rules an agent is given.
func Paths(h Handoff) []string {
	if p, ok := h.(interface{ Paths() []string }); ok {
		return p.Paths()
	}
	return nil
}

// Text is the handoff of an agent that takes or gives only prose.
type Text struct {
	Text string `json:"text"`
}

// Kind implements [Handoff].
func (Text) Kind() string { return "text" }

// Markdown returns the text itself.
func (t Text) Markdown() string { return t.Text }
