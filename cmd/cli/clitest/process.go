package clitest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/orchestrator"
)

// patience bounds every wait, so that a hang fails with the command's output.
const patience = 5 * time.Minute

// Run runs the command with no input, and waits for its end.
func (p *Project) Run(args ...string) Result {
	p.t.Helper()
	return p.Pipe("", args...)
}

// Pipe is [Project.Run] with text on standard input.
func (p *Project) Pipe(input string, args ...string) Result {
	p.t.Helper()
	return p.start(input, args).Wait()
}

// Start starts the command. It is killed at the end of the test.
func (p *Project) Start(args ...string) *Process {
	p.t.Helper()
	return p.start("", args)
}

// Command returns the command unstarted, for a test that needs its streams.
func (p *Project) Command(args ...string) *exec.Cmd {
	meet()
	cmd := exec.CommandContext(p.t.Context(), self, args...)
	cmd.Dir, cmd.WaitDelay = p.Dir, 10*time.Second
	for name, value := range p.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

func (p *Project) start(input string, args []string) *Process {
	p.t.Helper()
	c := &Process{t: p.t, cmd: p.Command(args...), ended: make(chan struct{})}
	c.cmd.Stdin, c.cmd.Stdout, c.cmd.Stderr = strings.NewReader(input), &c.stdout, &c.stderr
	require.NoError(p.t, c.cmd.Start())
	go func() {
		_ = c.cmd.Wait() // the exit code says it
		meet()
		close(c.ended)
	}()
	p.t.Cleanup(func() { <-c.ended })
	return c
}

// A Process is a command that was started.
type Process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr buffer
	ended          chan struct{}
}

// Wait waits for the end of the process.
func (c *Process) Wait() Result {
	c.t.Helper()
	select {
	case <-c.ended:
	case <-time.After(patience):
		c.t.Fatalf("%q did not end:\n%s", c.cmd.Args[1:], c.Output())
	}
	return Result{c.cmd.ProcessState.ExitCode(), c.stdout.String(), c.stderr.String(), c.cmd.Args[1:], c.t}
}

// Kill ends the process at once, and returns when it is gone. Any goroutine may call it.
func (c *Process) Kill() {
	_ = c.cmd.Process.Kill() // it may have ended
	<-c.ended
}

// Interrupt does what Ctrl-C does. Windows has no way to.
func (c *Process) Interrupt() {
	c.t.Helper()
	require.NoError(c.t, c.cmd.Process.Signal(os.Interrupt))
}

// Terminate sends SIGTERM. Windows has no way to.
func (c *Process) Terminate() {
	c.t.Helper()
	require.NoError(c.t, c.cmd.Process.Signal(syscall.SIGTERM))
}

// Output returns standard output and then standard error, so far.
func (c *Process) Output() string { return c.stdout.String() + c.stderr.String() }

// Await waits until the output has the text.
func (c *Process) Await(text string) {
	c.t.Helper()
	c.Until(func() bool { return strings.Contains(c.Output(), text) })
}

// Until waits for a condition, and fails if the process ends without it.
func (c *Process) Until(holds func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); {
		select {
		case <-c.ended:
			require.True(c.t, holds(), "%q ended too soon:\n%s", c.cmd.Args[1:], c.Output())
			return
		case <-time.After(20 * time.Millisecond):
			if time.Now().After(deadline) {
				c.t.Fatalf("%q never got there:\n%s", c.cmd.Args[1:], c.Output())
			}
		}
	}
}

// A Result is how a command ended.
type Result struct {
	// Code is -1 after a signal.
	Code           int
	Stdout, Stderr string

	args []string
	t    testing.TB
}

// String returns the exit code and both streams, for a failure's message.
func (r Result) String() string {
	return fmt.Sprintf("%q: exit %d\nstdout:\n%s\nstderr:\n%s", r.args, r.Code, r.Stdout, r.Stderr)
}

// Exits requires the exit code.
func (r Result) Exits(code int) Result {
	r.t.Helper()
	require.Equal(r.t, code, r.Code, "%s", r)
	return r
}

// Refused requires exit 2, and one line on standard error that has all the words.
func (r Result) Refused(words ...string) Result {
	r.t.Helper()
	require.Equal(r.t, 1, strings.Count(r.Exits(2).Stderr, "\n"), "%s", r)
	for _, word := range words {
		require.Contains(r.t, r.Stderr, word)
	}
	return r
}

// Run returns the run that a command printed under --json.
func (r Result) Run() orchestrator.Run {
	r.t.Helper()
	return JSON[orchestrator.Run](r)
}

// JSON requires that standard output is one JSON value, and returns it.
func JSON[T any](r Result) (value T) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal([]byte(r.Stdout), &value), "%s", r)
	return value
}

// A buffer can be read while a process writes to it.
type buffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *buffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
