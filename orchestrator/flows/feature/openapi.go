package feature

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"go.yaml.in/yaml/v3"

	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

// These are the parts of OpenAPI that contracts use, in the order that people expect.
type (
	spec struct {
		OpenAPI string                          `yaml:"openapi"`
		Info    map[string]string               `yaml:"info"`
		Paths   map[string]map[string]operation `yaml:"paths"`
	}
	operation struct {
		ID          string             `yaml:"operationId"`
		Description string             `yaml:"description,omitempty"`
		Parameters  []parameter        `yaml:"parameters,omitempty"`
		Request     *message           `yaml:"requestBody,omitempty"`
		Responses   map[string]message `yaml:"responses"`
	}
	parameter struct {
		Name        string            `yaml:"name"`
		In          string            `yaml:"in"`
		Description string            `yaml:"description,omitempty"`
		Required    bool              `yaml:"required,omitempty"`
		Schema      map[string]string `yaml:"schema,flow"`
	}
	message struct {
		Description string             `yaml:"description,omitempty"`
		Required    bool               `yaml:"required,omitempty"`
		Content     map[string]content `yaml:"content,omitempty"`
	}
	content struct {
		Schema  *yaml.Node `yaml:"schema"`
		Example *yaml.Node `yaml:"example,omitempty"`
	}
)

// openAPI returns contracts as an OpenAPI 3.0 document.
func openAPI(title string, contracts []Contract) string {
	doc := spec{"3.0.3", map[string]string{"title": title, "version": "draft"}, map[string]map[string]operation{}}
	for _, c := range contracts {
		op := operation{ID: c.ID, Description: c.Description, Responses: map[string]message{}}
		for _, a := range c.Parameters {
			op.Parameters = append(op.Parameters, parameter{a.Name, a.In, a.Description, a.required(), map[string]string{"type": a.Type}})
		}
		if !c.Request.none() {
			op.Request = &message{Required: true, Content: c.Request.content()}
		}
		for _, r := range c.Responses {
			status := strconv.Itoa(r.Status)
			op.Responses[status] = message{Description: cmp.Or(r.When, status), Content: r.Body.content()}
		}
		if doc.Paths[c.Path] == nil {
			doc.Paths[c.Path] = map[string]operation{}
		}
		doc.Paths[c.Path][strings.ToLower(c.Method)] = op
	}
	return yamlOf(doc)
}

func (b Body) content() map[string]content {
	if b.none() {
		return nil
	}
	c := content{Schema: nodeOf(b.Schema)}
	if b.isJSON() {
		c.Example = nodeOf(b.Example)
	} else if schema, err := b.schema(); err == nil && schema.VisitJSON(b.Example) == nil {
		c.Example = stringNode(b.Example)
	}
	return map[string]content{b.media(): c}
}

// sameContracts reports whether two sets of contracts make the same OpenAPI,
// whatever the order of their keys.
func sameContracts(a, b []Contract) bool {
	first, _ := yamlAsJSON(openAPI("", a)) // openAPI writes valid YAML
	second, _ := yamlAsJSON(openAPI("", b))
	return string(first) == string(second)
}

// loadOpenAPI reads and validates a document. It follows no reference out of it.
func loadOpenAPI(source string) (*openapi3.T, error) {
	doc, err := openapi3.NewLoader().LoadFromData([]byte(source))
	if err != nil {
		return nil, err
	}
	return doc, doc.Validate(context.Background())
}

var contractID = lazy.MustCompile(`^API-\d+$`)

// contractsInOpenAPI reads and checks the contracts of a document that a person edited.
func contractsInOpenAPI(source string) ([]Contract, error) {
	doc, err := loadOpenAPI(source)
	if err != nil {
		return nil, err
	}
	var contracts []Contract
	var faults handoff.Faults
	for path, item := range doc.Paths.Map() {
		for method, op := range item.Operations() {
			if !contractID.MatchString(op.OperationID) {
				faults.Addf(fmt.Sprintf("paths.%s.%s.operationId", path, strings.ToLower(method)), "it must be the id by which stories cite it, such as API-001")
			}
			c := Contract{ID: op.OperationID, Method: method, Path: path, Description: cmp.Or(op.Description, op.Summary)}
			c.readOperation(slices.Concat(item.Parameters, op.Parameters), op, &faults)
			contracts = append(contracts, c)
		}
	}
	if len(faults) > 0 {
		slices.SortFunc(faults, func(a, b handoff.Fault) int {
			return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Text, b.Text))
		})
		return nil, faults
	}
	slices.SortFunc(contracts, func(a, b Contract) int { return cmp.Compare(a.ID, b.ID) })
	return contracts, checkContracts(contracts)
}

func (c *Contract) readOperation(parameters openapi3.Parameters, op *openapi3.Operation, faults *handoff.Faults) {
	for _, ref := range parameters {
		a := Parameter{Name: ref.Value.Name, In: ref.Value.In, Type: "string", Required: ref.Value.Required, Description: plain.Line(ref.Value.Description)}
		for _, scalar := range []string{"integer", "number", "boolean"} {
			if ref.Value.Schema != nil && ref.Value.Schema.Value.Type.Is(scalar) {
				a.Type = scalar
			}
		}
		c.Parameters = append(slices.DeleteFunc(c.Parameters, func(b Parameter) bool { return a.Name == b.Name && a.In == b.In }), a)
	}
	var err error
	if op.RequestBody != nil {
		if c.Request, err = bodyOf(op.RequestBody.Value.Content); err != nil {
			faults.Addf(c.ID+".requestBody", "%v", err)
		}
	}
	responses := op.Responses.Map()
	for _, key := range slices.Sorted(maps.Keys(responses)) {
		r, value := Response{}, responses[key].Value
		if r.Status, err = strconv.Atoi(key); err != nil {
			continue // a range or a default names no status to stub
		}
		if r.Body, err = bodyOf(value.Content); err != nil {
			faults.Addf(c.ID+".responses."+key, "%v", err)
		}
		r.When = *cmp.Or(value.Description, new(key))
		c.Responses = append(c.Responses, r)
	}
}

// bodyOf returns the first of a message's types of content.
func bodyOf(content openapi3.Content) (b Body, _ error) {
	if len(content) == 0 {
		return b, nil
	}
	b.Media = slices.Min(slices.Collect(maps.Keys(content)))
	media := content[b.Media]
	if media == nil || media.Schema == nil || media.Example == nil && b.isJSON() {
		return b, errors.New("give it a schema and an example, which stubs are drafted from")
	}
	if room := maxSchemaParts; !inline(media.Schema, &room) {
		return b, errors.New("its schema contains itself or is too large; a contract's shapes are written out in full")
	}
	if b.Schema = jsonOf(media.Schema); b.isJSON() {
		b.Example = jsonOf(media.Example)
	} else {
		b.Example = fmt.Sprint(cmp.Or(media.Example, any("An example.")))
	}
	return b, nil
}

const maxSchemaParts = 5000

// inline has a schema's references written out, if that takes no more parts than there is room for.
func inline(ref *openapi3.SchemaRef, room *int) bool {
	if ref == nil {
		return true
	}
	if *room--; *room < 0 {
		return false
	}
	s := ref.Value
	ref.Ref = ""
	parts := slices.Concat(s.AllOf, s.AnyOf, s.OneOf, slices.Collect(maps.Values(s.Properties)), openapi3.SchemaRefs{s.Items, s.Not, s.AdditionalProperties.Schema})
	return !slices.ContainsFunc(parts, func(part *openapi3.SchemaRef) bool { return !inline(part, room) })
}
