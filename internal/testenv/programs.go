package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Programs names the variable that holds the folder of the tests' own copies of
// claude, codex and copilot.
const Programs = "LOCKFLIGHT_TEST_PROGRAMS"

const offline = "LOCKFLIGHT_TEST_OFFLINE"

// utilities are all that PATH has in an [Offline] test, besides the coding programs.
var utilities = []string{
	"node", "npm", "git", "sh", "bash", "env", "cat", "ls", "cp", "mv", "rm", "mkdir", "touch", "grep", "sed", "head", "tail",
	"sleep", "uname", "dirname", "basename", "which", "id", "ps",
}

// Offline runs the calling test again in a process whose only network is
// loopback and whose environment is empty but for PATH and a new HOME. It returns
// true in that process, and false in this one, once the other has passed:
//
//	if !testenv.Offline(t) {
//		return
//	}
//
// Servers that the test starts after that are in the same network. PATH has the
// copies in [Programs], a few utilities, the extra programs, and nothing else.
//
// A benchmark runs once there, and its metrics are reported here.
func Offline(t testing.TB, extra ...string) bool {
	t.Helper()
	if os.Getenv(offline) != "" {
		return true
	}
	programs := os.Getenv(Programs)
	if programs == "" || runtime.GOOS != "linux" {
		Missing(t, "this test needs Linux, and "+Programs+" from `source .ci/tools programs`")
	}
	unshare, ip, flags := Need(t, "unshare"), Need(t, "ip"), "-n"
	if os.Getuid() != 0 {
		flags = "-rn"
	}
	if out, err := exec.CommandContext(t.Context(), unshare, flags, ip, "link", "set", "lo", "up").CombinedOutput(); err != nil {
		Missing(t, "this test needs a network namespace: "+string(out))
	}
	bin := t.TempDir()
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(utilities, extra)))) {
		if slices.Contains(extra, name) || name == "node" {
			Need(t, name)
		}
		if path, err := exec.LookPath(name); err == nil {
			require.NoError(t, os.Symlink(path, filepath.Join(bin, name)))
		}
	}
	self, err := os.Executable()
	require.NoError(t, err)
	only := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	cmd := exec.CommandContext(t.Context(), unshare, flags, Need(t, "sh"), "-c", `"$0" link set lo up && exec "$@"`, ip, self, "-test.v", "-test.timeout=10m", "-test.run="+only)
	b, benchmark := t.(*testing.B)
	if benchmark {
		cmd.Args = append(cmd.Args, "-test.run=^$", "-test.bench="+only, "-test.benchtime=1x")
	}
	cmd.Env = []string{"PATH=" + programs + ":" + bin, "HOME=" + t.TempDir(), Programs + "=" + programs, offline + "=1", Strict + "=" + os.Getenv(Strict), Servers + "=" + os.Getenv(Servers)}
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	if benchmark {
		relay(b, string(out))
		return false
	}
	if !strings.Contains(string(out), "--- PASS: "+t.Name()+" ") {
		Missing(t, "the test did not run offline:\n"+string(out))
	}
	t.Logf("%s", out)
	return false
}

// relay reports the metrics on a benchmark's line of results.
func relay(b *testing.B, out string) {
	line := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(b.Name()) + `\S*\s+1\s(.*)`).FindStringSubmatch(out)
	if line == nil {
		Missing(b, "the benchmark did not run offline:\n"+out)
	}
	b.ReportMetric(0, "ns/op")
	for metric := range slices.Chunk(strings.Fields(line[1]), 2) {
		value, err := strconv.ParseFloat(metric[0], 64)
		require.NoError(b, err)
		b.ReportMetric(value, metric[1])
	}
}

// Program returns the path of the tests' own claude, codex or copilot. It fails
// unless the test is [Offline].
func Program(t testing.TB, name string) string {
	t.Helper()
	require.NotEmpty(t, os.Getenv(offline), "call testenv.Offline before running %s", name)
	path := filepath.Join(os.Getenv(Programs), name)
	require.FileExists(t, path)
	return path
}
