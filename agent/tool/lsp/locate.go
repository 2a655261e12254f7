package lsp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lockflight/lockflight/agent/tool"
	"github.com/lockflight/lockflight/internal/lazy"
)

// maxProbes is how many places in a file are asked what a name means there.
const maxProbes = 40

// A declaration is a symbol with the names of those around it.
type declaration struct {
	symbol
	// path ends with its own name, as in [Cart Total].
	path []string
	// local says that it lies inside a function.
	local bool
	depth int
}

var (
	// decoration is the parameters and type parameters that servers add to a name.
	decoration = lazy.MustCompile(`\b(\(.*\)( ?:.*)?$|\[[^\]]*\]|<.*>)`)
	separator  = lazy.MustCompile(`::|[.#]`)
)

// pathOf splits a name such as "(*Cart[T]).Total", "Cart::total" or "Total(int)".
func pathOf(name string) (path []string) {
	for _, part := range separator.Split(decoration.ReplaceAllString(name, ""), -1) {
		if part = strings.Trim(strings.TrimPrefix(part, "impl "), `()*&" `); part != "" {
			path = append(path, part)
		}
	}
	return path
}

// declarations lists a file's symbols in the order of the text.
func (s *session) declarations(ctx context.Context, file string) (all []declaration, _ error) {
	var walk func(symbols []symbol, outer declaration)
	walk = func(symbols []symbol, outer declaration) {
		for i, sym := range symbols {
			if sym.Location != nil {
				symbols[i].Range, symbols[i].SelectionRange = sym.Location.Range, sym.Location.Range
			}
		}
		slices.SortStableFunc(symbols, func(a, b symbol) int { return a.Range.Start.compare(b.Range.Start) })
		for _, sym := range symbols {
			d := declaration{symbol: sym, path: slices.Concat(outer.path, pathOf(sym.ContainerName), pathOf(sym.Name)), depth: outer.depth + 1}
			d.local = outer.local || slices.Contains([]string{"function", "method", "constructor"}, outer.kind())
			if len(d.path) > 0 {
				all = append(all, d)
			}
			walk(sym.Children, d)
		}
	}
	var symbols []symbol
	err := s.ask(ctx, "textDocument/documentSymbol", s.about(file), &symbols)
	walk(symbols, declaration{depth: -1})
	return all, err
}

func inWord(r rune) bool { return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// occurrences returns the offsets of a whole word in text, up to [maxProbes].
func occurrences(text, word string) (offsets []int) {
	for at := 0; len(offsets) < maxProbes; at += len(word) {
		i := strings.Index(text[at:], word)
		if i < 0 {
			break
		}
		at += i
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at+len(word):])
		if !inWord(before) && !inWord(after) {
			offsets = append(offsets, at)
		}
	}
	return offsets
}

// placesOn returns where a word is on one line, which counts from 0.
func placesOn(text string, line int, word string) (places []position) {
	if lines := strings.Split(text, "\n"); line >= 0 && line < len(lines) {
		for _, at := range occurrences(lines[line], word) {
			places = append(places, position{line, positionOf(lines[line], at).Character})
		}
	}
	return places
}

// locate finds a name in a file: on the given line if that is not 0, else where it
// is declared, else where it is used. A name with several meanings is an error.
func (s *session) locate(ctx context.Context, source tool.Source, path []string, line int) (position, error) {
	word, full := path[len(path)-1], strings.Join(path, ".")
	if line > 0 {
		places := placesOn(source.Text, line-1, word)
		if len(places) == 0 {
			return position{}, fmt.Errorf("line %d of %s does not have %s; leave out line, or read the file again", line, source.Name, word)
		}
		meanings, err := s.meanings(ctx, source.Name, places)
		return append(meanings, places[0])[0], err
	}
	places, err := s.declared(ctx, source, path)
	if err != nil {
		return position{}, err
	}
	if len(places) == 0 {
		for _, text := range []string{full, strings.Join(path, "::"), word} {
			if len(places) == 0 {
				for _, at := range occurrences(source.Text, text) {
					places = append(places, positionOf(source.Text, at+len(text)-len(word)))
				}
			}
		}
		if places, err = s.meanings(ctx, source.Name, places); err != nil {
			return position{}, err
		}
	}
	var lines []int
	for _, p := range places {
		lines = append(lines, p.Line+1)
	}
	switch lines = slices.Compact(lines); len(lines) {
	case 0:
		return position{}, fmt.Errorf("%s is not in the code of %s, or its package is not installed; give a file that declares or uses it", full, source.Name)
	case 1:
		return places[0], nil
	}
	return position{}, fmt.Errorf("%s means different things on lines %v of %s; give one as line", full, lines, source.Name)
}

// declared returns where the file declares a name. One that is given in full
// wins over members that are called the same.
func (s *session) declared(ctx context.Context, source tool.Source, path []string) ([]position, error) {
	all, err := s.declarations(ctx, source.Name)
	var exact, inner []position
	for _, d := range all {
		if len(d.path) < len(path) || !slices.Equal(d.path[len(d.path)-len(path):], path) || d.local && len(path) == 1 {
			continue
		}
		// The older kind of symbol gives only its whole range.
		places := slices.DeleteFunc(placesOn(source.Text, d.SelectionRange.Start.Line, path[len(path)-1]), func(p position) bool {
			return p.compare(d.SelectionRange.Start) < 0
		})
		if places = places[:min(1, len(places))]; len(d.path) == len(path) {
			exact = append(exact, places...)
		} else {
			inner = append(inner, places...)
		}
	}
	if len(exact) > 0 {
		return exact, err
	}
	return inner, err
}

// meanings returns the first of the places for each thing that they stand for.
// Those in comments and strings stand for nothing.
func (s *session) meanings(ctx context.Context, file string, places []position) (first []position, _ error) {
	seen := map[location]bool{}
	for _, p := range places {
		var found list[location]
		// Some servers call it an error to be asked about a comment.
		if err := s.ask(ctx, "textDocument/definition", s.at(file, p), &found); err != nil && s.gone() {
			return nil, err
		}
		if len(found) > 0 && !seen[found[0]] {
			seen[found[0]], first = true, append(first, p)
		}
	}
	return first, nil
}
