package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/lockflight/lockflight/internal/scrub"
)

// grace is how long a process has to end by itself once its input is closed.
const grace = 2 * time.Second

// A Process is a command that is talked to while it runs, such as a server.
// Reads and writes are of its standard output and input.
type Process struct {
	in   *io.PipeWriter
	out  *io.PipeReader
	kill context.CancelFunc
	done chan struct{}
	err  error
}

// Start runs c.Args until they end, ctx ends or the process is closed. The
// streams of c are not used. A failure to start shows as an early end.
func Start(ctx context.Context, box Sandbox, c Command) *Process {
	stdin, in := io.Pipe()
	out, stdout := io.Pipe()
	ctx, kill := context.WithCancel(ctx)
	p, stderr := &Process{in: in, out: out, kill: kill, done: make(chan struct{})}, new(tail)
	c.Stdin, c.Stdout, c.Stderr, c.serves = stdin, stdout, stderr, true
	if _, inImage := box.(*container); len(c.Args) > 0 && !inImage {
		c.Read = slices.Concat(c.Read, installation(c.Args[0]))
	}
	go func() {
		defer kill()
		exit, err := box.Run(ctx, c)
		if p.err = err; err == nil {
			p.err = errors.New(strings.TrimSpace(fmt.Sprintf("it ended with exit code %d. %s", exit, stderr)))
		}
		close(p.done)
		_, _ = stdin.Close(), stdout.Close() // a pipe always closes
	}()
	return p
}

// installation returns what must be readable for a program to start: itself,
// or for one from npm the packages that were installed with it.
func installation(program string) []string {
	path, err := exec.LookPath(program)
	if err != nil {
		return nil
	}
	const packages = string(filepath.Separator) + "node_modules" + string(filepath.Separator)
	if prefix, _, ok := strings.Cut(resolved(path), packages); ok {
		return []string{prefix + packages, path}
	}
	return []string{path}
}

// Read reads from the standard output of the process.
func (p *Process) Read(b []byte) (int, error) { return p.out.Read(b) }

// Write writes to the standard input of the process.
func (p *Process) Write(b []byte) (int, error) { return p.in.Write(b) }

// Close ends the input, and soon after that every process of the command. It
// returns once they are gone.
func (p *Process) Close() error {
	err := p.in.Close()
	go io.Copy(io.Discard, p.out) //nolint:errcheck // this only keeps last words from blocking it
	defer time.AfterFunc(grace, p.kill).Stop()
	<-p.done
	return err
}

// Err returns nil while the process runs, and after that how it ended, with the
// last that it wrote to standard error.
func (p *Process) Err() error {
	select {
	case <-p.done:
		return p.err
	default:
		return nil
	}
}

// A tail keeps the end of a stream: far more than is shown, so that a secret is
// masked before it is cut.
type tail struct{ data []byte }

func (t *tail) Write(b []byte) (int, error) {
	const kept = 16 << 10
	if t.data = append(t.data, b...); len(t.data) > 2*kept {
		t.data = t.data[:copy(t.data, t.data[len(t.data)-kept:])]
	}
	return len(b), nil
}

func (t *tail) String() string {
	return scrub.Line(t.words() + " " + Denial(scrub.Mask(string(t.data))))
}

func (t *tail) words() string {
	const shown = 500
	text := scrub.Mask(string(t.data))
	return scrub.Line(strings.ToValidUTF8(text[max(0, len(text)-shown):], ""))
}
