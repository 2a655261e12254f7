//go:build unix

package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockflight/lockflight/internal/testenv"
)

func (r *run) shell(line string) Result {
	r.Helper()
	return must(r.w.Run(r.ctx, Command{Line: line, Timeout: time.Minute}))(r)
}

func TestShellCases(t *testing.T) {
	for _, name := range []string{"EDITOR", "VISUAL", "PAGER", "GIT_EDITOR", "GIT_PAGER"} {
		require.NoError(t, os.Setenv(name, "sleep 600 #"))
	}
	t.Run("shell-1", func(t *testing.T) {
		r := start(t, files{"a": "1"})
		result := r.shell("echo 2 >a; git commit -a; echo commit=$?; git log --format=%s; cat")
		assert.Zero(t, result.Exit)
		assert.True(t, strings.HasSuffix(result.Output, "commit=1\nChange\n"), result.Output)
	})
	t.Run("shell-2", func(t *testing.T) {
		r := start(t, nil)
		result := r.shell(`echo start; yes ééé | head -c 50000000; printf '\377\033[2J\nFAIL x\n'; exit 1`)
		assert.Equal(t, 1, result.Exit)
		assert.Regexp(t, `(?s)^start\n.*bytes cut.*FAIL x\n$`, result.Output)
		assert.Less(t, len(result.Output), outputHead+outputTail+100)
		assert.True(t, utf8.ValidString(result.Output))
		assert.NotContains(t, result.Output, "\033")

		e := new(ends)
		for range 1000 {
			must(e.Write(make([]byte, 32<<10)))(t)
		}
		assert.Less(t, cap(e.head)+cap(e.tail), 256<<10)
	})
}

func TestACommandThatHangsIsEnded(t *testing.T) {
	r := start(t, nil)
	result := must(r.w.Run(r.ctx, Command{Line: "sleep 600", Timeout: 200 * time.Millisecond}))(t)
	assert.Equal(t, Result{Exit: -1, TimedOut: true}, result)
	_, err := r.w.Run(r.ctx, Command{Line: ":", Dir: "../.."})
	assert.ErrorContains(t, err, "outside")
}

func TestGitInACommandCannotTouchTheUsersRepository(t *testing.T) {
	dir := testenv.Repo(t, files{"a": "1\n", "b": "1\n"})
	testenv.Git(t, dir, "remote", "add", "origin", "https://me:hunter2@example.com/r")
	testenv.Git(t, dir, "config", "core.autocrlf", "true")
	testenv.Git(t, dir, "tag", "v1")
	r := startIn(t, dir)
	before := r.git("for-each-ref")
	assert.Equal(t, Result{Output: " M a\nv1\n"}, r.shell(`printf '2\r\n' >a; touch b; git status -s; git describe --tags; git remote -v`))
	assert.Equal(t, Result{}, r.shell("git commit -qam mine && git branch x && git tag -d v1 >/dev/null"))
	assert.NotZero(t, r.shell("grep hunter2 "+dir+"/.git/config || touch "+dir+"/.git/objects/x || touch ../../index").Exit)
	assert.Equal(t, before, r.git("for-each-ref"))
	assert.Equal(t, "M a", testenv.Git(t, r.w.Dir(), "status", "--short"))
}

func TestGitInACommandHasTheHistoryOfAnyClone(t *testing.T) {
	t.Parallel()
	origin := testenv.Repo(t, files{"a": "1"})
	testenv.Commit(t, origin, files{"a": "2"})
	for flag, want := range map[string]string{"--depth=1": "1\n", "--reference=" + origin: "2\n"} {
		t.Run(flag[2:7], func(t *testing.T) {
			assert.Equal(t, want, startIn(t, clone(t, origin, flag)).shell("git rev-list --count HEAD").Output)
		})
	}
}

func TestGitInACommandSeesAnEditMadeAtOnce(t *testing.T) {
	r := start(t, files{"a": "1"})
	r.write(files{"a": "2"})
	time.Sleep(1100 * time.Millisecond)
	assert.Equal(t, " M a\n", r.shell("git status -s").Output)
}

