package compat_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/cmd/cli/clitest"
	"github.com/lockflight/lockflight/internal/testenv"
)

func TestMain(m *testing.M) { clitest.Main(m, nil) }

// recordedAt is the folder in which every archive was written.
const recordedAt = "/tmp/fixture"

// The repositories in an archive.
const (
	shop    = "shop"
	watched = "watched"
)

// stateOf returns a repository's folder of state. It does not ask the engine,
// since a release that looked elsewhere would lose every run.
func stateOf(root, repo string) string {
	return filepath.Join(root, "state", "repos", fmt.Sprintf("%s-%.4x", repo, sha256.Sum256([]byte(filepath.Join(root, repo, ".git")))))
}

// A fixture is an unpacked archive, with today's command in its shop.
type fixture struct {
	*clitest.Project
	root string
}

// eachRelease runs a test on a fresh copy of each archive.
func eachRelease(t *testing.T, test func(*testing.T, fixture)) {
	t.Parallel()
	archives, err := filepath.Glob("testdata/*.tar.gz")
	require.NoError(t, err)
	require.NotEmpty(t, archives)
	for _, archive := range archives {
		t.Run(strings.TrimSuffix(filepath.Base(archive), ".tar.gz"), func(t *testing.T) {
			t.Parallel()
			root, err := filepath.EvalSymlinks(t.TempDir())
			require.NoError(t, err)
			unpack(t, archive, root)
			test(t, open(t, root, script(nil)))
		})
	}
}

func open(t *testing.T, root string, plays agenttest.Script) fixture {
	testenv.Need(t, "node")
	p := clitest.New(t, nil, plays)
	p.Dir, p.State = filepath.Join(root, shop), filepath.Join(root, "state")
	p.Env["LOCKFLIGHT_HOME"] = p.State
	return fixture{p, root}
}

func (f fixture) read(t *testing.T, path string) string {
	data, err := os.ReadFile(filepath.Join(f.root, path))
	require.NoError(t, err)
	return string(data)
}

// unpack moves an archive to root. Only git's pointers between a repository and
// its worktrees are rewritten; all else is as the release left it.
func unpack(t *testing.T, archive, root string) {
	data, err := os.ReadFile(archive)
	require.NoError(t, err)
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	require.NoError(t, err)
	moved := strings.NewReplacer(stateOf(recordedAt, shop), stateOf(root, shop), stateOf(recordedAt, watched), stateOf(root, watched), recordedAt, root)
	for files := tar.NewReader(unzipped); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		require.NoError(t, err)
		path, mode := moved.Replace(filepath.Join(recordedAt, header.Name)), header.FileInfo().Mode()
		if mode.IsDir() {
			require.NoError(t, os.MkdirAll(path, mode.Perm()))
			continue
		}
		content, err := io.ReadAll(files)
		require.NoError(t, err)
		if name := filepath.Base(path); name == ".git" || name == "gitdir" || name == "pointer" || name == "alternates" {
			content = []byte(moved.Replace(string(content)))
		}
		require.NoError(t, os.WriteFile(path, content, mode.Perm()))
	}
}

// pack writes all under [recordedAt] to a new archive, without owners or times.
// It fails if a file has one of the private texts.
func pack(t *testing.T, archive string, private ...string) {
	var packed bytes.Buffer
	zipped, err := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	require.NoError(t, err)
	files, tree := tar.NewWriter(zipped), os.DirFS(recordedAt)
	require.NoError(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		require.NoError(t, err)
		info, err := entry.Info()
		require.NoError(t, err)
		header := &tar.Header{Name: name, Mode: int64(info.Mode().Perm()), Typeflag: tar.TypeDir}
		var content []byte
		if !entry.IsDir() {
			content, err = fs.ReadFile(tree, name)
			require.NoError(t, err)
			header.Typeflag, header.Size = tar.TypeReg, int64(len(content))
		}
		for _, text := range private {
			require.False(t, bytes.Contains(content, []byte(text)), "%s has %s", name, text)
		}
		require.NoError(t, files.WriteHeader(header))
		_, err = files.Write(content)
		return err
	}))
	require.NoError(t, errors.Join(files.Close(), zipped.Close()))
	require.NoError(t, os.MkdirAll(filepath.Dir(archive), 0o755))
	require.NoError(t, os.WriteFile(archive, packed.Bytes(), 0o644))
}
