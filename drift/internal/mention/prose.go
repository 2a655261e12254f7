package mention

import (
	"net/url"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

var (
	codeSpan = lazy.MustCompile("``(?:[^`]|`[^`])+``|`[^`]+`")
	link     = lazy.MustCompile(`\[([^\[\]]*[^\[\]\\]|)\]\(<?([^()\s<>]+)>?(?:\s+"[^"]*")?\)`)
	bold     = lazy.MustCompile(`\*\*([@\w][\w./@:-]*\w)(?: v?[\d.x]+\+?)?\*\*(:?)`)
	word     = lazy.MustCompile(`[^\s()\[\],;"'|]+`)
	fullStop = lazy.MustCompile(`\.\s`)
	external = lazy.MustCompile(`^(?:[a-zA-Z][\w+.-]*:|//|#)`)

	// A list of libraries names packages only. One of a stack names much else.
	libraryList = cue(`\b(?:libraries|(?:nuget|npm|pypi|maven) packages)\W{0,3}(?::|$)`)
	stackList   = cue(`\b(?:librar(?:y|ies)|dependenc(?:y|ies)|frameworks?|stack|technolog(?:y|ies)|built with|tooling|orm|nuget)\b`)
	packageName = lazy.MustCompile(`^[@\w][\w./@:-]*\w$`)
	formalName  = lazy.MustCompile(`^@[\w.-]+/[\w.-]+$|^[a-z\d.-]+\.[a-z]{2,4}/[\w./-]+$|^[a-z]+(?:\.[\w-]+)+:[\w.-]+$`)

	// A compound is a type or a file whose name has several words, which needs no backticks.
	compound = lazy.MustCompile(`^(?:[A-Z][a-z\d]+){2,}$|^(?:\w+(?:[-_]|[a-z][A-Z])[\w.-]*|\.[a-z]{5,})\.[a-z]{2,4}$`)
	// fileIndex is a folder and its files, in the short form "lib/tax:{rates.go,bands.go}".
	fileIndex = lazy.MustCompile(`([\w./-]+):(\{[\w.,-]+\})`)
	// A spacedPath has spaces, and yet is no command.
	spacedPath = lazy.MustCompile(`^[A-Z][\w./ -]*/(?:[\w -]+\.\w+)?$`)
	token      = lazy.MustCompile(`[\w/.-]+`)

	symbol = lazy.MustCompile(`^(?:new |await |[@*&.])?([A-Za-z_]\w*(?:(?:\.|::|#)[A-Za-z_]\w*)*)(?:<[\w\s,.<>\[\]?]*>)?(?:\(.*\))?;?$`)
)

// Formal reports whether a name is spelt as only a package's is.
func Formal(name string) bool { return formalName.MatchString(name) }

// prose adds the mentions in one line of text. None is firmer than least.
func (p *parser) prose(index int, least Claim) {
	line := p.lines[index]
	masked := []byte(line)
	blank := func(from, to int) { copy(masked[from:to], strings.Repeat("_", to-from)) }
	type span struct {
		place      Place
		text       string
		start, end int
	}
	var spans []span
	for _, at := range codeSpan.FindAllStringIndex(line, -1) {
		spans = append(spans, span{Code, strings.Trim(line[at[0]:at[1]], "` "), at[0], at[1]})
		blank(at[0], at[1])
	}
	for _, at := range link().FindAllSubmatchIndex(masked, -1) {
		// A path as a link's label is only a name for its target. A link in a template starts elsewhere.
		for i, s := range spans {
			if s.start > at[0] && s.end < at[1] && strings.ContainsAny(s.text, "./") {
				spans[i].text = ""
			}
		}
		if target := strings.TrimPrefix(line[at[4]:at[5]], "mdc:"); !external.MatchString(target) && least == Stated {
			if decoded, err := url.PathUnescape(target); err == nil {
				target = decoded
			}
			spans = append(spans, span{Link, target, at[0], at[1]})
		}
		blank(at[0], at[1])
	}
	for _, at := range fileIndex().FindAllSubmatchIndex(masked, -1) {
		p.path(Mention{Text: line[at[2]:at[3]] + "/" + line[at[4]:at[5]], Claim: least}, index)
		blank(at[0], at[1])
	}
	for _, at := range bold().FindAllSubmatchIndex(masked, -1) {
		p.dependency(index, line[at[2]:at[3]], masked, at[0], at[1], least)
	}
	for _, at := range word().FindAllIndex(masked, -1) {
		text := strings.TrimRight(strings.TrimPrefix(line[at[0]:at[1]], "**"), "*.:!?")
		if imported, ok := strings.CutPrefix(text, "@"); ok && strings.HasSuffix(text, ".md") && masked[at[0]] != '_' {
			spans = append(spans, span{Link, imported, at[0], at[1]})
		} else if strings.Contains(string(masked[at[0]:at[1]]), "/") && !strings.Contains(text, "`") {
			spans = append(spans, span{Prose, text, at[0], at[1]})
			blank(at[0], at[0]+len(text))
		} else if masked[at[0]] != '_' && compound.MatchString(text) {
			spans = append(spans, span{Prose, text, at[0], at[1]})
		}
	}
	var s shell
	ends := fullStop().FindAllIndex(masked, -1)
	for _, span := range spans {
		if span.text == "" {
			continue
		}
		m := Mention{Place: span.place, Text: span.text, Claim: max(least, p.claimOf(index, string(masked[:span.start]), string(masked[span.end:])))}
		m.Sentence, _ = slices.BinarySearchFunc(ends, span.start, func(end []int, at int) int { return end[0] - at })
		if span.place == Prose && !strings.ContainsAny(span.text, "/.") {
			m.Kind = Symbol
			p.add(m, index)
			continue
		}
		if span.place != Code {
			p.path(m, index)
			continue
		}
		p.symbols(m, index)
		if strings.Contains(span.text, " ") {
			if p.command(&s, index, span.text, m.Claim); spacedPath.MatchString(span.text) {
				m.Claim = max(m.Claim, Hedged)
				p.path(m, index)
			}
			continue
		}
		m.Needed = strings.HasSuffix(span.text, ".md") && pointer.Match(masked[max(0, span.start-20):span.start])
		p.path(m, index)
		p.dependency(index, span.text, masked, span.start, span.end, least)
	}
}

// symbols adds the name that a code span is, and the others that it has in it.
func (p *parser) symbols(m Mention, index int) {
	m.Kind = Symbol
	rest := m.Text
	if at := symbol.FindStringSubmatchIndex(rest); at != nil {
		m.Text, rest = rest[at[2]:at[3]], rest[at[3]:]
		p.add(m, index)
	}
	m.Place = Example
	for _, word := range token.FindAllString(rest, -1) {
		if m.Text = word; !strings.ContainsAny(word, "/-") && Distinctive(word) {
			p.add(m, index)
		}
	}
}

// dependency adds a name that the text may present as a package. Only in a
// list of libraries, or spelt as a package in a list like one, is that stated.
func (p *parser) dependency(index int, name string, line []byte, start, end int, least Claim) {
	before := string(line[:start])
	item := listItem.MatchString(p.lines[index])
	first := item && strings.Trim(before, " -*+|") == ""
	listed := stackList.MatchString(before) || item && (stackList.MatchString(p.heading) || stackList.MatchString(p.lead))
	if !packageName.MatchString(name) || !listed && !Formal(name) {
		return
	}
	if line[end-1] == ':' && !Formal(name) {
		return // a label
	}
	colon := strings.LastIndex(before, ":")
	afterLabel := colon >= 0 && libraryList.MatchString(before) && !strings.ContainsAny(before[colon:], "(.")
	inList := first && (libraryList.MatchString(p.heading) || libraryList.MatchString(p.lead) || listed && Formal(name))
	if !afterLabel && !inList {
		least = max(least, Hedged)
	}
	p.add(Mention{Kind: Package, Text: name, Claim: max(least, p.claimOf(index, before, string(line[end:])))}, index)
}

var (
	pathTail  = lazy.MustCompile(`(?:#.*|::.*|:L?\d[\d:,-]*|:[A-Za-z_][\w.]*(?:\(\))?|/\.\.\.|\?\w+=.*)$`)
	pathShape = lazy.MustCompile(`^[\pL\d_.+@/ -]+$`)
	// A route is a source file under folders such as (shop) and [id].
	route = lazy.MustCompile(`^(?:[\w.-]+/)+(?:(?:\([\w-]+\)|\[\w+\])/(?:[\w.-]+/)*)+[\w.-]+\.(?:[jt]sx?|svelte|vue)$`)
	// choices is a path with a list in braces, which stands for several.
	choices = lazy.MustCompile(`^([\w./-]*)\{([\w./-]+(?:, ?[\w./-]+)+)\}([\w./-]*)$`)
	pattern = lazy.MustCompile(`[*?{<\[$%…]|\.\.\.`)
)

// path adds the text if it has the shape of a path. Of a glob or a template it
// adds the folder that is spelt out. A template's may be yet to be made.
func (p *parser) path(m Mention, index int) {
	text := strings.Trim(m.Text, `"'`)
	if strings.Contains(text, "://") {
		return
	}
	text = strings.ReplaceAll(pathTail.ReplaceAllString(text, ""), `\`, "/")
	if parts := choices.FindStringSubmatch(text); parts != nil {
		for choice := range strings.SplitSeq(parts[2], ",") {
			m.Text = parts[1] + strings.TrimSpace(choice) + parts[3]
			p.path(m, index)
		}
		return
	}
	if route.MatchString(text) {
		m.Kind, m.Text = Path, text
		p.add(m, index)
		return
	}
	if at := pattern.FindStringIndex(text); at != nil {
		if text[at[0]] != '*' {
			m.Claim = max(m.Claim, Hedged)
		}
		text = text[:strings.LastIndex(text[:at[0]], "/")+1]
	}
	named := m.Place == Link || m.Place == Tree || strings.ContainsAny(text, "/.")
	if named && pathShape.MatchString(text) && strings.Trim(text, "./") != "" && text[0] != '@' && text[0] != '-' {
		m.Kind, m.Text = Path, text
		p.add(m, index)
	}
}
