package feature

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/flows"
)

// A Design says how a feature fits into the system.
type Design struct {
	Approach   string      `json:"approach" jsonschema:"minLength=1" jsonschema_description:"How it works, from the user's action to the stored data."`
	Components []Component `json:"components" jsonschema:"minItems=1"`
	Data       string      `json:"data,omitempty" jsonschema_description:"What is stored, and how existing data is migrated."`
	Security   string      `json:"security" jsonschema:"minLength=1" jsonschema_description:"Who may do what, where that is enforced, and what must not leak."`
	Decisions  []string    `json:"decisions,omitempty" jsonschema_description:"Each choice, with what was turned down and why."`
	Risks      []string    `json:"risks,omitempty"`
	Contracts  []Contract  `json:"contracts" jsonschema_description:"Each endpoint that is added or changed, or that a new screen calls. Empty if there is none."`
}

// A Component is a part of the system that a feature adds or changes.
type Component struct {
	Name   string `json:"name" jsonschema:"minLength=1" jsonschema_description:"Its path, or its name if it has none yet."`
	Change string `json:"change" jsonschema:"minLength=1"`
}

// Kind implements [handoff.Handoff].
func (Design) Kind() string { return "feature-design" }

// Validate requires contracts that make valid OpenAPI, with examples that fit them.
func (d Design) Validate() error { return checkContracts(d.Contracts) }

const contractsTitle = "API contracts"

// Markdown returns the document, without a title.
func (d Design) Markdown() string {
	var p plain.Page
	p.Section("## Approach", plain.Prose(d.Approach))
	p.Section("## Components", plain.Bullets(d.Components, func(c Component) string { return plain.Code(c.Name) + ": " + plain.Inline(c.Change) }))
	p.Section("## Data", plain.Prose(d.Data))
	p.Section("## Security", plain.Prose(d.Security))
	p.Section("## Decisions", plain.Bullets(d.Decisions, plain.Inline))
	p.Section("## Risks", plain.Bullets(d.Risks, plain.Inline))
	if len(d.Contracts) > 0 {
		p.Add("## " + contractsTitle)
	}
	for _, c := range d.Contracts {
		p.Add(c.Markdown())
	}
	return p.String()
}

// DesignWriter returns the stock agent that designs a feature.
func DesignWriter() agent.Agent[Assignment, Design] {
	return agent.New[Assignment, Design](flows.Definition("feature-design"), nil)
}

var (
	contractHeading = lazy.MustCompile(`^(API-\d+)\W+([A-Za-z]+)\s+(\S+)$`)
	// looksLikeContract matches a heading that was meant for a contract.
	looksLikeContract = lazy.MustCompile(`(?i)^API\W?\d|\b(?:GET|POST|PUT|PATCH|DELETE) +/`)
	bodyHeading       = lazy.MustCompile(`(?i)^(?:request(?: body)?|(?:response\W*)?(\d{3})\b[^()]*?)\s*(?:\((.+/.+)\))?$`)
)

// contractsIn reads and checks the contracts of a design's file. The rest of it is free text.
func contractsIn(design string) ([]Contract, error) {
	var contracts []Contract
	var faults handoff.Faults
	for _, s := range sectionsOf(design).find(looksLikeContract) {
		m := contractHeading.FindStringSubmatch(s.title)
		if m == nil {
			faults.Addf(s.title, "head a contract like this: ### API-001: GET /things/{id}")
			continue
		}
		c := Contract{ID: m[1], Method: strings.ToUpper(m[2]), Path: m[3], Description: s.opening, source: s.text}
		for _, part := range s.parts {
			c.read(part, &faults)
		}
		contracts = append(contracts, c)
	}
	if len(faults) > 0 {
		return nil, faults
	}
	return contracts, checkContracts(contracts)
}

// read takes in one subsection of a contract. Others than these are for people.
func (c *Contract) read(part section, faults *handoff.Faults) {
	m := bodyHeading.FindStringSubmatch(part.title)
	switch {
	case strings.EqualFold(part.title, "parameters"):
		for _, row := range rowsOf(part.opening) {
			if row = append(row, ""); len(row) < 5 || !slices.Contains([]string{"yes", "no"}, strings.ToLower(row[3])) {
				faults.Addf(c.ID+".parameters", "a row has a name, a place, a type, yes or no, and a meaning; mend the one for %s", row[0])
				continue
			}
			c.Parameters = append(c.Parameters, Parameter{strings.Trim(row[0], "`"), strings.ToLower(row[1]), strings.ToLower(row[2]), strings.EqualFold(row[3], "yes"), row[4]})
		}
	case m != nil:
		if len(part.code) != 0 && len(part.code) != 2 {
			faults.Addf(fmt.Sprint(c.ID, ".", part.title), "a body is two code blocks: its schema, and then an example")
			return
		}
		var body Body
		if len(part.code) == 2 {
			body = Body{Media: m[2], Schema: part.code[0], Example: part.code[1]}
		}
		if status, err := strconv.Atoi(m[1]); err != nil {
			c.Request = body
		} else {
			c.Responses = append(c.Responses, Response{status, part.lead, body})
		}
	case len(part.code) > 0 && strings.HasPrefix(strings.ToLower(part.title), "re"):
		faults.Addf(fmt.Sprint(c.ID, ".", part.title), "head it like this: #### Request, or #### Response 200")
	}
}

// withContracts returns a design's file with other contracts in place of those
// that were read from it. One that means the same keeps its text.
func withContracts(design string, old, fresh []Contract) string {
	var added plain.Page
	for _, c := range fresh {
		if i := slices.IndexFunc(old, func(o Contract) bool { return o.ID == c.ID }); i < 0 {
			added.Add(c.Markdown())
		} else if !sameContracts(old[i:i+1], []Contract{c}) {
			design = strings.Replace(design, old[i].source, strings.TrimSpace(c.Markdown()), 1)
		}
	}
	for _, o := range old {
		if !slices.ContainsFunc(fresh, func(c Contract) bool { return o.ID == c.ID }) {
			design = strings.Replace(design, o.source, "", 1)
		}
	}
	var p plain.Page
	if p.Add(design); added.Len() > 0 && len(old) == 0 {
		p.Add("## " + contractsTitle)
	}
	p.Add(added.String())
	return p.String()
}
