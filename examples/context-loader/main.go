// Context-loader gives a repository's rules to an agent that is not lockflight's.
// It takes only the contextmgr package: no engine, no model client and no git.
package main

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/lockflight/lockflight/contextmgr"
)

// For a checkout, use os.DirFS(".").
var repository = fstest.MapFS{
	"AGENTS.md": {Data: []byte("Keep commits small.")},
	".github/instructions/sql.instructions.md": {Data: []byte("---\napplyTo: '**/*.sql'\n---\nNever drop a column.")},
	".github/instructions/css.instructions.md": {Data: []byte("---\napplyTo: '**/*.css'\n---\nUse rem.")},
	".claude/skills/migrate/SKILL.md":          {Data: []byte("---\ndescription: How to add a migration\n---\nNumber it after the last one.")},
}

// An assistant stands for your program's agent.
type assistant struct {
	library *contextmgr.Library
	given   []string
}

// systemPrompt has the rules that always apply, and the skills by name only.
func (a *assistant) systemPrompt() string {
	selection := a.library.Select(contextmgr.Query{})
	a.remember(selection)
	return selection.Text()
}

// rulesFor returns what to add to the result of a tool that touched a file: the
// rules for that file which the model has not had yet.
func (a *assistant) rulesFor(path string) string {
	selection := a.library.Select(contextmgr.Query{Paths: []string{path}, Given: a.given})
	a.remember(selection)
	return selection.Instructions()
}

func (a *assistant) remember(selection contextmgr.Selection) {
	for _, rule := range selection.Attached {
		a.given = append(a.given, rule.Key())
	}
}

func main() {
	a := &assistant{library: contextmgr.Load(repository)}
	for _, problem := range a.library.Problems {
		log.Print(problem)
	}
	fmt.Printf("> system prompt\n%s\n", a.systemPrompt())
	for _, path := range []string{"db/001.sql", "db/002.sql"} {
		fmt.Printf("> the model opens %s\n%s\n", path, a.rulesFor(path))
	}
	// Offer Read to the model as a tool.
	skill, err := a.library.Read("migrate")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("> the model reads a skill\n%s\n", skill)
}
