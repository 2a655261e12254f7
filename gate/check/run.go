package check

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/plain"
)

func (c Command) limit() time.Duration { return cmp.Or(c.Timeout, workspace.DefaultTimeout) }

// in returns a line to run with the command's folder and grants.
func (c Command) in(line string) workspace.Command {
	return workspace.Command{
		Line: line, Dir: filepath.FromSlash(c.Dir), Timeout: c.limit(),
		Grants: sandbox.Grants{Env: c.Env, Read: c.Read, Network: c.Network, Docker: c.Docker},
	}
}

// A trial is one run of one test command.
type trial struct {
	tree    workspace.Tree
	command Command
	// only narrows the run to some tests, where the command allows.
	only []Test
	// again asks for a second run, to tell a flaky test.
	again bool
	// since asks for a run that comes after those on another tree.
	since workspace.Tree
	// planted holds files to write over the tree's, for this run alone.
	planted map[string]string
	// deadline, if set, ends the run with errOutOfTime.
	deadline time.Time
	// meanwhile, if set, is called as the command starts.
	meanwhile func()
}

var errOutOfTime = errors.New("out of time")

// try returns the recorded result of a trial, or runs it. A setup that fails
// and a runner that is broken on the base are errors, and so are not recorded.
func (p *project) try(ctx context.Context, t trial) (result, error) {
	if t.command.Via == CI {
		return p.ask(ctx, t.command, t.tree)
	}
	line := t.command.line(p.shell, t.only)
	key := "test-" + digest(t.tree, t.command, p.user.Setup, line, t.again, t.since, t.planted)
	return journal.Once(ctx, journal.KindCheck, key, func(ctx context.Context) (r result, err error) {
		var listing sync.WaitGroup
		defer listing.Wait()
		listing.Go(func() { _, _ = p.repo.Files(ctx, t.tree) }) // so that it is at hand once the files are
		err = p.ws.Isolated(ctx, t.tree, func(checkout *workspace.Checkout) error {
			if err := p.setUp(ctx, checkout, t.tree); err != nil {
				return err
			}
			r, err = p.execute(ctx, checkout, t, line)
			return err
		})
		if err == nil && t.tree == p.base && t.only == nil && !t.again {
			err = p.usable(t.command, r)
		}
		return r, err
	})
}

func (p *project) execute(ctx context.Context, checkout *workspace.Checkout, t trial, line string) (_ result, err error) {
	files, err := p.list(ctx, t.tree)
	if err != nil {
		return result{}, err
	}
	c, dir := t.command, filepath.Join(checkout.Dir(), t.command.Dir)
	if _, err := os.Stat(dir); err != nil {
		return result{Exit: 1, Output: "there is no folder " + c.Dir}, nil
	}
	if err := plant(checkout.Dir(), t.planted); err != nil {
		return result{}, err
	}
	// A report that was committed, or left by setup, is not this run's.
	if err := eachReport(dir, c.Reports, func(root *os.Root, name string, _ int64) error { return root.Remove(name) }); err != nil {
		return result{}, err
	}
	reports, err := tempDir()
	if err != nil {
		return result{}, err
	}
	defer func() { err = errors.Join(err, workspace.RemoveAll(reports)) }()
	if slices.ContainsFunc(files.paths, func(file string) bool { return path.Base(file) == "go.mod" }) {
		// Go takes no result from its cache, even behind a script.
		line = p.shell.either(`export GOFLAGS="$GOFLAGS -count=1"; `, `$env:GOFLAGS += " -count=1"; `) + line
	}
	printed, written := newReader(files, checkout.Seen(), c.Dir), newReader(files, checkout.Seen(), c.Dir)
	stdout := &lines{events: printed.goEvents(), rest: capped{limit: maxReport / 8}}
	command := c.in(line)
	command.Env, command.Write, command.Stdout = []string{reportsVariable + "=" + reports}, []string{reports}, stdout
	if !t.deadline.IsZero() {
		if command.Timeout = min(command.Timeout, time.Until(t.deadline)); command.Timeout <= 0 {
			return result{}, errOutOfTime
		}
	}
	if t.meanwhile != nil {
		t.meanwhile()
	}
	ran, err := checkout.Run(ctx, command)
	if err != nil {
		return result{}, err
	} else if ran.TimedOut && command.Timeout < c.limit() {
		return result{}, errOutOfTime
	}
	output := stdout.finish()
	if c.isCargo() {
		printed.readCargo(output)
	}
	written.readFiles(reports, c.ownReport())
	if len(c.Reports) > 0 {
		written.readFiles(dir, c.Reports...)
	}
	r := written.result
	// Where there should be report files, what tests print is not a report.
	if goJSON.MatchString(c.Run) || c.isCargo() || !c.reports() && !r.Reported {
		r.Reported, r.Cases, r.Broken = r.Reported || printed.Reported, append(r.Cases, printed.Cases...), append(r.Broken, printed.Broken...)
	}
	slices.SortStableFunc(r.Broken, func(a, b brokenUnit) int { return cmp.Compare(a.File, b.File) })
	if r.Exit, r.TimedOut = ran.Exit, ran.TimedOut; !r.clean() || len(r.Cases) == 0 {
		r.Output = ends(scrub(ends(output, 16*maxOutput)+"\n"+ran.Output, checkout.Seen()), maxOutput)
	}
	for _, c := range r.Cases {
		if r.Hint == "" && c.Message != "" {
			r.Hint = sandbox.Denial(c.Message)
		}
	}
	return r, nil
}

func plant(dir string, files map[string]string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	for name, text := range files {
		err = errors.Join(err, root.MkdirAll(filepath.Dir(name), 0o755), root.WriteFile(name, []byte(text), 0o644))
	}
	return errors.Join(err, root.Close())
}

// tempDir returns a new folder by its real path, which is how sandboxes know it.
func tempDir() (string, error) {
	dir, err := os.MkdirTemp("", "lockflight-check-")
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// lines splits standard output into Go's events and the rest.
type lines struct {
	events *goEvents
	rest   capped
	open   []byte
}

const maxLine = 1 << 20

func (l *lines) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if l.open = append(l.open, part...); part[len(part)-1] == '\n' || len(l.open) > maxLine {
			l.flush()
		}
	}
	return len(p), nil
}

func (l *lines) flush() {
	if !l.events.take(strings.TrimPrefix(string(l.open), "\ufeff")) {
		_, _ = l.rest.Write(l.open) // it never fails
	}
	l.open = l.open[:0]
}

// finish returns what was not an event.
func (l *lines) finish() string {
	l.flush()
	l.events.finish()
	return plain.Mask(plain.Printable(l.rest.data.String()))
}
