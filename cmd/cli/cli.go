package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/cmd/cli/screen"
	"github.com/lockflight/lockflight/drift"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/flows"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// Options are the optional settings of [Main].
type Options struct {
	// Args, without the program's name, are the process's if nil. So are the streams.
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Version is what --version prints. The default comes from the build.
	Version string

	// Deliver extends the flow of the deliver command.
	Deliver *flows.DeliverOptions
	// Flows are more flows whose runs can be approved, resumed and replayed.
	Flows []orchestrator.Flow
	// Commands start the program's own flows, which need not be in Flows too.
	Commands []Command

	// Tracker opens the program's own tracker for the checkout at root, in place
	// of the one that is configured or detected.
	Tracker func(ctx context.Context, root string) (tracker.Tracker, error)
	// Backend serves the runs for which no model is configured.
	Backend agent.Backend
	// Extensions wrap every run's backend.
	Extensions []orchestrator.Extension
	// Scanners join the stock ones, in the drift command and in the flows' drift gate.
	Scanners []*drift.Scanner
}

// errStopped ends the context of a command that got a signal.
var errStopped = errors.New("it was interrupted")

// Main runs one command and returns its exit code. An interrupt or SIGTERM stops
// the command cleanly. After a second one Main returns at once, with work still
// under way, and the caller should exit.
func Main(opts *Options) int {
	a := newApp(*cmp.Or(opts, new(Options)))
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	ctx, stop := context.WithCancelCause(tracker.WithSignIns(context.Background(), a.auditSignIn))
	defer stop(nil)

	done := make(chan error, 1)
	go func() { done <- a.execute(ctx) }()
	for {
		select {
		case err := <-done:
			return a.exit(err)
		case <-signals:
			if ctx.Err() != nil {
				return a.exit(errors.New("quit without waiting; a run goes on from its last recorded step with " + a.command("resume", a.drivenRun())))
			}
			if a.driven.Load() != nil {
				a.progress.Note(screen.Warning, "Stopping once the calls under way are recorded. Press Ctrl-C again to quit now.")
			}
			stop(errStopped)
		}
	}
}
