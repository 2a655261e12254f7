package drift

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/lockflight/lockflight/drift/internal/mention"
	"github.com/lockflight/lockflight/internal/grep"
	"github.com/lockflight/lockflight/internal/lazy"
)

// phantoms returns those of the claims that show a name as a member of one of this
// repository's types. Neither the code nor its history has the names, which is
// also true of most names from libraries and examples.
func (ix *Index) phantoms(ctx context.Context, missing []claim) (map[*claim]bool, error) {
	var owners []string
	var candidates []*claim
	for i := range missing {
		if c := &missing[i]; ix.mayBePhantom(*c) {
			candidates, owners = append(candidates, c), append(owners, c.Owner)
		}
	}
	if candidates == nil {
		return nil, nil
	}
	declarations, err := ix.declaringLines(ctx, owners)
	sure := map[*claim]bool{}
	for _, c := range candidates {
		sure[c] = ix.closed(declarations[c.Owner], c.Owner)
	}
	return sure, err
}

func (ix *Index) mayBePhantom(c claim) bool {
	line := c.document.line(c.Line)
	// Many types have a name of one word, in the repository and outside it.
	specific := mention.Distinctive(c.Owner) || len(c.Owner) > 2 && c.Owner == strings.ToUpper(c.Owner)
	member := specific && isType(c.Owner) && !c.document.declares(c.Owner)
	return member && c.Claim == mention.Stated && mention.Distinctive(c.Text) && !mention.Partial(line, c.Text) && !mention.Recounts(line, c.Text) &&
		!ix.borrowed(c.document) && !c.document.declares(c.Text)
}

var baseType = lazy.MustCompile(`^(?:<[^>]*>)?(?:(?:\s+extends\s+|\s*:\s*)([\w.]+)|\s+<\s+\w|\([\w.]+[,)\[])`)

// closed reports whether a line declares a type that takes no members from a library's.
// A base in Python or Ruby may have any.
func (ix *Index) closed(declaration, name string) bool {
	_, rest, declared := strings.Cut(declaration, name)
	base := baseType.FindStringSubmatch(rest)
	return declared && (base == nil || base[1] != "" && ix.filesOf(base[1]) != nil)
}

func count[T any](all []T, test func(T) bool) (n int) {
	for _, one := range all {
		if test(one) {
			n++
		}
	}
	return n
}

// placed reports whether a source file of this repository is named in the same sentence.
func (ix *Index) placed(c claim) bool {
	return slices.ContainsFunc(c.document.on(c.Line), func(m mention.Mention) bool {
		return m.Kind == mention.Path && m.Sentence == c.Sentence && m.Claim == mention.Stated && slices.ContainsFunc(ix.filesOf(withoutDots(path.Clean(m.Text))), isOwnSource)
	})
}

// declaringLines returns a line of the repository's own source that declares each name.
func (ix *Index) declaringLines(ctx context.Context, names []string) (map[string]string, error) {
	slices.Sort(names)
	words, lines := grep.NewWords(slices.Compact(names)), map[string]string{}
	var mu sync.Mutex
	return lines, ix.repo.Each(ctx, isOwnSource, func(_ string, text []byte) {
		mu.Lock()
		defer mu.Unlock()
		words.Find(text, func(name string, at int) {
			if lines[name] == "" && at > 0 && text[at-1] == ' ' {
				if line := grep.Near(text, at); mention.Declares(line, name) {
					lines[name] = line
				}
			}
		})
	})
}
