package drift

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/drift/internal/mention"
	"github.com/lockflight/lockflight/internal/lazy"
)

// localFiles are made by a person or a tool on each machine.
var localFiles = lazy.MustCompile(`^\.(?:claude|cursor|vscode|codex|gemini)/(?:[^/]+\.(?:json|toml)$|agent-memory|worktrees|plans)|\.local\b|(?i:personal)\.md$|(?:^|/)\.env\b|` +
	`(?:^|/)(?:bin|obj|dist|build|out|target|coverage|logs?|te?mp|\.?cache|node_modules)$`)

// versions is a short way to name several folders, as in "driver4/5".
var versions = lazy.MustCompile(`[A-Za-z]-?\d+(?:/v?\d+)+$`)

// absent returns a suspect for a path that history does not know, if something
// ties it to this repository.
func (ref *reference) absent(around *company) (suspect, bool) {
	if localFiles.MatchString(ref.name) || mention.Invented(ref.name) || versions.MatchString(ref.name) || ref.Place == mention.Example || path.IsAbs(ref.Text) && ref.folder() {
		return suspect{}, false
	}
	file, full := path.Ext(ref.name) != "", ref.anchor()
	near := ref.nearMiss(full)
	// The reader is sent to it, or told to run it.
	needed := file && (ref.Place == mention.Link && (full != "" || ref.Text[0] == '.' || path.Ext(ref.name) == ".md") || ref.Needed && (full != "" || ref.bare() && !ref.common()))
	listed := around.balance >= 0 && isSource(ref.name) && ref.distinctive() && (ref.bare() || ref.Place == mention.Tree)
	vouched := around.vouchesFor(ref)
	// A link is followed as it is written.
	broken := ref.Place == mention.Link && ref.exact && len(ref.ix.repo.EndingIn(withoutDots(ref.name))) > 0
	// A bare name with only its company to show is as often another project's, or a build's.
	weak := ref.bare() && ref.Place != mention.Tree && ref.Place != mention.Link && !needed && !listed && near == ""
	rooted := ref.Place == mention.Tree && ref.exact
	if full == "" && (needed || listed || vouched || broken || rooted || near != "") {
		full = path.Join(ref.bases[0], ref.name)
	}
	// "api/client" in a sentence, or as an argument, may be anything.
	vague := !file && !ref.folder() && (ref.Place == mention.Prose || near == "" && strings.Count(ref.Text, "/") == 1 && !strings.HasPrefix(ref.Text, "./"))
	housed := ref.ix.Has(path.Dir(full))
	// Brackets are a placeholder unless there is such a folder.
	if full == "" || vague || strings.Contains(ref.name, "[") && !housed || ref.Claim != mention.Stated && (near == "" || !ref.distinctive() && (ref.common() || !isSource(ref.name))) && !broken {
		return suspect{}, false
	}
	s := suspect{Finding: ref.finding(fmt.Sprintf("There is no %s.", ref.name))}
	if same := ref.ix.repo.EndingIn(path.Base(ref.name)); len(same) == 1 {
		s.Text += fmt.Sprintf(" The only one of that name is %s.", same[0])
	} else if near != "" {
		s.Text += fmt.Sprintf(" It may be %s.", near)
	}
	s.group = ref.ix.missingPart(full)
	if folder, ok := strings.CutSuffix(ref.name, full[len(s.group):]); ok && s.group != full && ref.Place != mention.Tree {
		s.folder = folder
	}
	if ref.document.instructs() {
		s.sure = housed || ref.Place == mention.Tree || needed || listed || near != "" || ref.distinctive() && isSource(ref.name)
	} else { // it also names what its job makes, but that is seldom code deep in a real folder
		s.sure = strings.Count(ref.name, "/") > 1 && (near != "" || housed && isSource(ref.name) && ref.Place != mention.Tree) || housed && ref.Needed && isSource(ref.name) && !ref.bare()
	}
	s.sure = (s.sure || vouched || strings.EqualFold(near, full)) && !ref.sample() || broken || ref.leadsToPage()
	s.sure = s.sure && !weak && !ref.excused(full)
	if !file && !ref.folder() && mention.Distinctive(ref.stem()) {
		s.member = ref.stem()
	}
	if file && ref.Place != mention.Link {
		// A program joins the name of its data to a folder.
		if s.alibi = path.Base(ref.name); isSource(ref.name) {
			s.alibi = ref.name
		}
	}
	return s, true
}

