package repo

import (
	"context"
	"slices"
	"strings"
)

// maxVersions is about how many old versions of files one search reads.
const maxVersions = 6000

// A Trace is the last version of a file that held something.
type Trace struct {
	Removal
	// Before is that version's text, and After the next one's.
	Before, After string
}

// Last searches old versions of the wanted files, the newest first, and returns
// a trace of each thing that find names in one. In a long history it reads every
// deleted file, and an even sample of the other versions.
func (h *History) Last(ctx context.Context, wanted func(path string) bool, find func(path string, text []byte) []string) map[string]Trace {
	byPath := map[string][]version{}
	var versions []version
	for _, v := range h.versions {
		if wanted(v.path) {
			versions, byPath[v.path] = append(versions, v), append(byPath[v.path], v)
		}
	}
	step, seen := len(versions)/maxVersions+1, map[string]int{}
	traces := map[string]Trace{}
	var buf []byte
	for _, v := range versions {
		n := seen[v.path]
		if seen[v.path]++; ctx.Err() != nil || !v.deleted && n%step != 0 {
			continue
		}
		data, err := h.repo.blobs.read(v.blob, buf)
		if err != nil {
			h.repo.blobs.close() // git gives up on an object that a partial clone lacks
			break
		}
		buf = data
		for _, thing := range find(v.path, searchable(data)) {
			if _, ok := traces[thing]; !ok {
				traces[thing] = h.trace(byPath[v.path][:n+1], step, func(text string) bool { return slices.Contains(find(v.path, []byte(text)), thing) })
			}
		}
	}
	return traces
}

// Before returns a file's text just before a commit, or "". For a change that
// is not committed, the commit is "".
func (h *History) Before(commit, file string) string {
	if strings.Contains(file, "\n") {
		return ""
	}
	parent := h.head
	if commit != "" {
		parent = commit + "^"
	}
	data, _ := h.repo.blobs.read(parent+":"+file, nil)
	return string(searchable(data))
}

// trace finds the newest of a file's versions that has a thing. The last of
// them has it, and up to step before that were not read.
func (h *History) trace(versions []version, step int, has func(text string) bool) Trace {
	text := func(v version) string {
		data, _ := h.repo.blobs.read(v.blob, nil)
		return strings.ReplaceAll(string(searchable(data)), "\r\n", "\n")
	}
	i := max(0, len(versions)-step)
	for i < len(versions)-1 && !has(text(versions[i])) {
		i++
	}
	v := versions[i]
	t := Trace{Removal: Removal{Commit: v.commit, From: v.path}, Before: text(v)}
	if !v.deleted && i > 0 {
		t.After = text(versions[i-1])
	} else if !v.deleted {
		t.After = h.repo.Text(v.path)
	}
	return t
}
