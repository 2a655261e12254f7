// Package handoff defines what agents pass to each other: plain Go structs whose
// JSON Schema is reflected from the type and checked whenever a value is written
// or read. It is the lowest of lockflight's packages. Package agent turns one
// handoff into another, and package gate judges the result.
//
// # Declaring one
//
// A struct becomes a handoff by having a Kind method:
//
//	type Estimate struct {
//		Days int    `json:"days" jsonschema:"minimum=1"`
//		Why  string `json:"why" jsonschema_description:"What takes the time."`
//		Risk string `json:"risk,omitempty"`
//	}
//
//	func (Estimate) Kind() string { return "estimate" }
//
// A field is required unless its tag has omitempty or omitzero. A field tagged
// jsonschema_extras:"readOnly=true" belongs to the engine: it is stored, but
// models are not shown it and cannot set it. [Text] is ready made, for prose.
//
// Three more methods are optional:
//
//   - Validate() error holds the rules that a schema cannot, best returned as [Faults].
//   - Markdown() string says how people and models read the value.
//   - Paths() []string names the files that it is about, which decides the rules
//     that an agent is given.
//
// # Reading and writing
//
// Agents and gates do this for you. By hand, [Encode] and [Decode] are strict, and
// are for stored values. [Schema.Parse] is for what a model wrote, and forgives
// the slips whose meaning is certain. [Save] and [Load] keep handoffs as a log of
// JSON files that people can read, edit and commit.
//
// # Findings
//
// A [Finding] is what a gate or a reviewer has to say about a handoff. Make one
// with [Blockf] or [Advisef].
//
// Under this package, journal records the steps of a run, and plain keeps text
// from outside as text.
package handoff
