package feature

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"mime"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

// A Contract is one endpoint, as both of its sides will be built.
type Contract struct {
	ID          string      `json:"id" jsonschema:"pattern=^API-[0-9]{3}$" jsonschema_description:"API-001, API-002 and so on."`
	Method      string      `json:"method" jsonschema:"enum=GET,enum=POST,enum=PUT,enum=PATCH,enum=DELETE,enum=HEAD,enum=OPTIONS"`
	Path        string      `json:"path" jsonschema_description:"Such as /things/{id}, with no query."`
	Description string      `json:"description" jsonschema:"minLength=1" jsonschema_description:"What it does, and who may call it."`
	Parameters  []Parameter `json:"parameters,omitempty" jsonschema_description:"Every {name} of the path, and any of the query or headers."`
	Request     Body        `json:"request,omitzero"`
	Responses   []Response  `json:"responses" jsonschema_description:"Success, and each failure that a caller must handle."`

	// source is the text that it was read from.
	source string
}

// A Parameter is a value in a request's path, query or headers.
type Parameter struct {
	Name        string `json:"name" jsonschema:"minLength=1"`
	In          string `json:"in" jsonschema:"enum=path,enum=query,enum=header"`
	Type        string `json:"type" jsonschema:"enum=string,enum=integer,enum=number,enum=boolean"`
	Required    bool   `json:"required,omitempty"`
	Description string `json:"description,omitempty"`
}

// A Body is the shape of what is sent. The zero value is no body.
type Body struct {
	Media   string `json:"media,omitempty" jsonschema_description:"Only if it is not application/json."`
	Schema  string `json:"schema" jsonschema_description:"An OpenAPI 3.0 schema as JSON or YAML text, with no $ref. For null use nullable."`
	Example string `json:"example" jsonschema_description:"The text of a realistic body that fits the schema."`
}

// A Response is one of an endpoint's answers.
type Response struct {
	Status int    `json:"status"`
	When   string `json:"when" jsonschema:"minLength=1"`
	Body   Body   `json:"body,omitzero"`
}

func (b Body) none() bool    { return b.Schema == "" && b.Example == "" }
func (b Body) media() string { return cmp.Or(b.Media, "application/json") }
func (b Body) isJSON() bool {
	media, _, _ := strings.Cut(b.media(), ";")
	return strings.HasSuffix(strings.TrimSpace(media), "json")
}

// Markdown returns the contract as a section of a design.
func (c Contract) Markdown() string {
	var p plain.Page
	p.Add(fmt.Sprintf("### %s: %s", c.ID, plain.Code(c.Method+" "+c.Path)))
	p.Add(plain.Prose(c.Description))
	if len(c.Parameters) > 0 {
		table := "| Name | In | Type | Required | Meaning |\n|---|---|---|---|---|\n"
		for _, a := range c.Parameters {
			required := "no"
			if a.required() {
				required = "yes"
			}
			table += "| " + strings.Join([]string{plain.Cell(plain.Code(a.Name)), a.In, a.Type, required, plain.Cell(a.Description)}, " | ") + " |\n"
		}
		p.Section("#### Parameters", table)
	}
	if !c.Request.none() {
		c.Request.write(&p, "Request", "")
	}
	for _, r := range c.Responses {
		r.Body.write(&p, fmt.Sprint("Response ", r.Status), plain.Inline(strings.TrimLeft(r.When, "`~")))
	}
	return p.String()
}

func (a Parameter) required() bool { return a.Required || a.In == "path" }

func (b Body) write(p *plain.Page, title, lead string) {
	if !b.none() && b.media() != "application/json" {
		title += " (" + plain.Code(b.Media) + ")"
	}
	p.Add("#### " + title)
	if p.Add(lead); b.none() {
		return
	}
	p.Add(plain.Fence("yaml", tidyYAML(b.Schema)))
	if b.isJSON() {
		p.Add(plain.Fence("json", tidyJSON(b.Example)))
	} else {
		p.Add(plain.Fence("text", b.Example))
	}
}

// maxContracts bounds the endpoints of one feature.
const maxContracts = 200

var (
	pathShape   = lazy.MustCompile(`^/(?:[\w.~:/$@,-]|\{[\w.-]+\})*$`)
	placeholder = lazy.MustCompile(`\{[^{}]*\}`)
)