// excused reports whether the path, its line or its document accounts for its never having been here.
func (ref *reference) excused(full string) bool {
	return ref.state() || ref.document.isForm() || ref.ix.borrowed(ref.document) || ref.explained() || ref.drawnLoosely(full)
}

// explained reports whether the document gives a reason for the path to be missing.
func (ref *reference) explained() bool {
	inText := ref.Place != mention.Tree && ref.Place != mention.Link
	return ref.document.made()[ref.name] || inText && ref.recount() >= mention.Nearby
}

// sample reports whether a skill or an agent shows the path as part of what it
// writes: in one of its assets, or in an example with a line's number.
func (ref *reference) sample() bool {
	d := ref.document
	_, after, _ := strings.Cut(d.line(ref.Line), ref.Text)
	return !d.instructs() && (strings.HasPrefix(d.Path, d.skill+"/assets/") || ref.Claim != mention.Stated && lineNumber.MatchString(after))
}

var lineNumber = lazy.MustCompile(`^:L?\d`)

// leadsToPage reports whether it is a plain link up and across to another page.
func (ref *reference) leadsToPage() bool {
	return ref.Place == mention.Link && ref.Claim == mention.Stated && strings.HasPrefix(ref.name, "../") && path.Ext(ref.name) == ".md" && !ref.sample()
}

// twins pairs the extensions that one kind of file may have.
var twins = map[string]string{".yml": ".yaml", ".yaml": ".yml", ".json": ".jsonc", ".ts": ".tsx", ".tsx": ".ts", ".md": ".mdx"}

// nearMiss returns a real path that has one folder more or less than a missing
// one, other marks between the same words, another case or another extension. It is "" if there is none.
func (ref *reference) nearMiss(full string) string {
	if twin := twins[path.Ext(ref.name)]; twin != "" {
		for _, base := range ref.bases {
			if real := path.Join(base, strings.TrimSuffix(ref.name, path.Ext(ref.name))+twin); ref.ix.Has(real) {
				return real
			}
		}
	}
	if full == "" {
		return ""
	}
	for _, name := range ref.ix.repo.Names(path.Dir(full)) {
		if strings.EqualFold(name, path.Base(full)) {
			return path.Join(path.Dir(full), name)
		}
	}
	for _, real := range ref.ix.repo.EndingIn(path.Base(full)) {
		if oneFolderLess(real, full) || oneFolderLess(full, real) || canonical(real) == canonical(full) {
			return real
		}
	}
	return ""
}

// oneFolderLess reports whether short is long without one of its inner folders.
func oneFolderLess(long, short string) bool {
	parts := strings.Split(long, "/")
	for i := 1; i < len(parts)-1; i++ {
		if path.Join(slices.Concat(parts[:i], parts[i+1:])...) == short {
			return true
		}
	}
	return false
}

// anchor returns the path from the root if its first folder is there, or "".
// Of several, it is the one of which most is there.
func (ref *reference) anchor() string {
	name := withoutDots(ref.name)
	first, _, several := strings.Cut(name, "/")
	best, lacking := "", len(name)+1
	for _, base := range ref.bases {
		if full := path.Join(base, ref.name); several && ref.ix.repo.IsDir(path.Join(base, ref.name[:len(ref.name)-len(name)], first)) {
			if n := len(full) - len(ref.ix.missingPart(full)); n < lacking {
				best, lacking = full, n
			}
		}
	}
	if best != "" {
		return best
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

// missingPart returns the shortest start of a path that is not there.
func (ix *Index) missingPart(name string) string {
	for dir := path.Dir(name); !ix.Has(dir); dir = path.Dir(dir) {
		name = dir
	}
	return name
}
