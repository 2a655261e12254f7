package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/internal/testenv"
)

// .ci/outside builds the real archives, and runs the command in a tarball.

func TestAZipHasItsFiles(t *testing.T) {
	data, err := zipped([]file{{"a/lockflight.exe", 0o755, []byte("MZ")}}, time.Unix(1e9, 0))
	require.NoError(t, err)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	content, err := fs.ReadFile(archive, "a/lockflight.exe")
	require.NoError(t, err)
	assert.Equal(t, "MZ", string(content))
}

func TestNoticesAreThoseAboveAPackage(t *testing.T) {
	root, texts := t.TempDir(), map[string][]byte{}
	testenv.Write(t, root, map[string]string{"used/deep/license.go": "", "unused/LICENSE": ""})
	deep := filepath.Join(root, "used", "deep")
	require.ErrorContains(t, gather(texts, "m", root, deep), "m has no licence file")

	testenv.Write(t, root, map[string]string{"License.md": "MIT", "used/NOTICE": "", "used/deep/SQLITE-LICENSE": ""})
	require.NoError(t, gather(texts, "m", root, deep))
	assert.Equal(t, []string{"m/License.md", "m/used/NOTICE", "m/used/deep/SQLITE-LICENSE"}, slices.Sorted(maps.Keys(texts)))
	assert.Equal(t, "MIT", string(texts["m/License.md"]))
}
