package drift

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/drift/internal/mention"
	"github.com/lockflight/lockflight/drift/internal/repo"
	"github.com/lockflight/lockflight/internal/grep"
	"github.com/lockflight/lockflight/internal/lazy"
)

// symbolScanner checks the types and functions that context files name, in text and in examples.
var symbolScanner = &Scanner{
	Name: "symbols",
	Doc:  "A context file names a type or function that this repository does not declare.",
	Run:  scanSymbols,
}

var identifiers = lazy.MustCompile(`\w+`)

func scanSymbols(ctx context.Context, p *Pass) error {
	var claims []claim
	var names []string
	for _, c := range p.claims(mention.Symbol) {
		for _, part := range identifiers.FindAllString(c.Text, -1) {
			if c.Text = part; len(part) > 3 && part != strings.ToUpper(part) && !mention.Invented(part) && (mention.Distinctive(part) || isType(part)) {
				claims, names = append(claims, c), append(names, part)
			}
			c.Owner = part
		}
	}
	if err := p.lookFor(ctx, names); err != nil {
		return err
	}
	slices.Sort(names)
	if names = slices.DeleteFunc(slices.Compact(names), func(name string) bool { return p.words[name] == used || p.filesOf(name) != nil }); len(names) == 0 {
		return nil
	}
	traces := p.declarations(ctx, names)
	// Many fields that left one file together are those of one value, which is often a library's.
	const fewFields = 3
	type place struct{ file, commit string }
	fields := map[place]int{}
	for _, name := range names {
		if _, declared := traces[name]; !declared {
			fields[place{traces[set+name].From, traces[set+name].Commit}]++
		}
	}
	for _, c := range claims {
		t, declared := traces[c.Text]
		if field := traces[set+c.Text]; !declared && fields[place{field.From, field.Commit}] <= fewFields {
			t = field
		}
		switch _, unused := slices.BinarySearch(names, c.Text); {
		case !unused:
		case t.From != "" && speaks(t.From, c.Via) && p.meant(c, t, declared):
			f := c.finding(gone(c.Text, t.Removal) + " It was declared in " + t.From + ".")
			if f.Commit = t.Commit; t.Certain {
				f.Replacement = t.To
			}
			p.Report(f)
		case p.words[c.Text] == nowhere && p.Strict && c.Place != mention.Prose && !c.document.declares(c.Text):
			if isType(c.Text) || c.Owner != "" && isType(c.Owner) || c.Place == mention.Code && p.placed(c) {
				p.reportIf(false, c.finding(fmt.Sprintf("%s is nowhere in the code.", c.Text)))
			}
		}
	}
	return nil
}

// meant reports whether it is no accident that the code had a name until it was
// removed. The less the name or its place says, the more the timing must.
func (ix *Index) meant(c claim, t repo.Trace, declared bool) bool {
	distinct, borrowed, inSpan := mention.Distinctive(c.Text), ix.borrowed(c.document), c.Place == mention.Code
	ofVariable := c.Place == mention.Example && c.Owner != "" && !isType(c.Owner)
	specific := distinct && declared && isType(c.Text) && c.Place != mention.Example
	switch when := ix.timing(c, t.Removal); {
	case when == knowingly, c.Owner != "" && mention.Invented(c.Owner):
		return false
	case ofVariable && (!isType(c.Text) || c.Owner == "this"): // an example's variable has any method
		return false
	case c.Claim == mention.Hedged && !c.document.instructs(), migrationGuide.MatchString(c.document.skill):
		return false
	case borrowed && (when != stranded || !specific):
		return false
	case ix.words[c.Text] == recalled && (!declared || !distinct || !isType(c.Text) && when <= afterwards):
		return false
	case !declared: // a field, a key or a parameter, which may be a library's
		return when > afterwards && distinct && inSpan && c.Claim == mention.Stated
	case c.document.declares(c.Text): // its example is its own, or a copy of the code
		return when > afterwards && distinct
	case c.Place == mention.Prose:
		return when == stranded
	case when == afterwards:
		line := c.document.line(c.Line) // many libraries have a method of any name
		called := strings.Contains(line, c.Text+"(") && !strings.Contains(line, "new "+c.Text)
		return distinct && c.Claim == mention.Stated && (inSpan || isType(c.Text) && !called)
	}
	return !mockName.MatchString(c.Text)
}

