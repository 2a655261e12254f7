//go:build unix

package tool_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGrepFindsEveryKindOfFileInOrder(t *testing.T) {
	t.Parallel()
	b := newBench(t, map[string]string{"crlf": "miss\r\nHIT\r\n", "pipe": "hit", "utf16": "\xff\xfeh\x00i\x00t\x00", "zero": "hit\n\x00"})
	want := []string{"crlf:2:HIT"}
	for i := range 1200 {
		name, text := fmt.Sprintf("many/%02d/%04d", i/70, i), "miss"
		if i%499 == 0 {
			text, want = "hit", append(want, name+":1:hit")
		}
		b.put(name, text)
	}
	require.NoError(t, os.Symlink("../crlf", b.path("many/link")))
	require.NoError(t, os.Remove(b.path("pipe")))
	require.NoError(t, syscall.Mkfifo(b.path("pipe"), 0o644))
	assert.Equal(t, append(want, "many/link:2:HIT", "utf16:1:hit"), strings.Fields(b.ok("grep", args{"pattern": "(?i)^hit$"})))
	b.refused("read_file", args{"path": "pipe"}, "not a regular file")
}
