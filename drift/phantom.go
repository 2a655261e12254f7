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

// A vocabulary is what the repository's own source says of some names.
type vocabulary struct {
	// declarations has a line that declares each name.
	declarations map[string]string
	// phrases holds the runs of words that its names have, in lower case and with nothing between.
	phrases map[string]bool
	// endings counts the source files whose names end in each word.
	endings map[string]int
}

// phantoms returns those of the claims whose names are meant as this repository's
// own. Neither the code nor its history has them, which is also true of most
// names from libraries and examples. all has every claim of a name.
func (ix *Index) phantoms(ctx context.Context, missing, all []claim) (map[*claim]bool, error) {
	type block struct {
		document *Document
		number   int
	}
	neighbours := map[block]map[string]bool{}
	var names, phrases []string
	var candidates []*claim
	for i := range missing {
		if c := &missing[i]; ix.mayBePhantom(*c) {
			candidates, neighbours[block{c.document, c.Block}] = append(candidates, c), map[string]bool{}
			names, phrases = append(names, c.Owner), append(append(phrases, pairs(c.Text)...), strings.Join(mention.Words(c.Text), "_"))
		}
	}
	if candidates == nil {
		return nil, nil
	}
	for _, c := range all {
		if known := neighbours[block{c.document, c.Block}]; known != nil && ix.words[c.Text] == used && mention.Distinctive(c.Text) {
			known[c.Text], names = true, append(names, c.Text)
		}
	}
	v, err := ix.vocabulary(ctx, names, phrases)
	ours := map[block]int{}
	for b, known := range neighbours {
		for name := range known {
			if v.declarations[name] != "" || ix.filesOf(name) != nil {
				ours[b]++
			}
		}
	}
	sure := map[*claim]bool{}
	for _, c := range candidates {
		const enough = 3
		if b := (block{c.document, c.Block}); c.Owner != "" {
			sure[c] = ix.closed(v.declarations[c.Owner], c.Owner)
		} else {
			sure[c] = ix.signs(*c, v, ours[b], len(neighbours[b])) >= enough
		}
	}
	return sure, err
}

func (ix *Index) mayBePhantom(c claim) bool {
	line := c.document.line(c.Line)
	marked := c.Place == mention.Code || strings.Contains(line, "**"+c.Text+"**")
	// Many types have a name of one word, in the repository and outside it.
	specific := mention.Distinctive(c.Owner) || len(c.Owner) > 2 && c.Owner == strings.ToUpper(c.Owner)
	member := specific && isType(c.Owner) && !c.document.declares(c.Owner)
	alone := c.Owner == "" && marked && c.document.instructs() && !strings.Contains(c.Text, "_")
	return (member || alone) && c.Claim == mention.Stated && mention.Distinctive(c.Text) && !mention.Partial(line, c.Text) && !mention.Recounts(line, c.Text) &&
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

// signs counts what marks a name as the repository's own. One sign or two are often a library's too.
// The code has neighbours of the names around it, and declares ours of those.
func (ix *Index) signs(c claim, v *vocabulary, ours, neighbours int) int {
	words := mention.Words(c.Text)
	if v.phrases[strings.Join(words, "")] {
		return 0 // it is a real name, loosely spelt
	}
	familiar := count(pairs(c.Text), func(pair string) bool { return v.phrases[strings.ReplaceAll(pair, "_", "")] })
	return count([]bool{
		len(words) > 2,
		2*familiar >= len(words)-1,
		isType(c.Text) && v.endings[words[len(words)-1]] > 1,
		ours > 0 && 2*ours >= neighbours,
		ours > 2 && ours == neighbours,
		strings.Contains(c.document.line(c.Line), c.Text+"()"),
		ix.placed(c),
	}, func(sign bool) bool { return sign })
}

func count[T any](all []T, test func(T) bool) (n int) {
	for _, one := range all {
		if test(one) {
			n++
		}
	}
	return n
}

// pairs returns each two words in a row of a name, joined by an underscore.
func pairs(name string) (pairs []string) {
	words := mention.Words(name)
	for i := 1; i < len(words); i++ {
		pairs = append(pairs, words[i-1]+"_"+words[i])
	}
	return pairs
}

// placed reports whether a source file of this repository is named in the same sentence.
func (ix *Index) placed(c claim) bool {
	return slices.ContainsFunc(c.document.on(c.Line), func(m mention.Mention) bool {
		return m.Kind == mention.Path && m.Sentence == c.Sentence && m.Claim == mention.Stated && slices.ContainsFunc(ix.filesOf(withoutDots(path.Clean(m.Text))), isOwnSource)
	})
}

// vocabulary looks for the names' declarations, and for the phrases with and without their underscores.
func (ix *Index) vocabulary(ctx context.Context, names, phrases []string) (*vocabulary, error) {
	v := &vocabulary{declarations: map[string]string{}, phrases: map[string]bool{}, endings: map[string]int{}}
	for _, file := range ix.repo.Paths {
		if words := mention.Words(strings.TrimSuffix(path.Base(file), path.Ext(file))); len(words) > 1 && isOwnSource(file) {
			v.endings[words[len(words)-1]]++
		}
	}
	slices.Sort(names)
	slices.Sort(phrases)
	names, phrases = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" }), slices.Compact(phrases)
	words, finder := grep.NewWords(names), new(grep.Finder)
	for i, phrase := range phrases {
		phrases[i] = strings.ReplaceAll(phrase, "_", "")
		finder.Add(phrase, i)
		finder.Add(phrases[i], i)
	}
	var mu sync.Mutex
	return v, ix.repo.Each(ctx, isOwnSource, func(_ string, text []byte) {
		mu.Lock()
		defer mu.Unlock()
		finder.Find(text, func(id, _, _ int) { v.phrases[phrases[id]] = true })
		words.Find(text, func(name string, at int) {
			if v.declarations[name] == "" && at > 0 && text[at-1] == ' ' {
				if line := grep.Near(text, at); mention.Declares(line, name) {
					v.declarations[name] = line
				}
			}
		})
	})
}
