package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/plain"
)

// Method is how a criterion is proved.
type Method string

// The three methods.
const (
	ByTest   Method = "test"     // a test fails before the change and passes after it
	Existing Method = "existing" // tests pass before and after
	Manual   Method = "manual"   // a person must look
)

// A Criterion is one thing that the change must achieve.
type Criterion struct {
	ID    string `json:"id"`
	Proof Method `json:"proof"`
}

// A Test proves a criterion.
type Test struct {
	Criterion string `json:"criterion" jsonschema:"minLength=1" jsonschema_description:"The id of the criterion that the test proves."`
	File      string `json:"file" jsonschema:"minLength=1" jsonschema_description:"The test's file, relative to the repository's root."`
	Name      string `json:"name" jsonschema:"minLength=1" jsonschema_description:"The test's name as its runner reports it, such as TestTrim/empty, test_trim or 'slug > trims dashes'. A group's name means all tests in it."`
}

// String returns the test's name as Markdown code.
func (t Test) String() string { return plain.Code(t.Name) }

// A Proof is what a change claims. The gates believe none of it.
type Proof struct {
	Criteria []Criterion
	Tests    []Test
	// Retires names the tests that need no longer pass as they are on the base.
	Retires []string
	// Named lists the files that the approved plan names.
	Named []string
}

func (p Proof) cleaned() Proof {
	var tests []Test
	for _, t := range p.Tests {
		if t.File, t.Name = cleanPath(t.File), plain.Line(t.Name); !slices.Contains(tests, t) {
			tests = append(tests, t)
		}
	}
	p.Tests, p.Named = tests, cleanPaths(p.Named)
	return p
}

// method returns "" for a test of no criterion.
func (p Proof) method(t Test) Method {
	if i := slices.IndexFunc(p.Criteria, func(c Criterion) bool { return c.ID == t.Criterion }); i >= 0 {
		return p.Criteria[i].Proof
	}
	return ""
}

// proving returns the tests of the criteria that have one of the methods.
func (p Proof) proving(methods ...Method) []Test {
	return slices.DeleteFunc(slices.Clone(p.Tests), func(t Test) bool { return !slices.Contains(methods, p.method(t)) })
}

func (p Proof) names(file string) bool { return slices.Contains(p.Named, file) }

func (p Proof) retires(c testCase) bool {
	return slices.ContainsFunc(p.Retires, func(name string) bool {
		name = plain.Line(name)
		return name == c.label() || c.answersTo(name)
	})
}

// complete returns what is wrong with a proof before anything is run.
func (p *project) complete(ctx context.Context, proof Proof) (handoff.Findings, error) {
	files, err := p.list(ctx, p.tree)
	if err != nil {
		return nil, err
	}
	var faults handoff.Findings
	var ids []string
	for _, c := range proof.Criteria {
		ids = append(ids, c.ID)
		switch named := slices.ContainsFunc(proof.Tests, func(t Test) bool { return t.Criterion == c.ID }); {
		case c.Proof != ByTest && c.Proof != Existing && c.Proof != Manual:
			return nil, fmt.Errorf("criterion %s has the proof %q; want test, existing or manual", c.ID, c.Proof)
		case c.Proof == ByTest && !named:
			faults = append(faults, handoff.Blockf("%s has no test. Write one that fails until the criterion is met, and list it.", c.ID))
		case c.Proof == Existing && !named:
			faults = append(faults, handoff.Blockf("%s has no test. List the tests that pass now and must go on passing.", c.ID))
		}
	}
	for _, t := range proof.Tests {
		switch method := proof.method(t); {
		case method == "":
			faults = append(faults, handoff.Blockf("%s is listed for %s, which is no criterion. The criteria are %s.", t, plain.Code(t.Criterion), codes(ids)))
		case method == Manual:
		case !files.has(t.File):
			faults = append(faults, handoff.Blockf("%s is listed in %s, which does not exist or is ignored by git. Give its path from the repository's root.%s",
				t, plain.Code(t.File), sentence(" The test files that this work changes are %s.", p.changed(p.isTest))))
		case method == ByTest && !p.isTest(t.File):
			faults = append(faults, handoff.Blockf("%s is not in a test file, so it cannot be locked or run without the change. Put it in a file that matches %s.",
				t, codes(p.TestFiles)).At(t.File, 0))
		}
	}
	if len(p.Test) == 0 && len(proof.proving(ByTest, Existing)) > 0 {
		faults = append(faults, handoff.Blockf("No test command was found. Add the project's manifest, such as go.mod, package.json with a test script, or pyproject.toml."))
	}
	return faults, nil
}

// sentence returns format with the items in it, or "" if there are none.
func sentence(format string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return fmt.Sprintf(format, codes(items))
}

// projectGate makes a gate of a function of the project and the proof.
func projectGate[In, Out handoff.Handoff](name string, proofOf func(In, Out) Proof, judge func(*project, context.Context, Proof) (gate.Verdict, error)) gate.Gate[In, Out] {
	return gate.Func(name, func(ctx context.Context, w gate.Work[In, Out]) (gate.Verdict, error) {
		p, err := open(ctx, configOf(ctx), w.Workspace, w.Tree)
		if err != nil {
			return gate.Verdict{}, err
		}
		var proof Proof
		if proofOf != nil {
			proof = proofOf(w.Input, w.Output).cleaned()
		}
		v, err := judge(p, ctx, proof)
		// With the base's manifests, a setup that fails is not the agent's doing.
		if failure, ok := errors.AsType[*setupError](err); ok && failure.blamed {
			return refuse("The dependencies cannot be installed.", handoff.Blockf("Since %s changed, %s. Mend that change.\n\n%s",
				codes(p.changed(p.isHarness)), ending(failure.command, failure.result.Exit, failure.result.TimedOut), quoted(ends(failure.result.Output, maxOutput)))), nil
		}
		if !p.viaCI() {
			hintAtGrant(v.Findings)
		}
		return v, err
	})
}

// hintAtGrant names the grant to add, after the first failure that looks like
// the sandbox's doing.
func hintAtGrant(findings handoff.Findings) {
	for i, f := range findings {
		if hint := sandbox.Denial(f.Text); f.Severity == handoff.Blocking && hint != "" {
			if !strings.Contains(f.Text, hint) {
				findings[i].Text += "\n\n" + hint
			}
			return
		}
	}
}

// maxFindings bounds what one verdict asks an agent to read.
const maxFindings = 12

func refuse(summary string, faults ...handoff.Finding) gate.Verdict {
	if more := len(faults) - maxFindings; more > 1 {
		faults = append(faults[:maxFindings:maxFindings], handoff.Blockf("There are %d more like these.", more))
	}
	return gate.Decide(summary, faults...)
}

// quoted returns a message as a code block, or "" if it is empty.
func quoted(message string) string {
	if message == "" {
		return ""
	}
	return plain.Fence("", message)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprint(n, " ", noun, "s")
}
