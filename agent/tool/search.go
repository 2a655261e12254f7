package tool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lockflight/lockflight/handoff/plain"
)

// maxMatch is how much of a matching line grep shows.
const maxMatch = 300

type listArgs struct {
	Glob string `json:"glob,omitempty"`
}

func listFiles(ctx context.Context, env Env, args listArgs) (string, error) {
	var out page
	names, err := filesMatching(ctx, env, args.Glob)
	for _, name := range names {
		out.add(name)
	}
	if out.left > 0 {
		out.notef("cut: %d more files; narrow the glob", out.left)
	}
	return out.String(), err
}

type grepArgs struct {
	Pattern string `json:"pattern"`
	Glob    string `json:"glob,omitempty"`
}

func grep(ctx context.Context, env Env, args grepArgs) (string, error) {
	pattern, err := regexp.Compile(args.Pattern)
	if err != nil {
		return "", fmt.Errorf("pattern: %w", err)
	}
	names, err := filesMatching(ctx, env, args.Glob)
	if err != nil {
		return "", err
	}
	root, err := os.OpenRoot(env.Workspace.Dir())
	if err != nil {
		return "", err
	}
	defer root.Close() //nolint:errcheck // it is only read
	var out page
	for name := range candidates(ctx, root, names, pattern) {
		if !grepFile(&out, root, name, pattern) {
			out.notef("cut: there are more matches; narrow the pattern or the glob")
			break
		}
	}
	if len(out.text) == 0 {
		out.notef("no line matches")
	}
	return out.String(), context.Cause(ctx)
}

// grepFile adds a file's matching lines, masked, and reports whether all fitted.
func grepFile(out *page, root *os.Root, name string, pattern *regexp.Regexp) bool {
	f, err := load(root, name)
	if errors.Is(err, errTooLarge) {
		return out.add(fmt.Sprintf("[%s was not searched: %v]", name, err))
	}
	for i, line := range f.lines() {
		at := pattern.FindStringIndex(line)
		if at == nil {
			continue
		}
		if !out.add(fmt.Sprintf("%s:%d:%s", name, i+1, excerpt(line, at[0]))) {
			return false
		}
		name = "" // a path is often longer than its line, so it is given once
	}
	return true
}

// excerpt returns a line, or the part of a long one around the offset.
func excerpt(line string, at int) string {
	if len(line) <= maxMatch {
		return line
	}
	from := max(0, at-maxMatch/3)
	return fmt.Sprintf("%s [cut: from byte %d of %d]", strings.ToValidUTF8(plain.Clip(line[from:], maxMatch), ""), from, len(line))
}

// filesMatching returns the files that git does not ignore and that match the
// glob, in order. It is an error if there are none.
func filesMatching(ctx context.Context, env Env, glob string) ([]string, error) {
	glob = strings.TrimPrefix(path.Clean(filepath.ToSlash(glob)), filepath.ToSlash(env.Workspace.Dir())+"/")
	names, err := env.Workspace.Files(ctx)
	switch names = slices.DeleteFunc(names, func(name string) bool { return !matches(glob, name) }); {
	case err != nil || len(names) > 0:
		return names, err
	case !doublestar.ValidatePattern(glob):
		return nil, fmt.Errorf("glob: %q is malformed", glob)
	}
	return nil, fmt.Errorf("no file matches %q; ignored files are left out", glob)
}

// matches reads a glob as models mean it: the name of a folder stands for all
// that is in it, and a glob with no slash matches at any depth.
func matches(glob, name string) bool {
	if glob == "." || name == glob || strings.HasPrefix(name, glob+"/") {
		return true
	}
	if !strings.Contains(glob, "/") {
		name = path.Base(name)
	}
	ok, _ := doublestar.Match(glob, name) // a malformed glob matches nothing
	return ok
}
