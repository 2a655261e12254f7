package story

import (
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// A Scope says which side of a product a story changes, and so which agents work on it.
type Scope string

// The three scopes.
const (
	Backend   Scope = "backend"
	Frontend  Scope = "frontend"
	FullStack Scope = "full-stack"
)

var (
	coders  = map[Scope][]string{Backend: {"code-backend"}, Frontend: {"code-frontend"}, FullStack: {"code-backend", "code-frontend"}}
	testers = map[Scope][]string{Backend: {"test-api"}, Frontend: {"test-e2e"}, FullStack: {"test-api", "test-e2e"}}

	bracketed = lazy.MustCompile(`\[[^\[\]]+\]`)
	spelling  = strings.NewReplacer("[", "", "]", "", "-", "", "_", "", " ", "")
)

// TaggedScope returns the scope that an item's tags give, or its title in square
// brackets, or "" if neither does. Both sides together are [FullStack].
func TaggedScope(item tracker.Item) Scope {
	has := map[string]bool{}
	for _, tag := range append(bracketed.FindAllString(item.Title, -1), item.Tags...) {
		has[spelling.Replace(strings.ToLower(tag))] = true
	}
	switch {
	case has["fullstack"], has["backend"] && has["frontend"]:
		return FullStack
	case has["backend"]:
		return Backend
	case has["frontend"]:
		return Frontend
	}
	return ""
}
