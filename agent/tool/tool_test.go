package tool_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/agent/tool"
	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/agent/workspace/sandbox"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/testenv"
)

type args = map[string]any

// A bench is a worktree to call tools in.
type bench struct {
	t   *testing.T
	env tool.Env
}

func newBench(t *testing.T, files map[string]string) bench {
	t.Helper()
	repo, err := workspace.Find(t.Context(), testenv.Repo(t, files))
	require.NoError(t, err)
	ws, err := workspace.Open(t.Context(), repo, workspace.Options{Dir: t.TempDir(), Sandbox: sandbox.None()})
	require.NoError(t, err)
	t.Cleanup(func() { _ = ws.Close(t.Context()) })
	return bench{t, tool.Env{Workspace: ws, Policy: workspace.Allow("**")}}
}

func (b bench) call(name string, a args) (string, error) {
	found, ok := tool.Builtin(name)
	require.True(b.t, ok)
	data, err := json.Marshal(a)
	require.NoError(b.t, err)
	return found.Run(b.t.Context(), b.env, data)
}

func (b bench) ok(name string, a args) string {
	b.t.Helper()
	out, err := b.call(name, a)
	require.NoError(b.t, err)
	return out
}

func (b bench) refused(name string, a args, why string) {
	b.t.Helper()
	_, err := b.call(name, a)
	require.ErrorContains(b.t, err, why)
	assert.NotContains(b.t, err.Error(), b.env.Workspace.Dir())
}

func (b bench) path(name string) string { return filepath.Join(b.env.Workspace.Dir(), name) }

func (b bench) put(name, content string) {
	testenv.Write(b.t, b.env.Workspace.Dir(), map[string]string{name: content})
}

func (b bench) get(name string) string {
	data, err := os.ReadFile(b.path(name))
	require.NoError(b.t, err)
	return string(data)
}

