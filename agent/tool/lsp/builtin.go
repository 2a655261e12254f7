package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/lockflight/lockflight/agent/tool"
	"github.com/lockflight/lockflight/internal/lazy"
)

// improved returns those of the named built-in tools that gain by a server.
func (n *Navigator) improved(names, types []string) (tools []tool.Tool) {
	for _, name := range names {
		t, _ := tool.Builtin(name)
		switch name {
		case "grep":
			t = n.hinting(t)
			t.Description += " For a name in " + strings.Join(types, " ") + " files, references is better."
		case "list_files":
			t.Description += " To find a name, use definition."
		case "edit_file", "write_file":
			t = n.Checking(t)
		default:
			continue
		}
		tools = append(tools, t)
	}
	return tools
}

var (
	bareName    = lazy.MustCompile(`^(?:\\b)?([\pL_][\pL\pN_]*)(?:\\b|\\\()?$`)
	matchedFile = lazy.MustCompile(`(?m)^(.+?):\d+:`)
)

// hinting makes grep say, of a bare name that it found in covered code, what answers better.
func (n *Navigator) hinting(grep tool.Tool) tool.Tool {
	run := grep.Run
	grep.Run = func(ctx context.Context, env tool.Env, arguments []byte) (string, error) {
		text, err := run(ctx, env, arguments)
		var args struct{ Pattern string }
		_ = json.Unmarshal(arguments, &args) // grep has reported what is wrong with them
		if name := bareName.FindStringSubmatch(args.Pattern); err == nil && name != nil {
			for _, m := range matchedFile.FindAllStringSubmatch(text, -1) {
				if n.keeperOf(m[1]) != nil {
					return text + fmt.Sprintf("[this matches text; references with one of these paths and the symbol %s gives its real uses]\n", name[1]), nil
				}
			}
		}
		return text, err
	}
	return grep
}

// Checking returns a tool that changes one file, such as edit_file, with the
// errors that a call causes added to its result. A server's failure never fails the call.
func (n *Navigator) Checking(edit tool.Tool) tool.Tool {
	run := edit.Run
	edit.Run = func(ctx context.Context, env tool.Env, arguments []byte) (string, error) {
		file := edit.File(env, arguments)
		k := n.keeperOf(file)
		if k == nil {
			return run(ctx, env, arguments)
		}
		before, _ := read(n.ws, file) // a new file has no text
		text, err := run(ctx, env, arguments)
		if err != nil {
			return text, err
		}
		n.prepared.Do(func() {
			// Without the dependencies, each new import would be an error. The shell reports a failure.
			_, _ = n.ws.Prepare(ctx), n.Close()
		})
		caused, err := k.use(ctx, func(ctx context.Context, s *session) (string, error) { return s.caused(ctx, file, before.Text) })
		if err != nil {
			caused = "[not checked for errors: " + brief(err.Error()) + "]"
		}
		return strings.TrimSpace(text + "\n" + caused), context.Cause(ctx)
	}
	return edit
}
