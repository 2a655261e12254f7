package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

var (
	dockerDenied  = lazy.MustCompile(`(?i)connect to the docker (daemon|api)|docker\.sock|valid docker environment|working container runtime`)
	networkDenied = lazy.MustCompile(`(?i)network is unreachable|ENETUNREACH|EAI_AGAIN|\bENOTFOUND\b|temporary failure in name resolution|` +
		`could(n't| not) resolve (host|proxy)|name or service not known|nodename nor servname|UnknownHostException|dial (tcp|udp):? lookup |` +
		`reading file://\S+/cache/download/|module lookup disabled|socket: protocol not supported|` +
		`(ECONNREFUSED|dial tcp) \S+:(5432|3306|6379|27017|1433)\b`)
	variableMissing = lazy.MustCompile(`\b([A-Z][A-Z0-9_]{2,})['"\x60]?:? (?:(?i:env(?:ironment)? var(?:iable)?) )?` +
		`(?:(?:is |was )?not (?:set|defined)|must be set|is (?:required|missing|unset)|unbound variable|parameter (?:null or )?not set)|` +
		`(?i:env(?:ironment)? var(?:iable)?(?: not found)?):? ['"\x60]?([A-Z][A-Z0-9_]{2,})\b|KeyError: '([A-Z][A-Z0-9_]{2,})'`)
	fileDenied   = lazy.MustCompile(`(?i)permission denied|operation not permitted|EACCES|EPERM|no such file|ENOENT|cannot open|not found`)
	absolutePath = lazy.MustCompile(`['"](/[^'"\n]+)['"]|(?:^|[\s(=])(/[^\s:'",;()]+)`)
)

// Denial returns a hint that names the grant to add, if a failed command's
// output looks as if the sandbox stood in its way. Otherwise it returns "".
// A variable or a path is named only if it exists outside the sandbox.
func Denial(output string) string {
	if dockerDenied.MatchString(output) {
		return "The sandbox keeps Docker out of reach. If this command needs it, add `docker: true` to its settings."
	}
	if networkDenied.MatchString(output) {
		return "The sandbox has no network but its own loopback. If this command needs more, add `network: true` to its settings."
	}
	for _, m := range variableMissing.FindAllStringSubmatch(output, -1) {
		if name := m[1] + m[2] + m[3]; os.Getenv(name) != "" {
			return fmt.Sprintf("The sandbox does not pass on %s. If this command needs it, add `env: [%[1]s]` to its settings.", name)
		}
	}
	for line := range strings.Lines(output) {
		if !fileDenied.MatchString(line) {
			continue
		}
		for _, m := range absolutePath.FindAllStringSubmatch(line, -1) {
			if path := deniedPath(m[1] + m[2]); path != "" {
				return fmt.Sprintf("The sandbox hides %s. If this command needs to read it, add `read: [%[1]q]` to its settings.", path)
			}
		}
	}
	return ""
}

// deniedPath returns the path as a grant would name it, or "" if it is not one
// that a grant would bring to light.
func deniedPath(path string) string {
	home, _ := os.UserHomeDir() // with no home, no path is in it
	// A command that looks in its own home means the user's.
	if _, rest, ok := strings.Cut(path, "/scratch/home/"); ok {
		path = filepath.Join(home, rest)
	}
	info, err := os.Stat(path)
	if err != nil || info.Mode().IsRegular() && info.Mode()&0o111 != 0 || strings.Contains(path, "/checks/files/") || strings.Contains(path, "/agents/files/") {
		return "" // a program that names itself, or the project's own file
	}
	if home != "" && below(path, home) {
		return "~" + filepath.ToSlash(strings.TrimPrefix(path, filepath.Clean(home)))
	}
	for _, dir := range append([]string{"/dev", "/proc"}, system...) {
		if within(path, dir) {
			return ""
		}
	}
	return path
}
