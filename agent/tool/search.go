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
	err := eachFile(ctx, env, args.Glob, func(_ *os.Root, name string) bool {
		out.add(name)
		return true
	})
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
	var out page
	err = eachFile(ctx, env, args.Glob, func(root *os.Root, name string) bool {
		f, err := load(root, name)
		if errors.Is(err, errTooLarge) {
			return out.add(fmt.Sprintf("[%s was not searched: %v]", name, err))
		}
		// Most files have no match, and need not be masked.
		if err != nil || !slices.ContainsFunc(strings.Split(lineFeeds(f.text), "\n"), pattern.MatchString) {
			return true
		}
		for i, line := range f.lines() {
			at := pattern.FindStringIndex(line)
			if at == nil {
				continue
			}
			if !out.add(fmt.Sprintf("%s:%d:%s", name, i+1, excerpt(line, at[0]))) {
				out.notef("cut: there are more matches; narrow the pattern or the glob")
				return false
			}
			name = "" // a path is often longer than its line, so it is given once
		}
		return true
	})
	if len(out.text) == 0 {
		out.notef("no line matches")
	}
	return out.String(), err
}

// excerpt returns a line, or the part of a long one around the offset.
func excerpt(line string, at int) string {
	if len(line) <= maxMatch {
		return line
	}
	from := max(0, at-maxMatch/3)
	return fmt.Sprintf("%s [cut: from byte %d of %d]", strings.ToValidUTF8(plain.Clip(line[from:], maxMatch), ""), from, len(line))
}

// eachFile visits the files that git does not ignore and that match the glob,
// in order, until visit returns false.
func eachFile(ctx context.Context, env Env, glob string, visit func(root *os.Root, name string) bool) error {
	dir := env.Workspace.Dir()
	glob = strings.TrimPrefix(path.Clean(filepath.ToSlash(glob)), filepath.ToSlash(dir)+"/")
	names, err := env.Workspace.Files(ctx)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // it is only read
	slices.Sort(names)
	found := false
	for _, name := range slices.Compact(names) {
		if !matches(glob, name) {
			continue
		}
		if _, err := root.Lstat(name); err != nil {
			continue // git still lists a file that was just deleted
		}
		if found = true; !visit(root, name) || ctx.Err() != nil {
			break
		}
	}
	switch {
	case found:
		return context.Cause(ctx)
	case !doublestar.ValidatePattern(glob):
		return fmt.Errorf("glob: %q is malformed", glob)
	}
	return fmt.Errorf("no file matches %q; ignored files are left out", glob)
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
