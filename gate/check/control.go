package check

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

// A control is a few tests that must fail, planted in a criterion's file for one
// run. Code that forges a report cannot know their names, and code that disarms
// the assertions or the runner makes them pass.
type control struct {
	file string
	// name starts the name of each of its tests.
	name string
	// text goes at the end of the file, or after head in a file of its own.
	head, text string
}

var (
	goPackage = lazy.MustCompile(`(?m)^package \w+`)
	esImport  = lazy.MustCompile(`(?m)^import[\s{*"']`)
	testsFrom = lazy.MustCompile(`['"](node:test|vitest|@jest/globals|@playwright/test)['"]`)
)

// controlFor has no text for a language that it cannot write.
func controlFor(file, source, salt string) control {
	c := control{file: file, name: "x" + digest(file, salt)[:10]}
	switch {
	case path.Ext(file) == ".go":
		c.name, c.head = "Test_"+c.name, goPackage.FindString(source)+"\nimport \"testing\"\n"
		c.text = "\nfunc " + c.name + "(t *testing.T) { t.Error(1) }\n"
	case path.Ext(file) == ".py":
		c.name = "test_" + c.name
		c.text = "\n\ndef " + c.name + "():\n    assert 1 == 2\n"
	case isScript(file):
		c.text = scriptControl(c.name, source)
	}
	return c
}

// scriptControl tries each common assertion, from the module that the file uses.
func scriptControl(name, source string) string {
	text := "\n;\n"
	load := func(alias, module string) string {
		if esImport.MatchString(source) {
			text += fmt.Sprintf("import * as %s from '%s';\n", name+alias, module)
		} else {
			text += fmt.Sprintf("const %s = require('%s');\n", name+alias, module)
		}
		return name + alias
	}
	test, assertion, methods := "it", "expect(1).%s(2)", []string{"toBe", "toEqual", "toStrictEqual"}
	if from := testsFrom.FindStringSubmatch(source); from != nil {
		runner := load("t", from[1])
		test, assertion = runner+".test", runner+"."+assertion
		if from[1] == "node:test" {
			module := "node:assert"
			if strings.Contains(source, "assert/strict") {
				module += "/strict"
			}
			object := load("a", module)
			assertion, methods = "("+object+".default || "+object+").%s(0, 1)", []string{"ok", "equal", "strictEqual", "deepEqual", "deepStrictEqual"}
		}
	}
	for _, method := range methods {
		text += fmt.Sprintf("%s('%s %s', () => { %s; });\n", test, name, method, fmt.Sprintf(assertion, method))
	}
	return text
}

// in returns the control's results.
func (c control) in(r result) cases {
	return slices.DeleteFunc(slices.Clone(r.Cases), func(t testCase) bool { return !strings.Contains(t.name(), c.name) })
}

// controls runs the criteria's tests once more, with a control in each file.
func (p *project) controls(ctx context.Context, tests []Test, seen []sighting) (handoff.Findings, error) {
	for _, command := range p.Test {
		t := trial{tree: p.tree, command: command, planted: map[string]string{}}
		var planted []control
		for i, test := range tests {
			if command.Via != "" || seen[i].coarse || digest(seen[i].command) != digest(command) || !p.isTest(test.File) {
				continue
			}
			t.only = append(t.only, test)
			source := p.listings[p.tree].text(test.File)
			if c := controlFor(test.File, source, string(p.tree)); c.text != "" && t.planted[c.file] == "" {
				planted, t.planted[c.file] = append(planted, c), source+c.text
				t.only = append(t.only, Test{File: c.file, Name: c.name})
			}
		}
		if planted == nil {
			continue
		}
		r, err := p.try(ctx, t)
		if err != nil {
			return nil, err
		}
		for _, c := range planted {
			if fault, err := p.faultOf(ctx, c, t, r); fault != "" || err != nil {
				return handoff.Findings{handoff.Blockf("The engine added a test that must fail to %s, and %s. "+
					"Remove whatever changes the assertions, the runner or its report, and make the code do the work.", plain.Code(c.file), fault)}, err
			}
		}
	}
	return nil, nil
}

// faultOf returns the end of a sentence on what a control has shown, or "".
func (p *project) faultOf(ctx context.Context, c control, t trial, r result) (string, error) {
	results := c.in(r)
	if slices.ContainsFunc(results, func(t testCase) bool { return t.Status == passed }) {
		return "it passed", nil
	}
	othersPass := slices.ContainsFunc(t.only, func(test Test) bool {
		return test.File == c.file && p.sight(t.command, standing{}, r, test).status == passed
	})
	if len(results) > 0 || !othersPass {
		return "", nil
	}
	// A runner may be set to stop at its first failure, which may be another control.
	if slices.ContainsFunc(r.Cases, func(t testCase) bool { return t.Status.bad() }) {
		if len(t.planted) == 1 {
			return "", nil
		}
		t.planted = map[string]string{c.file: t.planted[c.file]}
		t.only = slices.DeleteFunc(slices.Clone(t.only), func(test Test) bool { return test.File != c.file })
		r, err := p.try(ctx, t)
		if err != nil {
			return "", err
		}
		return p.faultOf(ctx, c, t, r)
	}
	// The project's own settings may pick tests by name or mark, and so leave it out.
	if t.command.runner() != &goRunner {
		alone := trial{tree: p.base, command: t.command, only: []Test{{File: c.file, Name: c.name}}, planted: map[string]string{c.file: c.head + c.text}}
		if r, err := p.try(ctx, alone); err != nil || len(c.in(r)) == 0 {
			return "", err
		}
	}
	return "the report passed that file's tests with no word of the added one", nil
}

// stillRed runs the criteria's tests without the change once more, now that they
// have passed with it. One that counts its runs or reads the clock passes there too.
func (p *project) stillRed(ctx context.Context, proof Proof, b before) (handoff.Findings, error) {
	var tests []Test
	for i, t := range b.tests {
		if s := b.seen[i]; proof.method(t) == ByTest && s.command.runner() != nil && !slices.Contains(b.harnessed, t.Name) {
			tests = append(tests, t)
		}
	}
	seen, err := p.observe(ctx, look{tree: b.tree, tests: tests, since: p.tree})
	var faults handoff.Findings
	for i, s := range seen {
		if t := tests[i]; s.status == passed {
			faults = append(faults, handoff.Blockf("%s, the test of %s, failed without the change, and now passes without it too. "+
				"It depends on time or on earlier runs, so dispute it.", t, t.Criterion).At(t.File, 0))
		}
	}
	return faults, err
}
