package drift

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/drift/internal/repo"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

// A directive is a comment in any common syntax.
var directive = lazy.MustCompile(`^(.*?)(?:<!--|//|#|/\*|--|;)\s*drift:ignore(-file)?(?:\s|$|-->|\*/)`)

// An ignorer knows which lines of a file have been excused.
type ignorer struct {
	file  string
	whole bool
	// lines has the numbers of those lines, and texts what they say.
	lines map[int]bool
	texts map[string]bool
}

// read takes in a file. A comment excuses its own line or, if it stands alone,
// the next one, with the whole of a code block that starts there.
func (ig *ignorer) read(r *repo.Repo, file string) {
	if ig.file == file {
		return
	}
	*ig = ignorer{file: file, lines: map[int]bool{}, texts: map[string]bool{}}
	var next bool
	var fence string
	for i, line := range strings.Split(r.Text(file), "\n") {
		var m []string
		if strings.Contains(line, "drift:ignore") {
			m = directive.FindStringSubmatch(line)
		}
		if m != nil && strings.Count(m[1], "`")%2 == 1 { // it is only quoted
			m = nil
		}
		if m != nil || next || fence != "" {
			ig.lines[i+1], ig.texts[line] = true, true
		}
		trimmed := strings.TrimSpace(line)
		if fence != "" && strings.HasPrefix(trimmed, fence) {
			fence = ""
		} else if next && (strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~")) {
			fence = trimmed[:len(trimmed)-len(strings.TrimLeft(trimmed, "`~"))]
		}
		next = m != nil && strings.TrimSpace(m[1]) == "" || next && trimmed == ""
		ig.whole = ig.whole || m != nil && m[2] != ""
	}
}

// An entry of a baseline has no line, so that it outlasts edits around it.
type entry struct {
	Scanner   string `json:"scanner"`
	File      string `json:"file"`
	Reference string `json:"reference"`
	// Count is how many such findings are accepted.
	Count int `json:"count"`
}

type baseline struct {
	// Format is left out while it is 1.
	Format   int     `json:"format,omitempty"`
	Findings []entry `json:"findings"`
}

func newerFormat(file string, format int) error {
	return inputErrorf("%s has format %d and this lockflight reads 1; upgrade lockflight", file, format)
}

func entryOf(f Finding) entry { return entry{Scanner: f.Scanner, File: f.File, Reference: f.Reference} }

// settingsText returns the text of the registry or the baseline, or "" if there is none.
func (ix *Index) settingsText(name string) (string, error) {
	data, err := ix.settings.Bytes(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && (ix.settings.Has(name) || ix.settings.Hidden(name)):
		return "", inputErrorf("%s would not be read; make it a plain file that git does not ignore", name)
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err != nil:
		return "", InputError{err}
	}
	text, err := plain.Decode(data)
	if err != nil {
		return "", inputErrorf("%s: %w", name, err)
	}
	return text, nil
}

// suppress takes out the findings that a comment or the baseline excuses. The
// findings from before a change have the first claim on the baseline.
func (r *Report) suppress(ix *Index, old []Finding) error {
	text, err := ix.settingsText(ix.opts.Baseline)
	if err != nil {
		return err
	}
	var b baseline
	if strings.TrimSpace(text) != "" {
		if err := json.Unmarshal([]byte(text), &b); b.Format > 1 {
			return newerFormat(ix.opts.Baseline, b.Format)
		} else if err != nil {
			return inputErrorf("%s is not a baseline (%w); delete it and write it again", ix.opts.Baseline, err)
		}
	}
	accepted := map[entry]int{}
	for _, e := range b.Findings {
		accepted[entry{e.Scanner, e.File, e.Reference, 0}] += max(1, e.Count)
	}
	for _, f := range old {
		accepted[entryOf(f)]--
	}
	var now, settled ignorer
	lines, total := lineReader{repo: ix.repo}, len(r.Findings)
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
		now.read(ix.repo, f.File)
		settled.read(ix.settings, f.File)
		if now.whole && settled.whole || now.lines[f.Line] && settled.texts[lines.line(f.File, f.Line)] {
			return true
		}
		if accepted[entryOf(f)] <= 0 {
			return false
		}
		accepted[entryOf(f)]--
		r.baselined = append(r.baselined, f)
		return true
	})
	r.Suppressed = total - len(r.Findings)
	return nil
}

// WriteBaseline accepts the present findings, so that later scans report only
// others. It drops the entries that no longer apply, and returns the file's path.
func (r *Report) WriteBaseline() (string, error) {
	if r.opts.Since != "" {
		return "", inputErrorf("a baseline needs a whole scan; leave out the commit to compare with")
	}
	counts := map[entry]int{}
	for _, f := range slices.Concat(r.Each(), r.baselined) {
		counts[entryOf(f)]++
	}
	b := baseline{Findings: []entry{}}
	for e, n := range counts {
		e.Count = n
		b.Findings = append(b.Findings, e)
	}
	slices.SortFunc(b.Findings, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Scanner, b.Scanner), cmp.Compare(a.Reference, b.Reference))
	})
	data, err := json.MarshalIndent(b, "", "  ")
	if err != nil {
		return "", err
	}
	return r.opts.Baseline, r.write(r.opts.Baseline, append(data, '\n'))
}
