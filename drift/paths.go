package drift

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/drift/internal/lazy"
	"github.com/lockflight/lockflight/drift/internal/mention"
	"github.com/lockflight/lockflight/drift/internal/repo"
)

// Paths checks the files and folders that context files name.
var Paths = &Scanner{
	Name: "paths",
	Doc:  "A context file names a file or folder that is not there.",
	Run:  eachDocument(scanPaths),
}

func eachDocument(scan func(context.Context, *Pass, *Document)) func(context.Context, *Pass) error {
	return func(ctx context.Context, p *Pass) error {
		for _, d := range p.Documents() {
			scan(ctx, p, d)
		}
		return nil
	}
}

func scanPaths(ctx context.Context, p *Pass, d *Document) {
	var proven, unproven []Finding
	found, reported := map[string]bool{}, map[string]bool{}
	for _, m := range d.mentionsOf(mention.Path) {
		ref := p.reference(d, m)
		switch {
		case ref == nil:
		case ref.exists():
			found[ref.name] = true
		case m.Place == mention.Tree && reported[path.Dir(ref.name)]:
			reported[ref.name] = true
		default:
			if f, ok := ref.removed(ctx); ok {
				proven, reported[ref.name] = append(proven, f), true
			} else if f, ok := ref.anchored(); ok {
				unproven, reported[ref.name] = append(unproven, f), true
			}
		}
	}
	const many = 5
	missing := map[string]bool{}
	for _, f := range unproven {
		missing[f.group] = true
	}
	if len(missing) >= many && len(missing) > len(found)+len(proven) && (p.Strict || d.instructs()) {
		p.Notef("%s may describe another project: most of its paths were never here.", d.Path)
		unproven = nil
	}
	for _, f := range proven {
		p.Report(f)
	}
	for _, f := range unproven {
		if d.instructs() && !p.borrowed(d) {
			p.Report(f)
		} else {
			p.doubt(f)
		}
	}
}

func (ref *reference) finding(text string) Finding {
	return Finding{File: ref.document.Path, Line: ref.Line, Reference: ref.Text, Text: text}
}

// commonStems name a file in any project.
var commonStems = []string{"main", "index", "app", "config", "utils", "test", "setup", "script", "server"}

// localFiles are made by a person or a tool on each machine.
var localFiles = lazy.Regexp(`^\.(?:claude|cursor|vscode|codex|gemini)/(?:[^/]+\.(?:json|toml)$|agent-memory|worktrees|plans)|\.local\b|(?:^|/)\.env\b`)

// removed returns a finding if history shows that the path was there.
func (ref *reference) removed(ctx context.Context) (Finding, bool) {
	bare := !strings.Contains(ref.name, "/") && ref.Place != mention.Link
	stem := strings.TrimSuffix(ref.name, path.Ext(ref.name))
	distinct := (isSource(ref.name) || path.Ext(ref.name) == ".md" && ref.Claim == mention.Stated) && mention.Distinctive(strings.ReplaceAll(stem, "-", "_")) ||
		isSource(ref.name) && ref.Claim == mention.Stated && !slices.Contains(commonStems, stem)
	if bare && (ref.Place == mention.Prose || ref.Claim != mention.Stated && !distinct) ||
		ref.Place == mention.Prose && path.Ext(ref.name) == "" && !strings.HasSuffix(ref.Text, "/") && ref.anchor() == "" {
		return Finding{}, false
	}
	h := ref.ix.history()
	was, base := "", "."
	if i := slices.IndexFunc(ref.bases, func(base string) bool { return h.Had(path.Join(base, ref.name)) }); i >= 0 {
		was, base = path.Join(ref.bases[i], ref.name), ref.bases[i]
	} else if ends := h.EndingIn(withoutDots(ref.name)); len(ends) > 0 && (!bare || distinct) && !foreignCode().MatchString(ends[0]) {
		was = ends[0]
	}
	removal, ok := h.Removal(ctx, was)
	example := mention.Invented(ref.name) && ref.Claim != mention.Stated
	if !ok || ref.ix.Ignored(was) || (example || ref.ix.borrowed(ref.document)) && !ref.ix.stranded(ref.document, ref.Text, removal.Commit) {
		return Finding{}, false
	}
	f := ref.finding(gone(ref.name, removal))
	f.Commit, f.group = removal.Commit, ref.ix.missingPart(was)
	if removal.Certain && ref.Place != mention.Tree && (was == path.Join(base, ref.name) || len(h.EndingIn(ref.name)) == 1) {
		f.Replacement = ref.respelt(base, removal.To)
	}
	return f, true
}

