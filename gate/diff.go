package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

const (
	diffContext = 3
	// How many bytes of diff are shown for one file and for all, and how many
	// of the other files and their changed places are listed.
	maxFileDiff, maxDiff = 32 << 10, 120 << 10
	maxListed, maxPlaces = 300, 12
	// smallDiff is the size under which even a generated file is shown, so that a
	// few lines put into one by hand are seen.
	smallDiff = 2 << 10
	// littleGenerated is the same for all generated files together. So little is
	// as likely to be by hand as from a generator, and costs little to show.
	littleGenerated = 16 << 10
)

var blobIDs = lazy.MustCompile(`(?m)^index (\w+)\.\.(\w+).*\n`) // many tokens, and no meaning

// RenderDiff returns the change between two trees as Markdown for a model, with
// that many unchanged lines around each hunk. Lock files, generated files, moved
// files and whatever does not fit in 120 KB are listed in a line each. A file is
// generated only if the first tree says so.
func RenderDiff(ctx context.Context, repo *workspace.Repo, from, to workspace.Tree, around int) (string, error) {
	d, err := diffOf(ctx, repo, from, to, around)
	return d.markdown(""), err
}

// A diff is the files that differ between two trees.
type diff []fileDiff

type fileDiff struct {
	workspace.Patch
	text string
	// gist, if set, says why the text is not worth showing.
	gist string
	// claimed says that the file calls itself generated.
	claimed bool
}

func diffOf(ctx context.Context, repo *workspace.Repo, from, to workspace.Tree, around int) (diff, error) {
	patches, err := repo.Diff(ctx, from, to, around)
	if err != nil {
		return nil, err
	}
	d, moves := make(diff, len(patches)), movesIn(patches)
	base, asked := provenance{repo, from, to, map[string]string{}}, 0
	for i, p := range patches {
		p.Header = blobIDs.ReplaceAllString(p.Header, "")
		f := fileDiff{Patch: p, text: strings.ToValidUTF8(p.String(), "\uFFFD"), claimed: claimsGenerated(p)}
		if len(f.text) > smallDiff {
			if f.gist = moves[p.Path]; f.gist == "" && asked < maxListed {
				if f.gist, err = base.of(ctx, p); err != nil {
					return nil, err
				}
				asked++
			}
		}
		d[i] = f
	}
	d.showIfLittleIsGenerated()
	return d, nil
}

func (d diff) showIfLittleIsGenerated() {
	size := 0
	for _, f := range d {
		if f.gist == generatedGist {
			size += len(f.text)
		}
	}
	for i, f := range d {
		if f.gist == generatedGist && size <= littleGenerated {
			d[i].gist = ""
		}
	}
}

// movesIn describes both ends of each file that moved with its content and mode.
func movesIn(patches []workspace.Patch) map[string]string {
	content := func(p workspace.Patch, side int) string {
		_, mode, _ := strings.Cut(p.Header, " file mode ")
		mode, _, _ = strings.Cut(mode, "\n")
		if m := blobIDs.FindStringSubmatch(p.Header); m != nil {
			return mode + m[side]
		}
		return p.Path
	}
	gone, moves := map[string]string{}, map[string]string{}
	for _, p := range patches {
		if p.Op == workspace.Deleted {
			gone[content(p, 1)] = p.Path
		}
	}
	for _, p := range patches {
		if old, ok := gone[content(p, 2)]; ok && p.Op == workspace.Added {
			moves[old], moves[p.Path] = "moved as it was to "+plain.Code(p.Path), "moved as it was from "+plain.Code(old)
		}
	}
	return moves
}

func (d diff) index(path string) int {
	return slices.IndexFunc(d, func(f fileDiff) bool { return f.Path == path })
}

// markdown shows what fits, first of all what people wrote, and lists the rest.
// The hint says how to read that.
func (d diff) markdown(hint string) string {
	fits, room := make([]bool, len(d)), maxDiff
	for _, claimed := range []bool{false, true} {
		for i, f := range d {
			if f.claimed == claimed && f.gist == "" && len(f.text) <= min(maxFileDiff, room) {
				fits[i], room = true, room-len(f.text)
			}
		}
	}
	var shown strings.Builder
	var long, minor []string
	for i, f := range d {
		switch {
		case fits[i]:
			shown.WriteString(f.text)
		case f.gist != "":
			minor = append(minor, f.line(f.gist))
		case f.claimed && f.Op == workspace.Added:
			long = append(long, f.line("only this change says that it is generated"))
		default:
			long = append(long, f.line(""))
		}
	}
	var p plain.Page
	if shown.Len() > 0 {
		p.Add(plain.Fence("diff", shown.String()))
	}
	p.Section("Too long to show, and as much a part of the change as the rest:", listing(long))
	p.Section("Also changed. Read one if it matters to your job, or if it is generated and nothing else here explains its change:", listing(minor))
	if long != nil || minor != nil {
		p.Add(hint)
	}
	return p.String()
}

func listing(lines []string) string {
	if more := len(lines) - maxListed; more > 0 {
		return strings.Join(lines[:maxListed], "") + fmt.Sprintf("- and %d more files\n", more)
	}
	return strings.Join(lines, "")
}

// line lists a file with the size of its change, and the places in it.
func (f fileDiff) line(note string) string {
	var added, removed int
	var ranges []string
	for _, h := range f.Hunks {
		added, removed = added+strings.Count(h.Text, "\n+"), removed+strings.Count(h.Text, "\n-")
		ranges = append(ranges, fmt.Sprintf("%d-%d", h.Line, h.Line+max(h.Lines, 1)-1))
	}
	if len(ranges) > maxPlaces {
		ranges = append(ranges[:maxPlaces], "and more")
	}
	line := fmt.Sprintf("- %s, %s, +%d -%d", plain.Code(f.Path), f.Op, added, removed)
	if f.Op == workspace.Modified && f.gist == "" && ranges != nil {
		line += ", lines " + strings.Join(ranges, ", ")
	}
	if note != "" {
		line += ": " + note
	}
	return line + "\n"
}

// diffs lets a panel's members work each diff out once. A nil one keeps nothing.
type diffs struct {
	mu    sync.Mutex
	known map[[2]workspace.Tree]diff
}

func (c *diffs) between(ctx context.Context, repo *workspace.Repo, from, to workspace.Tree) (diff, error) {
	if c == nil {
		return diffOf(ctx, repo, from, to, diffContext)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	key := [2]workspace.Tree{from, to}
	if d, ok := c.known[key]; ok {
		return d, nil
	}
	d, err := diffOf(ctx, repo, from, to, diffContext)
	if err == nil {
		c.known[key] = d
	}
	return d, err
}