// placed reports whether a source file of this repository is named in the same sentence.
func (ix *Index) placed(c claim) bool {
	return slices.ContainsFunc(c.document.on(c.Line), func(m mention.Mention) bool {
		return m.Kind == mention.Path && m.Sentence == c.Sentence && m.Claim == mention.Stated && slices.ContainsFunc(ix.filesOf(withoutDots(path.Clean(m.Text))), isOwnSource)
	})
}

// speaks reports whether a file may be in an example's language.
func speaks(file, language string) bool {
	switch ext := path.Ext(file); language {
	case mention.Go:
		return ext == ".go"
	case mention.JavaScript:
		return isScript(file)
	case mention.Python:
		return ext == ".py"
	case mention.CSharp:
		return ext == ".cs" || ext == ".razor"
	case mention.Java:
		return ext == ".java" || ext == ".kt" || ext == ".scala"
	}
	return true
}

func isType(name string) bool { return name[0] >= 'A' && name[0] <= 'Z' }

// filesOf returns the files and folders that a module's name may stand for.
func (ix *Index) filesOf(name string) (files []string) {
	for _, file := range spellings(name) {
		files = append(files, ix.repo.EndingIn(file)...)
	}
	return files
}

// set goes before a name to stand for a line that sets it, which is less than declaring it.
const set = "="

// declarations returns where history last shows each name declared, and what it became.
func (p *Pass) declarations(ctx context.Context, names []string) map[string]repo.Trace {
	words := grep.NewWords(names)
	traces := p.history().Last(ctx, isOwnSource, func(_ string, text []byte) (declared []string) {
		if generated.Match(text[:min(len(text), 300)]) {
			return nil
		}
		words.Find(text, func(name string, at int) {
			if slices.Contains(declared, name) {
				return
			}
			if line := grep.Near(text, at); mention.Declares(line, name) {
				declared = append(declared, name)
			} else if mention.Sets(line, name) && !slices.Contains(declared, set+name) {
				declared = append(declared, set+name)
			}
		})
		return declared
	})
	var successors []string
	for name, t := range traces {
		if moved, ok := p.history().Removal(ctx, t.From); ok && t.After == "" && moved.To != "" {
			t.After = p.Text(moved.To)
		}
		t.To, t.Certain = successor(name, t.Before, t.After)
		t.Before, t.After = "", ""
		traces[name], successors = t, append(successors, t.To)
	}
	current, _ := p.InCode(ctx, successors) // without it, no new name is offered
	for name, t := range traces {
		if !current[t.To] {
			t.To, t.Certain = "", false
			traces[name] = t
		}
	}
	return traces
}

// version matches "v2" and "vue3", and not "s3" or "i18n".
const version = `\b(?:v|[a-z]{3,})?\d+\b`

var (
	generated = lazy.MustCompile(`(?i)(?:code|file|was|is|auto|automatically)[ -]?generated|@generated|generated (?:by|code|file)|DO NOT EDIT`)
	// A guide to an upgrade names what the old version had.
	migrationGuide = lazy.MustCompile(`(?i)(?:migrat|upgrad)[^/]*` + version + `[^/]*$|` + version + `[^/]*(?:migrat|upgrad)[^/]*$`)
	mockName       = lazy.MustCompile(`^(?:mock|fake|stub|sample)[A-Z_]`)
)

var foreignCode = lazy.MustCompile(`(?i)(?:^|/)(?:vendor|node_modules|third[-_]?party|dist|testdata|fixtures?|examples?|samples?)/|\.(?:min\.js|d\.ts)$`)

func isOwnSource(name string) bool { return isSource(name) && !foreignCode.MatchString(name) }

// successor returns the new name whose declaration reads as an old one's did.
// That is certain if the lines after it are the same too.
func successor(name, before, after string) (to string, certain bool) {
	const compared = 4
	old, lines := strings.Split(before, "\n"), strings.Split(after, "\n")
	at := slices.IndexFunc(old, func(line string) bool { return strings.Contains(line, name) && mention.Declares(line, name) })
	if at < 0 {
		return "", false
	}
	head, tail, _ := strings.Cut(old[at], name)
	for i, line := range lines {
		rest, starts := strings.CutPrefix(line, head)
		candidate, ends := strings.CutSuffix(rest, tail)
		if !starts || !ends || identifiers.FindString(candidate) != candidate || slices.Contains(old, line) {
			continue
		}
		if to != "" {
			return "", false
		}
		was := strings.Join(old[at:min(len(old), at+compared)], "\n")
		to, certain = candidate, strings.ReplaceAll(was, name, candidate) == strings.Join(lines[i:min(len(lines), i+compared)], "\n")
	}
	return to, certain
}