// checkContracts names each fault by its contract's id, which a model and a
// person who edited the file can both find.
func checkContracts(contracts []Contract) error {
	var faults handoff.Faults
	if len(contracts) > maxContracts {
		faults.Addf("contracts", "there are more than %d; split the feature", maxContracts)
		return faults
	}
	ids, endpoints := map[string]bool{}, map[string]bool{}
	for _, c := range contracts {
		endpoint := c.Method + " " + placeholder.ReplaceAllString(c.Path, "{}")
		if ids[c.ID] || endpoints[endpoint] {
			faults.Addf(c.ID, "another contract has this id, or this method and path")
		}
		ids[c.ID], endpoints[endpoint] = true, true
		c.check(&faults)
	}
	if len(faults) == 0 && len(contracts) > 0 {
		if _, err := loadOpenAPI(openAPI("contracts", contracts)); err != nil {
			faults.Addf("contracts", "they are not valid OpenAPI: %v", err)
		}
	}
	return faults.Err()
}

func (c Contract) check(faults *handoff.Faults) {
	if !slices.Contains([]string{"GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"}, c.Method) {
		faults.Addf(c.ID+".method", "%s is not one such as GET or POST", c.Method)
	}
	if !pathShape.MatchString(c.Path) {
		faults.Addf(c.ID+".path", "write it like /things/{id}, and list the query under parameters")
	}
	for _, name := range placeholder.FindAllString(c.Path, -1) {
		if !slices.ContainsFunc(c.Parameters, func(a Parameter) bool { return a.In == "path" && "{"+a.Name+"}" == name }) {
			faults.Addf(c.ID+".parameters", "the path has %s, which is not among them", name)
		}
	}
	if !slices.ContainsFunc(c.Responses, func(r Response) bool { return r.Status < 400 }) {
		faults.Addf(c.ID+".responses", "there is none for success")
	}
	c.Request.check(faults, c.ID+".request")
	seen := map[int]bool{}
	for _, r := range c.Responses {
		field := fmt.Sprintf("%s.responses.%d", c.ID, r.Status)
		if r.Status < 200 || r.Status > 599 || seen[r.Status] {
			faults.Addf(field, "each response needs a status of its own, from 200 to 599")
		}
		if seen[r.Status] = true; !r.Body.none() && (r.Status == 204 || r.Status == 304) {
			faults.Addf(field, "this status cannot have a body")
		}
		r.Body.check(faults, field)
	}
}

func (b Body) check(faults *handoff.Faults, field string) {
	if b.none() {
		return
	}
	if _, _, err := mime.ParseMediaType(b.media()); err != nil || !strings.Contains(b.media(), "/") {
		faults.Addf(field+".media", "%q is not a type such as text/csv", b.Media)
	}
	if _, err := b.schema(); err != nil {
		faults.Addf(field+".schema", "%v", err)
	} else if err := b.admits(b.Example); err != nil {
		faults.Addf(field+".example", "%v", err)
	}
}

func (b Body) schema() (*openapi3.Schema, error) {
	data, err := yamlAsJSON(b.Schema)
	if err != nil {
		return nil, err
	}
	var ref openapi3.SchemaRef
	if err := json.Unmarshal(data, &ref); err != nil || ref.Value == nil {
		return nil, errors.New("it is not an OpenAPI 3.0 schema without $ref, such as {type: string}")
	}
	if err = ref.Value.Validate(context.Background()); err != nil && strings.Contains(err.Error(), `"null"`) {
		err = fmt.Errorf("%w; in OpenAPI 3.0, give one type and nullable: true", err)
	}
	return ref.Value, err
}

// admits returns nil, or why the text is not a body of this shape.
func (b Body) admits(text string) error {
	if !b.isJSON() {
		return nil
	}
	schema, err := b.schema()
	if err != nil {
		return err
	}
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return fmt.Errorf("it is not JSON: %w", err)
	}
	err = schema.VisitJSON(value)
	if misfit, ok := errors.AsType[*openapi3.SchemaError](err); ok {
		return fmt.Errorf("it does not fit the schema at /%s: %s", strings.Join(misfit.JSONPointer(), "/"), misfit.Reason)
	}
	return err
}
