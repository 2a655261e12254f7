package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/agent/tool"
	"github.com/lockflight/lockflight/handoff/plain"
)

const (
	// maxLine is how much of a line is shown.
	maxLine = 200
	// maxMentions is how many files are opened to find references in them.
	maxMentions = 200
)

// toolNames are the names of [Navigator.Tools].
var toolNames = []string{"symbols", "definition", "references", "hover"}

type fileArgs struct {
	Path string `json:"path"`
}

type symbolArgs struct {
	Path   string `json:"path"`
	Symbol string `json:"symbol"`
	Line   int    `json:"line,omitempty"`
}

// A target is a name at one place in a file.
type target struct {
	file, word string
	position
}

// Tools returns symbols, definition, references and hover.
func (n *Navigator) Tools() []tool.Tool {
	// Every request carries these descriptions, so each word is paid for often.
	return []tool.Tool{
		tool.New("symbols", "Outline a file.", func(ctx context.Context, _ tool.Env, args fileArgs) (string, error) {
			return n.inFile(ctx, args.Path, (*session).outline)
		}),
		n.bySymbol("definition", "Where a name used in a file is declared.", (*session).definition),
		n.bySymbol("references", "Every use of a name, such as Type.method.", (*session).references),
		n.bySymbol("hover", "A name's type and docs.", (*session).hover),
	}
}

func (n *Navigator) inFile(ctx context.Context, file string, fn func(*session, context.Context, tool.Source) (string, error)) (string, error) {
	source, err := read(n.ws, file)
	if err != nil {
		return "", err
	}
	k := n.keeperOf(source.Name)
	if k == nil {
		return "", fmt.Errorf("no language server covers %s; use grep and read_file", source.Name)
	}
	text, err := k.use(ctx, func(ctx context.Context, s *session) (string, error) {
		if err := s.show(ctx, source); err != nil {
			return "", err
		}
		return fn(s, ctx, source)
	})
	return plain.Mask(text), err
}

func (n *Navigator) bySymbol(name, description string, fn func(*session, context.Context, target) (string, error)) tool.Tool {
	return tool.New(name, description, func(ctx context.Context, _ tool.Env, args symbolArgs) (string, error) {
		path := pathOf(args.Symbol)
		if len(path) == 0 {
			return "", errors.New("symbol is empty; give a name, such as total or Cart.total")
		}
		return n.inFile(ctx, args.Path, func(s *session, ctx context.Context, source tool.Source) (string, error) {
			p, err := s.locate(ctx, source, path, args.Line)
			if err != nil {
				return "", err
			}
			return fn(s, ctx, target{source.Name, path[len(path)-1], p})
		})
	})
}

func (s *session) outline(ctx context.Context, source tool.Source) (string, error) {
	all, err := s.declarations(ctx, source.Name)
	var lines []string
	for _, d := range all {
		if !d.local {
			lines = append(lines, fmt.Sprintf("%s%d-%d %s %s", strings.Repeat(" ", d.depth), d.Range.Start.Line+1, d.Range.End.Line+1, d.kind(), brief(d.Name+" "+d.Detail)))
		}
	}
	return page(lines, "it declares nothing"), err
}

func (s *session) definition(ctx context.Context, t target) (string, error) {
	var found list[location]
	err := s.ask(ctx, "textDocument/definition", s.at(t.file, t.position), &found)
	return page(s.quote(found), "no declaration was found"), err
}

func (s *session) references(ctx context.Context, t target) (_ string, err error) {
	more := false
	// gopls loads a whole module before it answers. Others search only the
	// projects of open files, or the files that they have found so far.
	if s.server.Name() != "gopls" {
		if _, more, err = s.showMentions(ctx, t.file, []string{t.word}, maxMentions); err != nil {
			return "", err
		}
	}
	found, err := s.uses(ctx, t.file, t.position)
	if err == nil && s.tsserver {
		found, err = s.pastRequires(ctx, found)
	}
	text := page(s.quote(found), "no use was found")
	if more {
		text += fmt.Sprintf("\n[over %d files have this word, so uses in distant projects may be missing]", maxMentions)
	}
	return text, err
}

func (s *session) uses(ctx context.Context, file string, p position) (found []location, _ error) {
	params := s.at(file, p)
	params["context"] = object{"includeDeclaration": true}
	err := s.ask(ctx, "textDocument/references", params, &found)
	return found, err
}

// pastRequires adds the uses of a name that a file takes from require, which
// tsserver counts as a new variable. Such a file has only that one match.
func (s *session) pastRequires(ctx context.Context, found []location) ([]location, error) {
	matches := map[string]int{}
	for _, l := range found {
		matches[l.URI]++
	}
	for _, l := range found {
		if name, _ := nameOf(s.root(), l.URI); matches[l.URI] == 1 && strings.Contains(s.open[name].text, "require(") {
			more, err := s.uses(ctx, name, l.Range.Start)
			if err != nil {
				return nil, err
			}
			found = append(found, slices.DeleteFunc(more, func(m location) bool { return m.URI != l.URI })...)
		}
	}
	return found, nil
}

func (s *session) hover(ctx context.Context, t target) (string, error) {
	var result struct{ Contents list[markup] }
	err := s.ask(ctx, "textDocument/hover", s.at(t.file, t.position), &result)
	var lines []string
	for _, part := range result.Contents {
		lines = append(lines, strings.FieldsFunc(plain.Mask(string(part)), func(r rune) bool { return r == '\n' })...)
	}
	return page(lines, "nothing is known of it"), err
}

// quote returns places as grep shows them. A file outside the repository is only
// named, since the server may have been led to name any.
func (s *session) quote(places []location) (lines []string) {
	slices.SortFunc(places, func(a, b location) int {
		return cmp.Or(cmp.Compare(a.URI, b.URI), a.Range.Start.compare(b.Range.Start))
	})
	var uri string
	var text []string
	for _, p := range places {
		name, inside := nameOf(s.root(), p.URI)
		line := p.Range.Start.Line
		if !inside {
			lines = append(lines, fmt.Sprintf("[outside the repository, in %s; hover describes it]", brief(path.Base(path.Dir(name))+"/"+path.Base(name))))
			continue
		}
		if p.URI != uri {
			source, _ := read(s.ws, name) // what cannot be read has no lines
			uri, text = p.URI, source.Lines()
		}
		if line >= 0 && line < len(text) {
			lines = append(lines, fmt.Sprintf("%s:%d:%s", name, line+1, brief(text[line])))
		}
	}
	return slices.Compact(lines)
}

func brief(text string) string { return plain.Clip(plain.Line(plain.Mask(text)), maxLine) }

// page joins as many lines as a tool may return.
func page(lines []string, none string) string {
	size := 0
	for i, line := range lines {
		if size += len(line) + 1; size > tool.MaxOutput {
			lines = append(lines[:i], fmt.Sprintf("[cut: %d more lines]", len(lines)-i))
			break
		}
	}
	return cmp.Or(strings.Join(lines, "\n"), "["+none+"]")
}
