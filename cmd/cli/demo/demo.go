// Package demo is a small Go repository with a bug, and a script of model
// replies that delivers the fix. The first fix is wrong, and claims success.
//
// It is what "lockflight demo" runs. To try a program of your own with no key, open
// an engine on what [Create] makes, and give [Script] to agenttest.Backend.
package demo

import (
	"context"
	"embed"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/lockflight/lockflight/agent/workspace"
)

// The names that a run of the demo goes by.
const (
	// Item is the path of the sample's work item.
	Item = "7.md"
	// Model is the spec under which a run keeps the [Script].
	Model = "scripted:demo"
)

// Each name ends in .txt, since a folder with a go.mod cannot be embedded.
//
//go:embed sample
var sample embed.FS

// Create makes the sample repository, with one commit, in an empty folder.
func Create(ctx context.Context, dir string) error {
	files, err := fs.ReadDir(sample, "sample")
	if err != nil {
		return err
	}
	for _, file := range files {
		data, err := sample.ReadFile("sample/" + file.Name())
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, strings.TrimSuffix(file.Name(), ".txt")), data, 0o644); err != nil {
			return err
		}
	}
	repo := workspace.Repo{Root: dir}
	// The repository's own settings keep the user's hooks and signing out of it.
	for _, args := range [][]string{
		{"init", "--template=", "--initial-branch=main"},
		{"config", "user.name", "lockflight demo"},
		{"config", "user.email", "demo@example.com"},
		{"config", "commit.gpgSign", "false"},
		{"config", "core.autocrlf", "false"},
		{"config", "core.hooksPath", ".git/hooks"},
		{"add", "--force", "."},
		{"commit", "--message", "Make slugs of titles"},
	} {
		if _, err := repo.Git(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}