func TestCommandsMayOverlap(t *testing.T) {
	r := start(t, nil)
	var wg sync.WaitGroup
	wg.Go(func() {
		result, err := r.w.Run(r.ctx, Command{Line: "touch waiting; until test -f done; do sleep 0.01; done; git log --format=%s", Timeout: time.Minute})
		assert.NoError(t, err)
		assert.Equal(t, "Change\n", result.Output)
	})
	require.Eventually(t, func() bool { return exists(filepath.Join(r.w.Dir(), "waiting")) }, time.Minute, 10*time.Millisecond)
	r.shell(":")
	r.write(files{"done": ""})
	wg.Wait()
}

func TestAFailedPreparationLeavesTheShellWorking(t *testing.T) {
	r := start(t, nil)
	r.opts.Prepare = func(context.Context, *Checkout) error { return errors.New("bad manifest") }
	r.pause(func() {})
	assert.Regexp(t, `bad manifest.*\nran\n`, r.shell("echo ran").Output)
}

// The cases with locks show their faults only to a user other than root.
func TestWhateverACommandLeavesCanBeUndone(t *testing.T) {
	t.Parallel()
	base := files{"d/a": "1", "e/b": "1", "f": "1"}
	for name, line := range map[string]string{
		"locked folders": "echo 2 >d/a; echo 2 >e/new; chmod 0 f d; chmod 500 e .",
		"hidden edit":    "echo 2 >d/a; chmod 600 d",
		"hidden file":    "echo 2 >d/new; chmod 300 d",
		"moved folder":   "mv d moved && ln -s moved d",
		"odd files":      "rm f && mkfifo f && rm -r e && ln -s /usr e && touch 'new\nline' && chmod +x d/a",
		"all removed":    "rm -rf d e f .git",
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, base)
			s := r.apply(r.ctx, Policy{}, func() { assert.Equal(t, Result{}, r.shell(line)) })
			assert.NotEmpty(t, s.Undone)
			assert.Equal(t, base, r.onDisk())
			for range 2 {
				require.NoError(t, r.w.Isolated(r.ctx, s.Tree, func(c *Checkout) error {
					assert.Equal(t, base, read(t, c.Dir()))
					assert.Equal(t, Result{}, must(c.Run(r.ctx, Command{Line: line}))(t))
					return nil
				}))
			}
			must(Remove(r.ctx, r.repo, r.opts.Dir, s.Tree))(t)
		})
	}
}

func TestEveryKindOfPatchCanBeReverted(t *testing.T) {
	r := start(t, files{"text é x": "1\n2\n3\n4\n5", "image": "\x00\xff1", "link": "file\n", "gone": "1\n", "mode": "", "crlf": "1\r\n", "old image": "\x00\xff"})
	tree := r.apply(r.ctx, anything, func() {
		r.write(files{"text é x": "one\n2\n3\n4\nfive", "image": "\x00\xff2", "new image": "\x00\xfe", "empty": "", "crlf": "2\r\n", "tab\t\"q": "diff --git a b\n@@ -1 +1 @@\n"})
		require.Equal(t, Result{}, r.shell("rm gone link 'old image' && ln -s crlf link && chmod +x mode"))
	}).Tree
	patches := must(r.repo.Diff(r.ctx, r.w.BaseTree(), tree, 0))(t)
	require.Len(t, patches, 10)
	left := tree
	for _, p := range patches {
		left = must(r.repo.Revert(r.ctx, left, p))(t)
		assert.NotContains(t, r.changes(left), p.Change)
		assert.NotContains(t, p.String(), "\x00")
	}
	assert.Equal(t, r.w.BaseTree(), left)

	text := patches[9]
	assert.Equal(t, []bool{true, false, true}, []bool{text.Covers(1), text.Covers(3), text.Covers(5)})
	text.Hunks = text.Hunks[1:]
	partly := must(r.repo.Revert(r.ctx, tree, text))(t)
	assert.Equal(t, "one\n2\n3\n4\n5", r.stored(partly, text.Path))

	mixed := must(r.repo.Overlay(r.ctx, r.w.BaseTree(), partly, []string{"gone", "empty", "absent"}))(t)
	assert.Equal(t, []Change{{"empty", Added}, {"gone", Deleted}}, r.changes(mixed))
	require.NoError(t, r.w.Adopt(r.ctx, "adopt", mixed))
	assert.Equal(t, mixed, must(r.w.work.Snapshot(r.ctx))(t))
	_, err := r.repo.ReadFile(r.ctx, mixed, "gone")
	assert.ErrorIs(t, err, os.ErrNotExist)
}
