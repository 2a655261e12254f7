package gate

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/lockflight/lockflight/agent/tool"
	"github.com/lockflight/lockflight/handoff/plain"
)

// diffPage leaves room for a note in a tool's result.
const diffPage = tool.MaxOutput - 1<<10

type readDiffArgs struct {
	Path string `json:"path,omitempty"`
	Page int    `json:"page,omitempty"`
}

// Tools returns read_diff, with which a model reads what Diff only lists, deleted
// lines included. [Reviewer] has it. Give it to another agent as
// [agent.Options.ToolsFor]. Work that changes no file has none.
func (s Submission[In, Out]) Tools() []tool.Tool {
	if len(s.change) == 0 {
		return nil
	}
	// It is there even when all is shown, since tools are the start of the
	// prefix that later rounds share.
	return []tool.Tool{tool.New("read_diff", "Read the diff of a file that is listed but not shown. With no path, list all that changed.",
		func(_ context.Context, _ tool.Env, args readDiffArgs) (string, error) { return s.change.read(args) })}
}

func (d diff) read(args readDiffArgs) (string, error) {
	var text strings.Builder
	if args.Path == "" {
		for _, f := range d {
			text.WriteString(f.line(f.gist))
		}
	} else if i := max(d.index(args.Path), d.index(path.Clean(strings.ReplaceAll(args.Path, `\`, "/")))); i >= 0 {
		text.WriteString(d[i].text)
	} else {
		return "", fmt.Errorf("%q is not a file of the change; leave out path to list those", args.Path)
	}
	pages, n := paged(plain.Mask(text.String())), cmp.Or(args.Page, 1)
	switch {
	case n < 1 || n > len(pages):
		return "", fmt.Errorf("there is no such page; it has pages 1 to %d", len(pages))
	case n < len(pages):
		return fmt.Sprintf("%s\n[page %d of %d; read on with page=%d]", strings.TrimSuffix(pages[n-1], "\n"), n, len(pages), n+1), nil
	}
	return pages[n-1], nil
}

// paged cuts text at the ends of lines, and inside a line that is over a page.
func paged(text string) (pages []string) {
	for len(text) > diffPage {
		end := cmp.Or(strings.LastIndexByte(text[:diffPage], '\n')+1, len(strings.ToValidUTF8(text[:diffPage], "")))
		pages, text = append(pages, text[:end]), text[end:]
	}
	return append(pages, text)
}
