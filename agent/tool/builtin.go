package tool

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/lockflight/lockflight/handoff/plain"
)

// MaxOutput is about how many bytes a built-in tool returns from one call.
const MaxOutput = 40 << 10

// Every request carries these descriptions, so each word is paid for often.
var builtins = sync.OnceValue(func() []Tool {
	read := builtin("read_file", "Read a file, or its lines from..to. The line numbers are not part of it.", readFile)
	edit := builtin("edit_file", "Replace old, which must occur once in the file, with new.", editFile)
	write := builtin("write_file", "Create or overwrite a file.", writeFile)
	read.File, edit.File, write.File = fileOf, fileOf, fileOf
	sh := builtin("shell", describeShell(Env{}), shell)
	sh.Describe = describeShell
	edit.Changes, write.Changes, sh.Changes = true, true, true
	return []Tool{
		read, edit, write, sh,
		builtin("list_files", "List the files that match a glob, such as src/**/*.go.", listFiles),
		builtin("grep", "Find lines that match an RE2 pattern, in all files or those of a glob. A file is named at its first match.", grep),
	}
})

// Builtin returns the tool of that name: read_file, list_files, grep,
// edit_file, write_file or shell. Each needs a workspace, reaches no file
// outside it, and masks the secrets in what it returns.
func Builtin(name string) (Tool, bool) {
	for _, t := range builtins() {
		if t.Name == name {
			return t, true
		}
	}
	return Tool{}, false
}

func builtin[Args any](name, description string, run func(context.Context, Env, Args) (string, error)) Tool {
	return New(name, description, func(ctx context.Context, env Env, args Args) (string, error) {
		if env.Workspace == nil {
			return "", errors.New("this task has no files")
		}
		out, err := run(ctx, env, args)
		return plain.Mask(out), err
	})
}

func fileOf(env Env, arguments []byte) string {
	var args struct{ Path string }
	if json.Unmarshal(arguments, &args) != nil || env.Workspace == nil {
		return ""
	}
	name, _ := resolve(env.Workspace.Dir(), args.Path) // the call itself reports a bad path
	return name
}

// A page collects lines of output up to [MaxOutput].
type page struct {
	text []byte
	left int // the lines that did not fit
}

// add reports whether the line fitted. Once one has not, no later one does.
func (p *page) add(line string) bool {
	if p.left > 0 || len(p.text)+len(line) > MaxOutput {
		p.left++
		return false
	}
	p.text = append(append(p.text, line...), '\n')
	return true
}

func (p *page) notef(format string, args ...any) {
	p.text = fmt.Appendf(p.text, "["+format+"]\n", args...)
}

func (p *page) String() string { return string(p.text) }