func TestEdit(t *testing.T) {
	t.Parallel()
	b := newBench(t, nil)
	for _, c := range []struct{ name, file, before, after, want, refusal string }{
		{"edit-1 mixed line ends", "a\r\nb\r\nc\n", "a\nb", "a\nB", "a\r\nB\r\nc\n", ""},
		{"edit-1 new lines end as their neighbours", "a\r\nb\r\nc\n", "a\n", "a\nx\ny\n", "a\r\nx\r\ny\r\nb\r\nc\n", ""},
		{"edit-1 after a last line with no end", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc", ""},
		{"edit-1 the model sends CRLF", "a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n", ""},
		{"edit-2 keeps a BOM", "\ufeffa\nb\n", "a", "A", "\ufeffA\nb\n", ""},
		{"edit-2 the model sends the BOM", "\ufeffa\n", "\ufeffa", "\ufeffA", "\ufeffA\n", ""},
		{"edit-2 never a second BOM", "\ufeffa\n", "a", "\ufeffA", "\ufeffA\n", ""},
		{"edit-2 gains no BOM", "a\n", "a", "\ufeffA", "A\n", ""},
		{"edit-2 UTF-16LE", "\xff\xfea\x00\r\x00\n\x00", "a", "é\nb", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\r\x00\n\x00", ""},
		{"edit-2 UTF-16BE", "\xfe\xff\x00a", "a", "b", "\xfe\xff\x00b", ""},
		{"edit-3 keeps Latin-1", "n=1\n# \xFC\n", "n=1", "n=2", "n=2\n# \xFC\n", ""},
		{"edit-3 mixes no encodings", "n=1\n# \xFC\n", "n=1", "n=ü", "", "not UTF-8"},
		{"edit-3 broken UTF-16", "\xff\xfea\x00\x00\xd8", "a", "b", "", "binary"},
		{"edit-4 no last newline", "a\nb", "a", "A", "A\nb", ""},
		{"edit-5 twice", "a\na\n", "a", "b", "", "occurs 2 times"},
		{"edit-5 overlapping", "aaa", "aa", "b", "", "occurs 2 times"},
		{"edit-5 absent", "a\n", "z", "b", "", "occurs 0 times"},
		{"edit-5 empty", "a\n", "", "b", "", "old is empty"},
		{"edit-6 dollars", "x\n", "x", "$$ $1 $& ${x}", "$$ $1 $& ${x}\n", ""},
		{"characters that share a byte", "é\n", "é", "è", "è\n", ""},
		{"a masked secret", "k=1\n", "k=1", "k=" + plain.Masked, "", "destroy"},
		{"the marker as real text", "m=" + plain.Masked, "m=" + plain.Masked, "M=" + plain.Masked, "M=" + plain.Masked, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := bench{t, b.env}
			b.put("f", c.file)
			if call := (args{"path": "f", "old": c.before, "new": c.after}); c.refusal != "" {
				b.refused("edit_file", call, c.refusal)
				c.want = c.file
			} else {
				b.ok("edit_file", call)
			}
			assert.Equal(t, c.want, b.get("f"))
		})
	}
}

func TestEditGivesTheSameTextHoweverTheFileIsSaved(t *testing.T) {
	t.Parallel()
	b, random := newBench(t, nil), rand.New(rand.NewPCG(1, 2))
	text := func() (s string) {
		for range random.IntN(6) {
			s += []string{"a", "é", "\n", "\n", " "}[random.IntN(5)]
		}
		return s
	}
	windows := func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") }
	for range 300 {
		head, before, after, tail := "\n"+text(), text()+"X"+text(), text(), text()
		b.put("f", windows(head+before+tail))
		b.ok("edit_file", args{"path": "f", "old": before, "new": after})
		require.Equal(t, windows(head+after+tail), b.get("f"))
	}
}

func TestWriteKeepsHowAFileIsSaved(t *testing.T) {
	t.Parallel()
	b := newBench(t, map[string]string{"run.sh": "#!/bin/sh\n"})
	b.put("win", "\ufeffa\r\nb\r\n")
	b.put("latin", "\xFC")
	b.ok("write_file", args{"path": "win", "content": "x\ny\n"})
	assert.Equal(t, "\ufeffx\r\ny\r\n", b.get("win"))
	b.ok("write_file", args{"path": "new/deep/f", "content": "x\r\ny"})
	assert.Equal(t, "x\r\ny", b.get("new/deep/f"))
	b.refused("write_file", args{"path": "latin", "content": "\ufffd"}, "not UTF-8")
	assert.Equal(t, "\xFC", b.get("latin"))
	was, err := os.Stat(b.path("run.sh"))
	require.NoError(t, err)
	b.ok("write_file", args{"path": "run.sh", "content": "true"})
	is, err := os.Stat(b.path("run.sh"))
	require.NoError(t, err)
	assert.Equal(t, was.Mode(), is.Mode())
}

func TestRead(t *testing.T) {
	t.Parallel()
	b := newBench(t, nil)
	for _, saved := range []string{"a\nb\n", "a\nb", "\ufeffa\r\nb\r\n", "\xff\xfea\x00\n\x00b\x00"} {
		b.put("f", saved)
		assert.Equal(t, "1\ta\n2\tb\n", b.ok("read_file", args{"path": "./f"}))
		assert.Equal(t, "f:1:a\n", b.ok("grep", args{"pattern": "^a$"}))
		assert.Equal(t, "f:2:b\n", b.ok("grep", args{"pattern": `\Ab\z`}))
	}
	assert.Equal(t, "2\tb\n", b.ok("read_file", args{"path": b.path("f"), "from": "2", "to": 9}))
	b.refused("read_file", args{"path": "f", "from": 3}, "lines 1 to 2")
	b.refused("read_file", args{"path": "."}, "folder")
	b.refused("read_file", args{"path": "absent"}, "absent: ")
	b.refused("read_file", args{}, "path")
}

func TestEdit7LargeAndBinaryFiles(t *testing.T) {
	t.Parallel()
	b := newBench(t, nil)
	b.put("line", strings.Repeat("é", 1<<20)+"needle")
	b.put("lines", strings.Repeat("a line\n", 50_000))
	b.put("binary", "needle\x00")
	for _, out := range []string{
		b.ok("read_file", args{"path": "line"}), b.ok("read_file", args{"path": "lines"}),
		b.ok("grep", args{"pattern": "needle"}), b.ok("grep", args{"pattern": "a line"}),
	} {
		assert.Less(t, len(out), tool.MaxOutput+200)
		assert.Contains(t, out, "[cut: ")
		assert.True(t, utf8.ValidString(out))
	}
	assert.Regexp(t, `^line:1:é+needle \[cut.*\n$`, b.ok("grep", args{"pattern": "needle"}))
	assert.Equal(t, "[a binary file, not shown]", b.ok("read_file", args{"path": "binary"}))
	require.NoError(t, os.Truncate(b.path("lines"), 17<<20))
	b.refused("read_file", args{"path": "lines"}, "over 16 MB")
	assert.Contains(t, b.ok("grep", args{"pattern": "zz"}), "lines was not searched")
}

func TestSecretsAreMaskedAndCannotBeWrittenBack(t *testing.T) {
	t.Parallel()
	b, body := newBench(t, nil), strings.Repeat("MadeUp", 10)
	file := fmt.Sprintf("-----BEGIN PRIVATE KEY-----\n%s\n%[1]s\n%[1]s\n-----END PRIVATE KEY-----\nlast\n", body)
	b.put("f", file)
	assert.Equal(t, "3\t"+plain.Masked+"\n", b.ok("read_file", args{"path": "f", "from": 3, "to": 3}))
	assert.Equal(t, "f:6:last\n", b.ok("grep", args{"pattern": "last"}))
	assert.Equal(t, "[no line matches]\n", b.ok("grep", args{"pattern": "MadeUp"}))
	b.refused("write_file", args{"path": "f", "content": plain.Mask(file)}, "destroy")
	b.refused("shell", args{"command": "echo '" + plain.Masked + "' > f"}, "destroy")
	assert.Equal(t, file, b.get("f"))
}

func TestFilesStayInsideTheWorktreeAndThePolicy(t *testing.T) {
	t.Parallel()
	b, outside := newBench(t, map[string]string{"src/a": "a", "locked": "l"}), t.TempDir()
	testenv.Write(t, outside, map[string]string{"private": "made up"})
	b.env.Policy = workspace.Allow("src/**")
	paths := []string{"../private", filepath.Join(outside, "private"), ""}
	if runtime.GOOS != "windows" { // where links need a privilege
		require.NoError(t, os.Symlink(outside, b.path("src/out")))
		require.NoError(t, os.Symlink("../locked", b.path("src/alias")))
		paths = append(paths, "src/out/private", "src/out/new")
		b.refused("write_file", args{"path": "src/alias", "content": "x"}, "locked: not written")
	}
	for _, path := range paths {
		b.refused("read_file", args{"path": path}, "not inside the repository")
		b.refused("write_file", args{"path": path, "content": "x"}, "not inside the repository")
	}
	b.refused("edit_file", args{"path": "src/../locked", "old": "l", "new": "x"}, "only files that match src/**")
	b.refused("write_file", args{"path": ".git", "content": "x"}, "git's own")
	assert.Equal(t, "l", b.get("locked"))
	assert.Equal(t, "[no line matches]\n", b.ok("grep", args{"pattern": "made up"}))
}

func TestListAndGrepSkipIgnoredAndDeletedFiles(t *testing.T) {
	t.Parallel()
	b := newBench(t, map[string]string{".gitignore": "dist/\n", "a.go": "hit\nmiss\nhat", "src/[id]/b.go": "hit", "gone.go": "hit"})
	b.put("dist/c.go", "hit")
	b.put("src/new.txt", "hit")
	require.NoError(t, os.Remove(b.path("gone.go")))
	for glob, want := range map[string]string{
		"": ".gitignore a.go src/[id]/b.go src/new.txt", "*.go": "a.go src/[id]/b.go", "**/*.go": "a.go src/[id]/b.go",
		"./src/": "src/[id]/b.go src/new.txt", "src/*": "src/new.txt", "src/[id]": "src/[id]/b.go",
	} {
		assert.Equal(t, strings.Fields(want), strings.Fields(b.ok("list_files", args{"glob": glob})), glob)
	}
	assert.Equal(t, "a.go:1:hit\n:3:hat\nsrc/[id]/b.go:1:hit\n", b.ok("grep", args{"pattern": "h.t", "glob": "*.go"}))
	b.refused("list_files", args{"glob": "dist/**"}, "no file matches")
	b.refused("list_files", args{"glob": "[a"}, "malformed")
	b.refused("grep", args{"pattern": "("}, "pattern: ")
}

func TestShell2LongOutput(t *testing.T) {
	testenv.Need(t, "yes")
	b := newBench(t, nil)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	out := b.ok("shell", args{"command": `echo first; yes éé | head -c 50000001; echo; echo FAIL x; exit 1`})
	runtime.ReadMemStats(&after)
	assert.Regexp(t, `(?s)^first\n.*bytes cut.*FAIL x\n\[exit code 1\]$`, out)
	assert.Less(t, len(out), tool.MaxOutput)
	assert.True(t, utf8.ValidString(out))
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(10<<20))
	shell, _ := tool.Builtin("shell")
	assert.Contains(t, shell.Describe(b.env), " in "+sandbox.None().Shell()+" ")
}

func TestShellOutputHasPathsFromTheRoot(t *testing.T) {
	testenv.Need(t, "sh")
	b := newBench(t, nil)
	out := b.ok("shell", args{"command": `echo "at $PWD/src/a.js:3 and file://$PWD/b.mjs"; pwd`})
	assert.Equal(t, "at ./src/a.js:3 and ./b.mjs\n"+b.env.Workspace.Dir()+"\n[exit code 0]", out)
}
