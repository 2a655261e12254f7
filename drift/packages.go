package drift

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/drift/internal/mention"
	"github.com/lockflight/lockflight/internal/lazy"
)

// packageScanner checks the libraries that context files say the project uses.
var packageScanner = &Scanner{
	Name: "packages",
	Doc:  "A context file names a dependency that no manifest lists.",
	Run:  scanPackages,
}

// A manifest is a kind of file that lists packages.
type manifest struct {
	// file matches its name, and the groups of entry the names in it.
	file, entry lazy.Regexp
}

var manifests = []manifest{
	{lazy.MustCompile(`^go\.mod$`), lazy.MustCompile(`(?m)^\s*(?:require |module |tool )?([\w-]+\.[\w./-]+|[\w/-]+$)`)},
	{lazy.MustCompile(`^(?:package\.json|pnpm-workspace\.yaml)$`), lazy.MustCompile(`"name"\s*:\s*"([^"]+)"|["']?([@\w][\w./@-]*)["']?\s*:\s*["']?(?:[\d^~*>]|workspace:|catalog:|npm:|file:|link:|git|latest|next|http)`)},
	{lazy.MustCompile(`\.(?:[cf]sproj|vbproj|props|targets)$|^packages\.config$`), lazy.MustCompile(`<\w*(?:Package\w*|package|Reference|Project|Sdk)\b[^>]*?\b(?:Include|Update|id|Sdk|Name)="([^"]+)"`)},
	{lazy.MustCompile(`^(?:pyproject\.toml|setup\.py|setup\.cfg|Pipfile|Cargo\.toml|Gemfile|environment\.ya?ml|.*requirements.*\.(?:txt|in))$|\.gemspec$`), lazy.MustCompile(`(?m)["']([A-Za-z][\w.-]*)\s*[\["'<>=~!;@]|^[\s-]*([A-Za-z][\w.-]*)\s*(?:[\[<>=~!;@]|$)`)},
	{lazy.MustCompile(`^pom\.xml$|\.gradle(?:\.kts)?$|\.versions\.toml$`), lazy.MustCompile(`<(?:artifactId|groupId)>([^<]+)<|["']([\w.-]+):([\w.-]+)|\b(?:id|name|group)\W+([\w.-]+)["']`)},
}

func manifestOf(name string) *manifest {
	base := path.Base(name)
	for i := range manifests {
		if manifests[i].file.MatchString(base) {
			return &manifests[i]
		}
	}
	return nil
}

var separators = lazy.MustCompile(`[^a-z\d]+`)

// canonical makes alike the ways to write a package's name.
func canonical(name string) string {
	return "-" + strings.Trim(separators.ReplaceAllString(strings.ToLower(name), "-"), "-") + "-"
}

func packagesIn(name, text string) (names []string) {
	for _, m := range manifestOf(name).entry.FindAllStringSubmatch(text, -1) {
		for _, group := range m[1:] {
			if group != "" {
				names = append(names, canonical(group))
			}
		}
	}
	return names
}

// lists reports whether a name is a listed package, part of the name of one, or inside one.
func lists(packages []string, name string) bool {
	if _, artifact, ok := strings.Cut(name, ":"); ok {
		name, _, _ = strings.Cut(artifact, ":")
	}
	if at := strings.LastIndex(name, "@"); at > 0 {
		name = name[:at]
	}
	want, joined := canonical(name), strings.ReplaceAll(canonical(name), "-", "")
	return slices.ContainsFunc(packages, func(p string) bool {
		return strings.Contains(p, want) || strings.HasPrefix(want, p) && strings.ContainsAny(name, "/.") && (strings.Count(p, "-") > 2 || name[0] != '@') || strings.HasPrefix(strings.ReplaceAll(p, "-", ""), joined)
	})
}

func scanPackages(ctx context.Context, p *Pass) error {
	claims := p.claims(mention.Package)
	if len(claims) == 0 {
		return nil
	}
	var listed []string
	for _, name := range p.repo.Paths {
		if manifestOf(name) != nil {
			listed = append(listed, packagesIn(name, p.Text(name))...)
		}
	}
	slices.Sort(listed)
	if listed = slices.Compact(listed); len(listed) == 0 {
		return nil
	}
	claims = slices.DeleteFunc(claims, func(c claim) bool {
		return lists(listed, c.Text) || len(p.repo.EndingIn(c.Text)) > 0 || len(p.repo.EndingIn(strings.ToLower(c.Text))) > 0
	})
	claims, err := p.withoutUsed(ctx, claims)
	if err != nil {
		return err
	}
	if len(claims) == 0 {
		return nil
	}
	traces := p.history().Last(ctx, func(name string) bool { return manifestOf(name) != nil }, func(name string, text []byte) (names []string) {
		lower := strings.ToLower(string(text))
		for _, c := range claims {
			last := strings.ToLower(c.Text[strings.LastIndex(c.Text, ":")+1:])
			if !slices.Contains(names, c.Text) && strings.Contains(lower, last) && slices.Contains(packagesIn(name, string(text)), canonical(last)) {
				names = append(names, c.Text)
			}
		}
		return names
	})
	for _, c := range claims {
		f := c.finding(fmt.Sprintf("No manifest lists %s.", c.Text))
		if t, ok := traces[c.Text]; ok && (!p.borrowed(c.document) && p.timing(c, t.Removal) != knowingly || p.bearsOn(c, t.Removal)) {
			f.Text, f.Commit = f.Text+" "+gone("It", t.Removal), t.Commit
		} else if c.Claim != mention.Stated || p.borrowed(c.document) || mention.Invented(path.Base(c.Text)) || isStandard(c.Text) {
			continue
		}
		p.Report(f)
	}
	return nil
}

// withoutUsed drops the claims that the code may have as a namespace, a program or
// another package's dependency.
func (ix *Index) withoutUsed(ctx context.Context, claims []claim) ([]claim, error) {
	ambiguous := func(c claim) bool { return c.Claim != mention.Stated || strings.Contains(c.Text, ".") }
	var names []string
	for _, c := range claims {
		if ambiguous(c) {
			names = append(names, c.Text)
		}
	}
	if err := ix.lookFor(ctx, names); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(claims, func(c claim) bool { return ambiguous(c) && ix.words[c.Text] == used }), nil
}

// isStandard reports whether a name looks like part of a language's own library.
func isStandard(name string) bool {
	return !mention.Formal(name) && strings.ContainsAny(name, "/:") || strings.HasPrefix(name, "System.") || strings.HasPrefix(name, "java.") ||
		slices.Contains(strings.Fields("asyncio pathlib logging typing dataclasses unittest argparse json sqlite3 subprocess slog context testing fs path crypto LINQ"), name)
}
