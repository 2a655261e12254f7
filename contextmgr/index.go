package contextmgr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/handoff/plain"
)

// MaxIndex bounds each tier's part of [Selection.Index], in bytes.
const MaxIndex = 6000

// maxDescription bounds a description in the index, in bytes.
const maxDescription = 250

// Entry returns the file's line in an index: the name to read it by, and what it is for.
func (f *File) Entry() string {
	name := f.Path
	if f.Kind == Skill && f.Scope == "." { // another folder may have a skill of the same name
		name = f.Name
	}
	return "- " + plain.Line(name) + ": " + plain.Clip(plain.Line(f.Description), maxDescription) + "\n"
}

// index gives each tier its room, in the order of the files.
func index(offered []*File) (listed, unlisted []*File) {
	used := map[string]int{}
	for _, f := range offered {
		tier := f.Kind.Tier()
		if used[tier] += len(f.Entry()); used[tier] > MaxIndex {
			unlisted = append(unlisted, f)
		} else {
			listed = append(listed, f)
		}
	}
	return listed, unlisted
}

// Text returns the selection as Markdown for a prompt. It is empty if nothing applies.
func (s Selection) Text() string { return joinBlocks(s.Instructions(), s.Index()) }

// Instructions returns the text of the attached files.
func (s Selection) Instructions() string {
	var blocks []string
	for _, a := range s.Attached {
		blocks = append(blocks, a.Markdown())
	}
	return joinBlocks(blocks...)
}

// Index returns the list of what can be read on demand, and of what the budget left out.
func (s Selection) Index() string {
	var blocks []string
	for _, part := range [][2]string{{"skills", "Skills"}, {"instructions", "Rules"}, {"memory", "Notes"}} {
		var list strings.Builder
		for _, f := range s.Listed {
			if f.Kind.Tier() == part[0] {
				list.WriteString(f.Entry())
			}
		}
		more := 0
		for _, f := range s.Unlisted {
			if f.Kind.Tier() == part[0] {
				more++
			}
		}
		if more > 0 {
			fmt.Fprintf(&list, "- and %d more, which a search finds\n", more)
		}
		if part[0] == "memory" && slices.ContainsFunc(s.Listed, func(f *File) bool { return f.Kind == Knowledge }) {
			list.WriteString("\nStart with those in " + KnowledgeBase + ".")
		}
		if list.Len() > 0 {
			blocks = append(blocks, "## "+part[1]+" to read if they bear on your job\n\n"+list.String())
		}
	}
	if len(s.LeftOut) > 0 {
		names := plain.Bullets(s.LeftOut, func(a Attachment) string { return plain.Line(a.Path) })
		blocks = append(blocks, "## Rules that apply, left out for room\n\n"+plain.Clip(names, MaxIndex))
	}
	return joinBlocks(blocks...)
}

func joinBlocks(blocks ...string) string {
	for i, block := range blocks {
		blocks[i] = strings.TrimSpace(block)
	}
	return strings.Join(slices.DeleteFunc(blocks, func(block string) bool { return block == "" }), "\n\n")
}
