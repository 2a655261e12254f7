package contextmgr

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/lockflight/lockflight/contextmgr/internal/tree"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

var (
	mention  = lazy.MustCompile(`(?:^|[\s(*_])@((?:\\ |[^\s#*])+)`)
	codeSpan = lazy.MustCompile("``.*?``|`[^`]*`")
)

// hops returns how far the imports of a kind of file are followed.
func (k Kind) hops() int {
	switch k {
	case ClaudeMD, ClaudeRule:
		return 4
	case CursorRule:
		return 1
	}
	return 0
}

// loadImports reads what each file imports, nearest first, so that a file is
// scanned once and with the most hops that it can have left.
func (l *Library) loadImports() {
	var level []*File
	scanned := map[*File]bool{}
	for hops := ClaudeMD.hops(); hops > 0; hops-- {
		for _, f := range l.Files {
			if f.Kind.hops() == hops {
				level = append(level, f)
			}
		}
		var next []*File
		for _, f := range level {
			if !scanned[f] {
				scanned[f] = true
				next = append(next, l.scanImports(f)...)
			}
		}
		level = next
	}
}

func (l *Library) scanImports(f *File) (imported []*File) {
	if !strings.Contains(f.Text, "@") || !isMarkdown(f.Path) {
		return nil
	}
	tried := map[string]bool{}
	for line, code := range markdownLines(f.Text) {
		if code || !strings.Contains(line, "@") {
			continue
		}
		for _, m := range mention.FindAllStringSubmatch(codeSpan.ReplaceAllString(line, "`"), -1) {
			if tried[m[1]] {
				continue
			}
			tried[m[1]] = true
			if target := l.importOf(f, m[1]); target != nil && target != f {
				f.Imports, imported = append(f.Imports, target.Path), append(imported, target)
			}
		}
	}
	return imported
}

// importOf returns the file that @word names, or nil if the word is just text.
func (l *Library) importOf(f *File, word string) *File {
	name := strings.TrimRight(strings.NewReplacer(`\ `, " ", `\`, "/").Replace(word), ".,;:!?)_")
	e, err := tree.Find(l.fsys, path.Dir(f.real)+"/"+name)
	if errors.Is(err, fs.ErrNotExist) && f.Kind == CursorRule {
		e, err = tree.Find(l.fsys, f.Scope+"/"+name)
	}
	rooted := strings.HasPrefix(name, "/") || strings.HasPrefix(name, "~/") || strings.Index(name, ":/") == 1
	why := ""
	switch {
	case rooted && !isMarkdown(name): // an alias in code, such as @/components
		return nil
	case rooted, errors.Is(err, tree.ErrOutside):
		why = tree.ErrOutside.Error()
	case errors.Is(err, tree.ErrSecret):
		why = err.Error()
	case err != nil, e.Type.IsDir():
		return nil
	}
	if why != "" {
		before, _, _ := strings.Cut(f.Source, "@"+word)
		l.problemf(f.Path, strings.Count(before, "\n")+1, "@%s is not imported: %s", plain.Clip(name, 80), why)
		return nil
	}
	if known := l.byPath[e.Real]; known != nil {
		return known
	}
	e.Path = e.Real
	target, _ := l.read(e, Import, f.Scope)
	if target != nil {
		l.add(target)
	}
	return target
}
