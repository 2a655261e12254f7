package workspace

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/lockflight/lockflight/internal/lazy"
)

// A Patch is one file's part of a diff.
type Patch struct {
	Change
	// Header is git's lines before the first hunk. For a file that became a
	// link, or the reverse, it starts with the removal of what was there.
	Header string
	// Hunks is empty for a binary file, an empty one or a change of mode.
	Hunks []Hunk
}

// A Hunk is one run of changed lines, with the lines around it.
type Hunk struct {
	// Line and Lines place the hunk in the new file.
	Line, Lines int
	// Text is the hunk as git prints it, from its @@ line on.
	Text string
}

// String returns the patch as git prints it.
func (p Patch) String() string {
	var b strings.Builder
	b.WriteString(p.Header)
	for _, h := range p.Hunks {
		b.WriteString(h.Text)
	}
	return b.String()
}

// Covers reports whether a line of the new file is inside a hunk.
func (p Patch) Covers(line int) bool {
	for _, h := range p.Hunks {
		if line >= h.Line && line < h.Line+max(h.Lines, 1) {
			return true
		}
	}
	return false
}

var hunkStart = lazy.MustCompile(`^@@ -\S+ \+(\d+)(?:,(\d+))? @@`)

// Diff returns the difference between two trees, with the given number of
// unchanged lines around each hunk. No diff driver runs, and neither an
// attribute nor a stray NUL can hide a text file's lines.
func (r *Repo) Diff(ctx context.Context, from, to Tree, around int) ([]Patch, error) {
	changes, err := r.Changes(ctx, from, to)
	if len(changes) == 0 {
		return nil, err
	}
	lines := "-U" + strconv.Itoa(around)
	out, err := r.readTrees("diff"+lines, []Tree{from, to}, func() ([]byte, error) {
		return r.git().run(ctx, "diff-tree", "-r", "-p", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color",
			"--text", "--full-index", "--src-prefix=a/", "--dst-prefix=b/", lines, string(from), string(to))
	})
	if err != nil {
		return nil, err
	}
	var patches []Patch
	previous := ""
	for _, section := range sections(out, "diff --git ") {
		parts := sections(section, "@@ -")
		title, _, _ := strings.Cut(section, "\n")
		// A file that became a link, or the reverse, is printed twice.
		if title != previous {
			if len(patches) == len(changes) {
				return nil, fmt.Errorf("git diff-tree: unexpected %q", title)
			}
			patches, previous = append(patches, Patch{Change: changes[len(patches)]}), title
		}
		p := &patches[len(patches)-1]
		p.Header, p.Hunks = p.String(), nil
		if binary(section) {
			header, _, _ := strings.Cut(parts[0], "\n--- ")
			p.Header += header + "\nBinary files before and after differ\n"
			continue
		}
		p.Header += parts[0]
		for _, text := range parts[1:] {
			m := hunkStart.FindStringSubmatch(text)
			if m == nil {
				return nil, fmt.Errorf("git diff-tree: unexpected hunk in %s", p.Path)
			}
			h := Hunk{Lines: 1, Text: text}
			h.Line, _ = strconv.Atoi(m[1]) // the pattern admits digits only
			if m[2] != "" {
				h.Lines, _ = strconv.Atoi(m[2])
			}
			p.Hunks = append(p.Hunks, h)
		}
	}
	return patches, nil
}

// binary reports whether a patch is of something other than text.
func binary(patch string) bool {
	zeros := strings.Count(patch, "\x00")
	return zeros > 0 && (!utf8.ValidString(patch) || zeros > len(patch)/4)
}

// sections splits text before each line that starts with prefix.
func sections(text, prefix string) []string {
	var parts []string
	for {
		i := strings.Index(text, "\n"+prefix)
		if i < 0 {
			return append(parts, text)
		}
		parts, text = append(parts, text[:i+1]), text[i+1:]
	}
}

// Revert returns tree with a patch of [Repo.Diff] undone. To undo some of its
// hunks only, leave the others out.
func (r *Repo) Revert(ctx context.Context, tree Tree, p Patch) (Tree, error) {
	return r.editTree(ctx, tree, func(g git) error {
		_, err := g.input(p.String()).run(ctx, "apply", "--cached", "--reverse", "--unidiff-zero", "--whitespace=nowarn")
		return err
	})
}
