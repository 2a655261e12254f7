// Package sandbox runs commands that nobody has read: an agent's shell, a
// project's checks and its git hooks.
//
// A confined command writes only to the folders that it is given, reads
// toolchains but not the user's secrets, sees none of the environment's keys,
// and has a network of loopback only. Its children end with it.
//
// [Auto] confines them with what the system offers, and [Container] in an image.
//
// Except on Windows and in a container, each command is watched over by a second copy of the
// running program, which this package's init function takes over before main
// starts. Programs and test binaries need no set-up for that.
//
// Most programs only choose a [Sandbox] for an engine or a workspace, or let that
// default to [Auto]. To run a [Command] yourself, call [Sandbox.Run], or [Start] for
// a server. [Grants] widen what one command may reach, and [None] confines nothing.
package sandbox

import (
	"context"
	"errors"
	"io"
)

// ErrUnavailable is what [Auto] returns where commands cannot be confined.
var ErrUnavailable = errors.New("no sandbox can be had on this machine")

// A Sandbox runs commands.
type Sandbox interface {
	// Name says how commands are confined, for people.
	Name() string
	// Shell names the language of [Command.Line]: "sh" or "PowerShell".
	Shell() string
	// Run waits for the command and returns its exit code. The error is for a
	// command that could not be started, or that ctx ended. Either way, no
	// process that it started is left.
	Run(ctx context.Context, c Command) (int, error)
}

// A Command is what to run and what it may reach. All paths are absolute.
type Command struct {
	// Line is run by the shell. If it is empty, Args is run with no shell.
	Line string
	Args []string
	Dir  string
	// Env holds NAME=VALUE pairs, set on top of a minimal environment.
	Env []string
	// Write lists the folders that the command may change.
	Write []string
	// Read lists what it may read besides the system and the toolchains.
	Read []string
	// Hide lists folders that stay unreadable even if they lie among the
	// system's. What Write and Read name inside them can still be used.
	Hide []string
	// Scratch is a writable folder for its home and temporary files. If it is
	// empty, the command gets one that ends with it.
	Scratch string
	// Cache is a writable folder for build caches, which outlives the command.
	Cache  string
	Grants Grants

	// Stdin is empty if nil, and output is dropped if its writer is nil.
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// serves says that the end of Stdin asks the command to end; see [Start].
	serves bool
}

// Grants widen the sandbox for one command that the user configured.
type Grants struct {
	// Env names the variables that are passed on from the user's environment.
	Env []string `json:"env,omitempty"`
	// Read lists paths that may be read. "~/" is the user's home.
	Read    []string `json:"read,omitempty"`
	Network bool     `json:"network,omitempty"`
	// Docker opens the Docker socket, and with it the network and the whole machine.
	Docker bool `json:"docker,omitempty"`
}

func (g Grants) online() bool { return g.Network || g.Docker }
