package contextmgr_test

import (
	"fmt"
	"testing/fstest"

	"github.com/lockflight/lockflight/contextmgr"
)

func Example() {
	library := contextmgr.Load(fstest.MapFS{
		".github/instructions/go.instructions.md":  {Data: []byte("---\napplyTo: '**/*.go'\n---\nWrap errors.")},
		".github/instructions/css.instructions.md": {Data: []byte("---\napplyTo: '**/*.css'\n---\nUse rem.")},
		".claude/skills/release/SKILL.md":          {Data: []byte("---\ndescription: How to release\n---\nTag, then push.")},
	})
	fmt.Println(library.Select(contextmgr.Query{Paths: []string{"cmd/main.go"}}).Text())
	// Output:
	// ## .github/instructions/go.instructions.md (for **/*.go)
	//
	// Wrap errors.
	//
	// ## Skills to read if they bear on your job
	//
	// - release: How to release
}

// When the agent turns to another file, it is given only what is new.
func ExampleLibrary_Select() {
	library := contextmgr.Load(fstest.MapFS{
		"AGENTS.md":     {Data: []byte("Keep changes small.")},
		"web/AGENTS.md": {Data: []byte("Use hooks.")},
	})
	var given []string
	for _, path := range []string{"api/cart.go", "web/cart.tsx"} {
		for _, rule := range library.Select(contextmgr.Query{Paths: []string{path}, Given: given}).Attached {
			fmt.Println(path, "brings", rule.Path)
			given = append(given, rule.Key())
		}
	}
	// Output:
	// api/cart.go brings AGENTS.md
	// web/cart.tsx brings web/AGENTS.md
}

func ExampleLibrary_Search() {
	library := contextmgr.Load(fstest.MapFS{
		".claude/skills/release/SKILL.md": {Data: []byte("---\ndescription: How to release\n---\nTag, then push.")},
		".claude/skills/migrate/SKILL.md": {Data: []byte("---\ndescription: How to change a table\n---\nAdd, then backfill.")},
	})
	for _, file := range library.Search("table", 5) {
		fmt.Println(library.Read(file.Name))
	}
	// Output: Add, then backfill. <nil>
}
