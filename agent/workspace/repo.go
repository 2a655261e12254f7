package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/memo"
)

// A Repo is the user's git repository. Its checkout, index, stash and current
// branch are only ever read.
type Repo struct {
	// Root is the top of the user's checkout.
	Root string
	// GitDir is the folder that all of the repository's worktrees share.
	GitDir string

	registering sync.Mutex // git's list of worktrees is not safe to change in parallel
	reads       memo.Cache[string]
}

// ErrNoRepository is in the error of [Find] for a folder that no repository holds.
var ErrNoRepository = errors.New("not in a git repository")

// Find returns the repository that holds dir. It fails if [CheckGit] does.
func Find(ctx context.Context, dir string) (*Repo, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder; name the folder of a git repository", dir)
	}
	checked := make(chan error, 1)
	go func() { checked <- CheckGit(ctx) }()
	out, err := git{dir: dir}.text(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
	switch unfit := <-checked; {
	case unfit != nil:
		return nil, unfit
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		abs, _ := filepath.Abs(dir) // dir exists, so this cannot fail
		return nil, fmt.Errorf("%s is %w; go to one, or run `git init` and commit", abs, ErrNoRepository)
	case err != nil:
		return nil, err
	}
	lines := strings.Split(out, "\n")
	if len(lines) != 2 {
		return nil, fmt.Errorf("the path of %q has a line break in it; move the repository", dir)
	}
	return &Repo{Root: filepath.Clean(lines[0]), GitDir: filepath.Clean(lines[1])}, nil
}

// Git runs git in the user's checkout, with the user's settings and credentials
// but no hooks and no prompts. It returns the output without its last line end.
func (r *Repo) Git(ctx context.Context, args ...string) (string, error) {
	return r.git().text(ctx, args...)
}

func (r *Repo) git() git { return git{dir: r.Root} }

// readTrees returns the output of a git command that depends on those trees
// alone. It is remembered unless one is named by a ref, which could move.
func (r *Repo) readTrees(key string, trees []Tree, read func() ([]byte, error)) (string, error) {
	compute := func() (string, int, error) {
		out, err := read()
		return string(out), len(out), err
	}
	if slices.ContainsFunc(trees, Tree.symbolic) {
		out, _, err := compute()
		return out, err
	}
	return r.reads.Get(fmt.Sprint(trees, key), compute)
}

// git is the setting of one call of the program.
type git struct {
	dir   string
	env   []string
	stdin string
	// config holds more -c flags.
	config []string
	// inherit is kept open by git, so that its lock outlasts a killed driver.
	inherit *os.File
	// outcomes lists the exit codes, besides 0, that are an answer and no failure.
	outcomes []int
	// strict asks for errSkipped where git would pass over a file that it may not reach.
	strict bool
}

var errSkipped = errors.New("git could not look at every file")

// located lists the variables that would point git at another repository, as
// they do when lockflight is started from a hook.
var located = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_NAMESPACE"}

// settings turn off whatever would run other code or hide a file's change.
var settings = []string{
	"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=", "-c", "core.ignoreStat=false",
	"-c", "core.trustctime=true", "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false",
	"-c", "core.safecrlf=false", "-c", "core.longpaths=true", "-c", "core.quotePath=false",
	"-c", "submodule.recurse=false", "-c", "gc.auto=0", "-c", "core.checkStat=default",
	// These use every core for a large checkout.
	"-c", "core.preloadIndex=true", "-c", "checkout.workers=0",
}

// unfiltered returns the flags that turn off every filter that the user has
// set up. Which files a filter gets is up to .gitattributes, which agents write.
func (g git) unfiltered(ctx context.Context) ([]string, error) {
	keys, err := g.fields(ctx, "config", "-z", "--list", "--name-only")
	var flags []string
	for _, key := range keys {
		if strings.HasPrefix(key, "filter.") {
			flags = append(flags, "-c", key+"=")
		}
	}
	return flags, err
}

func (g git) input(stdin string) git {
	g.stdin = stdin
	return g
}

func (g git) run(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(settings, g.config, args)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(located, name)
	})
	cmd.Env = slices.Concat(cmd.Env, []string{"GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1", "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C"}, g.env)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = g.dir, strings.NewReader(g.stdin), &stdout, &stderr
	cmd.WaitDelay = 5 * time.Second
	detach(cmd, g.inherit)
	if err := cmd.Run(); err != nil && !slices.Contains(g.outcomes, cmd.ProcessState.ExitCode()) {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, asOutage(args[0], fmt.Errorf("git %s: %w: %s", args[0], err, plain.Clip(plain.Line(plain.Mask(stderr.String())), 2000)))
	}
	if g.strict && strings.Contains(stderr.String(), "Permission denied") {
		return nil, errSkipped
	}
	return stdout.Bytes(), nil
}

func (g git) text(ctx context.Context, args ...string) (string, error) {
	out, err := g.run(ctx, args...)
	return strings.TrimRight(string(out), "\r\n"), err
}

// fields runs a command whose output is separated by NUL.
func (g git) fields(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.run(ctx, args...)
	return fieldsOf(string(out)), err
}

func fieldsOf(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}
