//go:build unix

// Package teamtest starts real PostgreSQL and Temporal servers on loopback, for tests.
package teamtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/internal/testenv"
)

// A Server is a process that is stopped when its test ends.
type Server struct {
	// Address is what a client is given.
	Address string

	t       testing.TB
	dir     string
	account *syscall.Credential
	args    []string
	// ready is what it prints once it serves, and stop the signal that ends it abruptly.
	ready string
	stop  syscall.Signal

	cmd   *exec.Cmd
	ended chan struct{}
}

// Postgres starts a server with an empty database.
func Postgres(t testing.TB) *Server {
	t.Helper()
	program, err := filepath.EvalSymlinks(testenv.Need(t, "postgres"))
	require.NoError(t, err)
	dir, err := os.MkdirTemp("", "postgres") //nolint:usetesting // another account cannot reach into the test's own
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	port := freePort(t)
	s := &Server{
		Address: "postgres://lockflight@127.0.0.1:" + port + "/postgres?sslmode=disable", t: t, dir: dir,
		args:  []string{program, "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-c", "fsync=off"},
		ready: "ready to accept connections", stop: syscall.SIGQUIT,
	}
	if os.Getuid() == 0 { // PostgreSQL does not run as root
		nobody, err := user.Lookup("nobody")
		require.NoError(t, err)
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		require.NoError(t, os.Chown(dir, uid, gid))
		s.account = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)} //nolint:gosec // ids fit
	}
	out, err := s.command(filepath.Join(filepath.Dir(program), "initdb"), "-D", "data", "-U", "lockflight", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput()
	require.NoError(t, err, "%s", out)
	t.Cleanup(s.Stop)
	s.Start()
	return s
}

// Temporal starts a server that keeps its state in a file.
func Temporal(t testing.TB) *Server {
	t.Helper()
	port := freePort(t)
	s := &Server{
		Address: "127.0.0.1:" + port, t: t, dir: t.TempDir(), ready: "Server:", stop: syscall.SIGKILL,
		args: []string{testenv.Need(t, "temporal"), "server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port, "--db-filename", "temporal.db"},
	}
	t.Cleanup(s.Stop)
	s.Start()
	return s
}

// portsTried keeps the servers of one process apart.
var portsTried atomic.Int64

// freePort returns a port below those that the system hands out. One of those could
// go to any other socket before the server starts, or while it is stopped.
func freePort(t testing.TB) string {
	const lowest, span, perProcess, tries = 10000, 20000, 101, 100
	var err error
	for range tries {
		port := fmt.Sprint(lowest + (int64(os.Getpid())*perProcess+portsTried.Add(1))%span)
		var listener net.Listener
		if listener, err = new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:"+port); err == nil {
			require.NoError(t, listener.Close())
			return port
		}
	}
	t.Fatalf("no port is free: %v", err)
	return ""
}

func (s *Server) command(args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...) //nolint:noctx // Stop ends it
	cmd.Dir, cmd.Env = s.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.account}
	return cmd
}

// Start starts a stopped server on its old data, and waits until it serves.
func (s *Server) Start() {
	s.t.Helper()
	log, err := os.Create(filepath.Join(s.dir, "log"))
	require.NoError(s.t, err)
	cmd, ended := s.command(s.args...), make(chan struct{})
	cmd.Stdout, cmd.Stderr = log, log
	require.NoError(s.t, cmd.Start())
	require.NoError(s.t, log.Close())
	s.cmd, s.ended = cmd, ended
	go func() {
		_ = cmd.Wait() // it ends by a signal
		close(ended)
	}()
	for deadline := time.After(5 * time.Minute); ; {
		said, err := os.ReadFile(log.Name())
		require.NoError(s.t, err)
		if strings.Contains(string(said), s.ready) {
			return
		}
		select {
		case <-ended:
			said, _ = os.ReadFile(log.Name())
			s.t.Fatalf("%s ended:\n%s", s.args[0], said)
		case <-deadline:
			s.t.Fatalf("%s did not start:\n%s", s.args[0], said)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// Stop ends the server as a crash would.
func (s *Server) Stop() {
	if s.cmd != nil {
		_ = s.cmd.Process.Signal(s.stop) // it may have ended
		<-s.ended
	}
}
