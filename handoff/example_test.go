package handoff_test

import (
	"fmt"
	"log"

	"github.com/lockflight/lockflight/handoff"
)

type Estimate struct {
	Days  int      `json:"days" jsonschema:"minimum=1"`
	Risks []string `json:"risks,omitempty"`
}

func (Estimate) Kind() string { return "estimate" }

func ExampleSchema_Parse() {
	schema, err := handoff.SchemaOf[Estimate]()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(schema.Parse([]byte(`My estimate: {"days": "3", "risks": ["old parser"]}`)))

	_, err = schema.Parse([]byte(`{"days": 0, "risks": [7]}`))
	fmt.Println(err)
	// Output:
	// {3 [old parser]} <nil>
	// days: must be >= 1 but found 0; risks[0]: expected string, but got number
}

func ExampleEncode() {
	data, err := handoff.Encode(Estimate{Days: 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(data))
	fmt.Println(handoff.Decode[Estimate](data))
	// Output:
	// {"days":2}
	// {2 []} <nil>
}

func ExampleFindings() {
	findings := handoff.Findings{
		handoff.Blockf("An empty cart divides by zero.").At("cart.go", 12),
		handoff.Advisef("Name the constant."),
	}
	fmt.Println(findings.Only(handoff.Blocking))
	// Output:
	// [(blocking) cart.go:12: An empty cart divides by zero.]
}
