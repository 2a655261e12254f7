package sandbox

import (
	"bytes"
	"cmp"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

// harmless lists the user's variables that every command gets.
var harmless = strings.Fields(`PATH LANG LANGUAGE LC_ALL LC_CTYPE TZ USER LOGNAME
	GOTOOLCHAIN GOEXPERIMENT CGO_ENABLED CC CXX SDKROOT DEVELOPER_DIR PYENV_VERSION RBENV_VERSION NODENV_VERSION RUSTUP_TOOLCHAIN
	SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT OS USERNAME PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 PROGRAMDATA
	COMMONPROGRAMFILES ALLUSERSPROFILE PROCESSOR_ARCHITECTURE NUMBER_OF_PROCESSORS`)

// mirrors and authorities list what a command with the network also gets.
var (
	mirrors = strings.Fields(`HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
		GOPROXY GOSUMDB GOPRIVATE GONOPROXY GONOSUMDB GOINSECURE
		npm_config_registry npm_config_proxy npm_config_https_proxy npm_config_noproxy YARN_NPM_REGISTRY_SERVER YARN_REGISTRY
		COREPACK_NPM_REGISTRY PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_TRUSTED_HOST PIP_PROXY UV_DEFAULT_INDEX UV_INDEX_URL
		RUSTUP_DIST_SERVER CARGO_HTTP_PROXY`)
	authorities = strings.Fields(`SSL_CERT_FILE SSL_CERT_DIR NIX_SSL_CERT_FILE CURL_CA_BUNDLE REQUESTS_CA_BUNDLE GIT_SSL_CAINFO
		NODE_EXTRA_CA_CERTS npm_config_cafile PIP_CERT CARGO_HTTP_CAINFO`)
)

// unattended keeps programs from waiting for a person or leaving a server behind.
var unattended = map[string]string{
	"CI": "true", "TERM": "dumb", "NO_COLOR": "1", "PAGER": "cat", "GIT_PAGER": "cat",
	"EDITOR": "false", "VISUAL": "false", "GIT_EDITOR": "false", "GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never",
	"SSH_ASKPASS_REQUIRE": "never", "DEBIAN_FRONTEND": "noninteractive", "PIP_NO_INPUT": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1",
	"PYTHONIOENCODING": "utf-8", "npm_config_update_notifier": "false", "COREPACK_ENABLE_DOWNLOAD_PROMPT": "0",
	"DOTNET_NOLOGO": "1", "DOTNET_CLI_TELEMETRY_OPTOUT": "1", "MSBUILDDISABLENODEREUSE": "1",
}

// caches maps each tool's variable to its folder in [Command.Cache].
var caches = map[string]string{
	"XDG_CACHE_HOME": "xdg", "GOCACHE": "go-build", "GOPATH": "go", "npm_config_cache": "npm", "PNPM_HOME": "pnpm",
	"YARN_CACHE_FOLDER": "yarn", "YARN_GLOBAL_FOLDER": "yarn-global", "COREPACK_HOME": "corepack", "PIP_CACHE_DIR": "pip", "UV_CACHE_DIR": "uv",
	"CARGO_HOME": "cargo", "GRADLE_USER_HOME": "gradle", "MAVEN_USER_HOME": "maven", "NUGET_PACKAGES": "nuget",
}

// environment returns a command's variables. temp names its temporary folder.
func (h *host) environment(c Command, temp string) []string {
	env := maps.Clone(unattended)
	maps.Copy(env, h.located)
	for _, name := range harmless {
		if value := h.env[name]; value != "" {
			env[name] = value
		}
	}
	var names []string
	if c.Grants.online() {
		names = slices.Concat(mirrors, authorities)
	}
	for _, name := range names {
		if value := cmp.Or(h.env[name], h.env[strings.ToUpper(name)]); value != "" {
			env[name] = withoutLogins(value)
		}
	}
	for name, dir := range caches {
		env[name] = filepath.Join(c.Cache, dir)
	}
	home := filepath.Join(c.Scratch, "home")
	env["HOME"], env["TMPDIR"], env["TMP"], env["TEMP"], env["PWD"] = home, temp, temp, temp, c.Dir
	if runtime.GOOS == "windows" {
		env["USERPROFILE"], env["APPDATA"], env["LOCALAPPDATA"] = home, home, home
	}
	javaEnvironment(env, filepath.Join(c.Cache, "maven", "repository"), temp)
	h.goEnvironment(env, c.Grants.online())
	if c.Grants.Docker {
		env["DOCKER_HOST"] = h.env["DOCKER_HOST"]
		for _, socket := range h.dockerSockets() {
			env["DOCKER_HOST"] = "unix://" + socket
		}
	}
	for _, name := range c.Grants.Env {
		if value, ok := os.LookupEnv(name); ok {
			env[name] = value
		} else if value := h.env[name]; value != "" {
			env[name] = value
		}
	}
	for _, pair := range c.Env {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(env)) {
		pairs = append(pairs, name+"="+env[name])
	}
	return pairs
}

// javaEnvironment makes up for Java, which heeds neither HOME nor TMPDIR. Java
// announces JAVA_TOOL_OPTIONS at every start, so that is set only if needed.
func javaEnvironment(env map[string]string, repository, temp string) {
	if temp == "/tmp" && !strings.Contains(repository, " ") {
		env["MAVEN_OPTS"] = "-Dmaven.repo.local=" + repository
		return
	}
	env["JAVA_TOOL_OPTIONS"] = `-Djava.io.tmpdir="` + temp + `" -Dmaven.repo.local="` + repository + `"`
}

// goEnvironment serves the user's downloaded modules as a proxy, so that they
// can be used offline and never changed.
func (h *host) goEnvironment(env map[string]string, online bool) {
	env["GOFLAGS"] = strings.TrimSpace(h.env["GOFLAGS"] + " -modcacherw")
	if h.env["GOMODCACHE"] == "" {
		return
	}
	path := filepath.ToSlash(filepath.Join(h.env["GOMODCACHE"], "cache", "download"))
	local := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(path, "/")}).String()
	proxies := env["GOPROXY"]
	first := strings.IndexAny(proxies+",", ",|")
	switch proxies[:first] {
	case "", "off":
		env["GOPROXY"] = local
	case "direct":
		env["GOPROXY"] = local + ",direct"
	default:
		// A real proxy goes first, or the user's downloads would pass for the latest versions.
		env["GOPROXY"] = proxies[:first] + "|" + local + proxies[first:]
	}
	if !online {
		env["GONOSUMDB"] = "*"
	}
}