// respelt returns a new path in the manner of the old one, or "" if it would need quoting.
func (ref *reference) respelt(base, to string) string {
	if strings.ContainsAny(to, " ()`") {
		return ""
	}
	up := ""
	for ; base != "." && !strings.HasPrefix(to, base+"/"); base = path.Dir(base) {
		up += "../"
	}
	if to = up + strings.TrimPrefix(to, base+"/"); up == "" {
		to = ref.Text[:len(ref.Text)-len(strings.TrimPrefix(strings.TrimPrefix(ref.Text, "./"), "/"))] + to
	}
	if strings.HasSuffix(ref.Text, "/") {
		to += "/"
	}
	return to
}

// gone says how a thing left.
func gone(name string, r repo.Removal) string {
	when := "by this change"
	if r.Commit != "" {
		when = "in commit " + r.Commit[:min(len(r.Commit), 10)]
	}
	switch {
	case r.To == "":
		return fmt.Sprintf("%s was removed %s.", name, when)
	case r.Certain:
		return fmt.Sprintf("%s was renamed %s, and is now %s.", name, when, r.To)
	}
	return fmt.Sprintf("%s was removed %s, and may now be %s.", name, when, r.To)
}

// anchor returns the path from the root if its first folder is there, or "".
func (ref *reference) anchor() string {
	name := withoutDots(ref.name)
	first, _, several := strings.Cut(name, "/")
	for _, base := range ref.bases {
		if several && ref.ix.repo.IsDir(path.Join(base, ref.name[:len(ref.name)-len(name)], first)) {
			return path.Join(base, ref.name)
		}
	}
	// Two real folders in a row are no accident, wherever they are.
	if parts := strings.SplitN(name, "/", 3); len(parts) == 3 {
		if dirs := ref.ix.repo.EndingIn(parts[0] + "/" + parts[1]); len(dirs) > 0 {
			return path.Join(dirs[0], parts[2])
		}
	}
	if dirs := ref.ix.repo.EndingIn(first); several && ref.Place == mention.Tree && len(dirs) == 1 {
		return path.Join(path.Dir(dirs[0]), name)
	}
	return ""
}

// anchored returns a finding for a path that history does not know, if it is
// stated as a fact and starts in a real folder.
func (ref *reference) anchored() (Finding, bool) {
	full := ref.anchor()
	file := path.Ext(ref.name) != ""
	if ref.Place == mention.Link && file && full == "" && (strings.HasPrefix(ref.Text, ".") || path.Ext(ref.name) == ".md") {
		full = path.Join(ref.bases[0], ref.name)
	}
	if stem := strings.TrimSuffix(ref.name, path.Ext(ref.name)); ref.Needed && file && !strings.Contains(ref.name, "/") && !slices.Contains(commonStems, stem) {
		full = path.Join(ref.bases[0], ref.name)
	}
	// "api/client" in a sentence, or as an argument, may be anything.
	vague := !file && !strings.HasSuffix(ref.Text, "/") && (ref.Place == mention.Prose || strings.Count(ref.Text, "/") == 1 && !strings.HasPrefix(ref.Text, "./"))
	// Brackets are a placeholder unless there is such a folder.
	vague = vague || strings.Contains(ref.name, "[") && !ref.ix.Has(path.Dir(full))
	if full == "" || vague || localFiles().MatchString(ref.name) || ref.Claim != mention.Stated || mention.Invented(ref.name) {
		return Finding{}, false
	}
	f := ref.finding(fmt.Sprintf("There is no %s.", ref.name))
	if same := ref.ix.repo.EndingIn(path.Base(ref.name)); len(same) == 1 {
		f.Text += fmt.Sprintf(" The only one of that name is %s.", same[0])
	}
	f.group = ref.ix.missingPart(full)
	return f, true
}

// missingPart returns the shortest start of a path that is not there.
func (ix *Index) missingPart(name string) string {
	for dir := path.Dir(name); !ix.Has(dir); dir = path.Dir(dir) {
		name = dir
	}
	return name
}
