package drift

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lockflight/lockflight/drift/internal/mention"
	"github.com/lockflight/lockflight/internal/grep"
)

// patternScanner counts the registry's patterns in the code.
var patternScanner = &Scanner{
	Name: "patterns",
	Doc:  "A pattern of the registry is used less or more than its status allows, or is deprecated and still taught.",
	Run:  scanPatterns,
}

// maxListed is how many files with a deprecated pattern have their lines listed.
const maxListed = 500

// A tally is what was found of one pattern.
type tally struct {
	count int
	// files holds the first files that use it, in order, if it is deprecated.
	files []string
}

func scanPatterns(ctx context.Context, p *Pass) error {
	patterns, err := readRegistry(p.Index)
	if err != nil || len(patterns) == 0 {
		return err
	}
	documents := p.Documents()
	exprs := make([]*regexp.Regexp, len(patterns))
	for i, pattern := range patterns {
		exprs[i] = pattern.expr
	}
	set := grep.NewSet(exprs)
	tallies, err := p.count(ctx, patterns, set)
	if err != nil {
		return err
	}
	p.report.Counts = map[string]int{}
	for id, pattern := range patterns {
		p.report.Counts[pattern.name] = tallies[id].count
		p.reportMissingSkills(pattern, documents)
		if pattern.status == deprecated {
			p.reportUses(pattern, tallies[id], func(text []byte, found func(line int)) { eachLine(set, id, text, found) })
			p.reportTeaching(pattern, documents)
		} else {
			p.reportCount(pattern, tallies[id].count)
		}
	}
	return nil
}

// count reads each file once for all patterns.
func (p *Pass) count(ctx context.Context, patterns []*pattern, set *grep.Set) ([]tally, error) {
	// Patterns mostly share their globs, which are slow to match.
	scopes, scopeOf := []*pattern{}, make([]int, len(patterns))
	for id, pattern := range patterns {
		if scopeOf[id] = slices.IndexFunc(scopes, pattern.sameScope); scopeOf[id] < 0 {
			scopeOf[id], scopes = len(scopes), append(scopes, pattern)
		}
	}
	wanted := func(name string) bool {
		return p.isCode(name) && slices.ContainsFunc(scopes, func(s *pattern) bool { return s.covers(name) })
	}
	var mu sync.Mutex
	tallies := make([]tally, len(patterns))
	err := p.repo.Each(ctx, wanted, func(name string, text []byte) {
		var counts []int
		covered := map[int]bool{}
		set.Lines(text, func(id int) bool {
			in, known := covered[scopeOf[id]]
			if !known {
				in = len(scopes) == 1 || patterns[id].covers(name)
				covered[scopeOf[id]] = in
			}
			return in
		}, func(id, _ int) {
			if counts == nil {
				counts = make([]int, len(patterns))
			}
			counts[id]++
		})
		mu.Lock()
		defer mu.Unlock()
		for id, n := range counts {
			t := &tallies[id]
			if t.count += n; n > 0 && patterns[id].status == deprecated && (p.changed == nil || p.changed[name]) {
				at, _ := slices.BinarySearch(t.files, name)
				if t.files = slices.Insert(t.files, at, name); p.changed == nil {
					t.files = t.files[:min(len(t.files), maxListed)]
				}
			}
		}
	})
	return tallies, err
}

func (p *pattern) sameScope(other *pattern) bool {
	return slices.Equal(p.globs, other.globs) && slices.Equal(p.exclude, other.exclude)
}

func (p *pattern) covers(name string) bool {
	return (len(p.globs) == 0 || anyCovers(p.globs, name)) && !anyCovers(p.exclude, name)
}

func eachLine(set *grep.Set, id int, text []byte, found func(line int)) {
	var starts []int
	set.Lines(text, func(other int) bool { return other == id }, func(_, start int) { starts = append(starts, start) })
	slices.Sort(starts)
	line, last := 1, 0
	for _, start := range starts {
		line, last = line+bytes.Count(text[last:start], []byte("\n")), start
		found(line)
	}
}

