package codingcli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

// names returns a pattern for whole names, in which * stands for any text.
func names(list string) lazy.Regexp {
	return lazy.MustCompile(`(?i)^(` + strings.ReplaceAll(strings.Join(strings.Fields(list), "|"), "*", ".*") + `)$`)
}

// system is what any program needs to start, reach its service and open the
// user's keychain.
var system = names(`PATH HOME USER LOGNAME SHELL LANG LANGUAGE LC_* TZ TMPDIR TMP TEMP XDG_* DBUS_SESSION_BUS_ADDRESS
	HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS NODE_USE_SYSTEM_CA
	VOLTA_HOME ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR NODENV_ROOT
	SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT OS USERNAME USERPROFILE USERDOMAIN HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA
	PROGRAMFILES* PROGRAMW6432 PROGRAMDATA PROCESSOR_ARCHITECTURE`)

// withheld would open a tracker, widen a program's permissions, or tie it to the
// session that lockflight was started from.
var withheld = names(`*DEVOPS* SYSTEM_ACCESSTOKEN GITEA* GITHUB* GH_*TOKEN FIGMA* ZENDESK* COPILOT_ALLOW_ALL COPILOT_ASSISTED_APPROVAL COPILOT_CUSTOM_INSTRUCTIONS_DIRS
	CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_SSE_PORT CLAUDE_CODE_SESSION* CLAUDE_CODE_PLUGIN* CODEX_THREAD_ID CODEX_SANDBOX*`)

func (p *program) gets(name string) bool {
	return (system.MatchString(name) || p.variables.MatchString(name)) && !withheld.MatchString(name)
}

// environment returns the pairs that the program may see.
func (p *program) environment(pairs []string) []string {
	return slices.DeleteFunc(slices.Clone(pairs), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return !p.gets(name)
	})
}

// set gives the program a variable, in place of the user's.
func (l *launch) set(name, value string) {
	l.env = slices.DeleteFunc(l.env, func(pair string) bool { return strings.HasPrefix(strings.ToUpper(pair), name+"=") })
	l.env = append(l.env, name+"="+value)
}

// userFile returns the path of one of the program's own files. It is in the
// folder that the variable names, or else in that one in the user's home.
func userFile(variable, folder, file string) string {
	if dir := os.Getenv(variable); dir != "" {
		return filepath.Join(dir, file)
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, folder, file)
}

// userSettings returns the wanted keys of a JSON file, which need not exist.
func userSettings(path string, wanted lazy.Regexp) (object, error) {
	settings := object{}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return settings, nil
	} else if err != nil {
		return nil, err
	}
	text, err := plain.Decode(data)
	if err == nil && strings.TrimSpace(text) != "" {
		data, err = hujson.Standardize([]byte(text + "\n"))
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read (%w); mend it", path, err)
	}
	for key, value := range gjson.ParseBytes(data).Map() {
		if wanted.MatchString(key) {
			settings[key] = value.Value()
		}
	}
	return settings, nil
}
