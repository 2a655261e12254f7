package sandbox

import (
	"encoding/csv"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

// surveyForImage learns the user's mirrors, and nothing of their toolchains.
func surveyForImage() *host {
	h := bareHost()
	h.image = true
	h.readGoSettings()
	h.readPackageSettings()
	for _, name := range append([]string{"GOMODCACHE", "GOFLAGS"}, harmless...) {
		if name != "TZ" {
			delete(h.env, name)
		}
	}
	return h
}

// windowsPath gives a path the form that WSL would.
func windowsPath(path string) string {
	path = strings.TrimPrefix(strings.ReplaceAll(path, `\`, "/"), "//?/")
	if len(path) >= 2 && path[1] == ':' {
		return "/mnt/" + strings.ToLower(path[:1]) + path[2:]
	} else if share, ok := strings.CutPrefix(path, "//"); ok {
		return "/mnt/unc/" + strings.TrimPrefix(share, "UNC/")
	} else if share, ok := strings.CutPrefix(path, "UNC/"); ok {
		return "/mnt/unc/" + share
	}
	return path
}

// mounts returns the flags that show a command what its rules allow. An empty file
// stands in for a hidden one.
func (b *container) mounts(rules []rule, empty string) []string {
	byTarget := map[string]rule{}
	for _, r := range rules {
		byTarget[b.inside(r.Path)] = r
		// A mount under a second name must hide what the first does.
		for _, outer := range rules {
			if rest, err := filepath.Rel(outer.Path, r.Path); err == nil && within(r.Path, outer.Path) && outer.Access != hidden {
				for _, alias := range outer.Aliases {
					byTarget[b.inside(filepath.Join(alias, rest))] = r
				}
			}
		}
	}
	var flags []string
	for _, target := range slices.Sorted(maps.Keys(byTarget)) {
		r := byTarget[target]
		if info, err := os.Stat(r.Path); r.Access != hidden {
			flags = append(flags, bind(r.Path, target, r.Access))
		} else if err == nil && info.IsDir() {
			flags = append(flags, bind(filepath.Join(empty, "folder"), target, readable))
		} else {
			flags = append(flags, bind(filepath.Join(empty, "file"), target, readable))
		}
	}
	return flags
}

// bind quotes its fields as the engines read them, so that no name adds one.
func bind(source, target string, a access) string {
	fields := []string{"type=bind", "source=" + source, "target=" + target}
	if a != writable {
		fields = append(fields, "readonly")
	}
	var flag strings.Builder
	_ = csv.NewWriter(&flag).WriteAll([][]string{fields}) // a Builder takes anything
	return "--mount=" + strings.TrimSuffix(flag.String(), "\n")
}

// homeMounts does on Windows what [host.linkHome] does elsewhere.
func (b *container) homeMounts(h *host, c Command) (flags []string) {
	for _, path := range h.granted(c.Grants) {
		if rest, err := filepath.Rel(h.home, path); err == nil && below(path, h.home) && exists(path) {
			flags = append(flags, bind(path, b.inside(filepath.Join(c.Scratch, "home", rest)), readable))
		}
	}
	return flags
}

// dockerSocket is where the engine's socket is in a container, and in the virtual
// machine that has the engine on macOS and Windows.
const dockerSocket = "/var/run/docker.sock"

func dockerMounts(h *host) []string {
	if runtime.GOOS != "linux" {
		return []string{bind(dockerSocket, dockerSocket, writable)}
	}
	var flags []string
	for _, socket := range h.dockerSockets() {
		flags = append(flags, bind(socket, dockerSocket, writable), "--group-add="+groupOf(socket))
	}
	return flags
}

// translate renames the path in a variable or an argument, if it ends in one that is mounted.
func (b *container) translate(value string, rules []rule) string {
	at := len(value)
	for _, r := range rules {
		for _, path := range append([]string{r.Path}, r.Aliases...) {
			for _, form := range []string{path, filepath.ToSlash(path)} {
				if i := strings.Index(value, form); i >= 0 {
					at = min(at, i)
				}
			}
		}
	}
	if at == len(value) {
		return value
	}
	return value[:at] + b.inside(value[at:])
}

// proxies are set in containers by Docker, from its own settings, logins and all.
const proxies = "HTTP_PROXY HTTPS_PROXY FTP_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy ftp_proxy all_proxy no_proxy"

var variableName = lazy.MustCompile(`^[A-Za-z_]\w*$`)

// orders returns the line of sh that sets a command's variables and arguments. It
// goes in on standard input: on the engine's command line others could read it,
// and in the engine's environment it could steer the engine.
func (b *container) orders(c Command, env []string, rules []rule) string {
	line := "unset " + proxies
	for _, pair := range env {
		if name, value, _ := strings.Cut(pair, "="); variableName.MatchString(name) {
			line += "; export " + name + "=" + quote(b.translate(value, rules))
		}
	}
	if c.Grants.Docker && runtime.GOOS != "linux" || c.Grants.Docker && len(b.host().dockerSockets()) > 0 {
		line += "; export DOCKER_HOST=unix://" + dockerSocket
	}
	if line += "; set --"; c.Line != "" {
		return line + " /bin/sh -c -- " + quote(c.Line) + "\n"
	}
	for _, arg := range c.Args {
		line += " " + quote(b.translate(arg, rules))
	}
	return line + "\n"
}

var quoter = strings.NewReplacer(`'`, `'\''`, "\n", `'"$lockflight_newline"'`)

// quote returns text as one word of sh, on one line.
func quote(text string) string { return "'" + quoter.Replace(text) + "'" }