func (p *Pass) reportMissingSkills(pattern *pattern, documents []*Document) {
	for _, skill := range pattern.skills {
		if !p.Has(skill) && !slices.ContainsFunc(documents, func(d *Document) bool { return d.belongsTo(skill) }) && len(p.repo.EndingIn(skill+"/SKILL.md")) == 0 {
			key, _ := pattern.field("skills")
			p.Report(Finding{File: p.opts.Registry, Line: key.Line, Reference: skill, Text: fmt.Sprintf("There is no skill %s, which is said to teach %s.", skill, pattern.name)})
		}
	}
}

func (p *pattern) toUpdate() string {
	if len(p.skills) == 0 {
		return ""
	}
	return " Skills to update: " + strings.Join(p.skills, ", ") + "."
}

func (p *pattern) advice() string {
	if p.instead == "" {
		return ""
	}
	return " Instead: " + strings.TrimSuffix(p.instead, ".") + "."
}

func (d *Document) belongsTo(skill string) bool {
	name, _, _ := strings.Cut(path.Base(d.Path), ".")
	return d.Path == skill || name == skill || strings.Contains("/"+d.Path, "/"+skill+"/")
}

func (p *Pass) reportCount(pattern *pattern, n int) {
	f := Finding{File: p.opts.Registry, Line: pattern.node.Line, Reference: pattern.name, Warning: true}
	switch {
	case pattern.status == migrating && n == 0:
		f.Text = fmt.Sprintf("%s is no longer used, and is ready to be marked deprecated.", pattern.name)
	case pattern.count < 0:
		p.Notef("The pattern %s has no count yet, and %d lines match; --update records that.", pattern.name, n)
		return
	case pattern.status == migrating && n > pattern.count:
		f.Text, f.excess = fmt.Sprintf("%s is being migrated from, yet grew from %d lines to %d.%s", pattern.name, pattern.count, n, pattern.advice()), n-pattern.count
	case pattern.status == active && n < pattern.count:
		f.Text, f.excess = fmt.Sprintf("%s is active, yet fell from %d lines to %d.", pattern.name, pattern.count, n), pattern.count-n
	default:
		return
	}
	f.Text += pattern.toUpdate()
	p.Report(f)
}

func (p *Pass) reportUses(pattern *pattern, t tally, each func(text []byte, found func(line int))) {
	const mostLines = 10 * maxListed
	text := fmt.Sprintf("%s is deprecated, and is used here.%s%s", pattern.name, pattern.advice(), pattern.toUpdate())
	listed := 0
	for _, file := range t.files {
		each([]byte(p.Text(file)), func(line int) {
			if p.changed != nil || listed < mostLines {
				p.Report(Finding{File: file, Line: line, Reference: pattern.name, Text: text, use: true})
				listed++
			}
		})
	}
	if more := t.count - listed; more > 0 && p.changed == nil {
		p.Report(Finding{File: p.opts.Registry, Line: pattern.node.Line, Reference: pattern.name, excess: more,
			Text: fmt.Sprintf("%s is deprecated, and is used on %d more lines than are listed; mark it migrating until they are gone.", pattern.name, more)})
	}
}

// reportTeaching reports the lines of context files that show a pattern, other than to warn against it.
func (p *Pass) reportTeaching(pattern *pattern, documents []*Document) {
	shown := false
	for _, d := range documents {
		for _, line := range mention.Teaching(d.Text, pattern.expr) {
			shown = true
			p.Report(Finding{File: d.Path, Line: line, Reference: pattern.name, Text: fmt.Sprintf("%s is deprecated, and is still taught here.%s", pattern.name, pattern.advice())})
		}
	}
	if key, _ := pattern.field("skills"); !shown && len(pattern.skills) > 0 {
		p.Report(Finding{File: p.opts.Registry, Line: key.Line, Reference: pattern.name, Warning: true,
			Text: fmt.Sprintf("%s is deprecated, and is listed as taught.%s Then take them off this list.", pattern.name, pattern.toUpdate())})
	}
}