var login = lazy.MustCompile(`(^|://)(?:[^/\s]*|[^/\s:]*:[^/\s\d][^\s,|]*)@`)

// withoutLogins removes the user and password from every address in value.
func withoutLogins(value string) string { return login.ReplaceAllString(value, "$1") }

// certificates returns the files that the user's settings name as authorities.
func (h *host) certificates() []string {
	var paths []string
	for _, name := range authorities {
		for _, path := range filepath.SplitList(cmp.Or(h.env[name], h.env[strings.ToUpper(name)])) {
			if !h.broad(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

var setting = lazy.MustCompile(`(?m)^[ \t]*([\w-]+)[ \t]*[=:][ \t]*"?([^"\r\n]*)`)

// readPackageSettings turns what npm's and pip's files say of mirrors into
// variables, because the files themselves may hold tokens.
func (h *host) readPackageSettings() {
	for _, file := range [][2]string{
		{"npm_config_", cmp.Or(h.env["NPM_CONFIG_USERCONFIG"], filepath.Join(h.home, ".npmrc"))},
		{"PIP_", h.env["PIP_CONFIG_FILE"]},
		{"PIP_", filepath.Join(h.home, ".config/pip/pip.conf")},
		{"PIP_", filepath.Join(h.home, ".pip/pip.conf")},
	} {
		data, _ := os.ReadFile(file[1]) // most of these do not exist
		for _, m := range setting.FindAllStringSubmatch(string(bytes.TrimPrefix(data, []byte("\ufeff"))), -1) {
			key := file[0] + strings.ReplaceAll(m[1], "-", "_")
			for _, name := range slices.Concat(mirrors, authorities) {
				if strings.EqualFold(name, key) && h.env[name] == "" && h.env[strings.ToUpper(name)] == "" {
					h.env[name] = strings.TrimSpace(m[2])
				}
			}
		}
	}
}
