package scrub

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/lockflight/lockflight/internal/lazy"
)

// Masked stands where [Mask] took a secret out.
const Masked = "[secret masked]"

// minSecret is the length under which a value is too common to mask.
const minSecret = 8

const (
	// apart is the start of a word, which may follow an escape or a colour.
	apart = `(\\[nrt]|\[[\d;]*m|\b)`
	// gap is white space, as it is or as a JSON string writes it.
	gap = `(?:\s|\\[nr])+`
)

var (
	secretName = lazy.MustCompile(`(?i)(^|_)(PAT|PASS|(API|ACCESS|SECRET|PRIVATE|ACCOUNT|SUBSCRIPTION)_?KEY|[A-Z]*TOKEN|[A-Z]*SECRET|[A-Z]*PASSWORD|PASSWD|CREDENTIALS?|CONNECTION_?STRING)$`)
	// Other names that end in _KEY hold a secret only if the value is no word.
	word = lazy.MustCompile(`^[A-Za-z_.-]{0,19}$`)
	// placeholder is what code and manuals write where a secret would go.
	placeholder = lazy.MustCompile(`^(?:\$[A-Z_]+|\*+|(?i:x+|your[_-][a-z_-]+|(?:my|your)?password|postgres|changeme|x-oauth-basic))$`)

	// Each shape is tried only on text that holds its cue. Group 1 is kept. A
	// token may follow a letter, as it does after \n in JSON.
	shapes = []struct {
		cue   string
		shape lazy.Regexp
	}{
		{"gh", lazy.MustCompile(`()gh[pousr]_[A-Za-z0-9]{30,}`)},
		{"github_pat_", lazy.MustCompile(`()github_pat_\w{30,}`)},
		{"glpat-", lazy.MustCompile(`()glpat-[\w-]{20,}`)},
		{"npm_", lazy.MustCompile(`()npm_[A-Za-z0-9]{36}`)},
		{"sk-", lazy.MustCompile(apart + `sk-(?:(?:ant|proj|svcacct)-[\w-]{24,}|[A-Za-z0-9]{32,})`)},
		{"xox", lazy.MustCompile(`()xox[abprs]-[\w-]{20,}`)},
		{"AIza", lazy.MustCompile(apart + `AIza[\w-]{35}`)},
		{"AZDO", lazy.MustCompile(apart + `[A-Za-z0-9]{75,76}AZDO[A-Za-z0-9]{4,5}\b`)},
		{"PRIVATE KEY-----", lazy.MustCompile(`(-----BEGIN [A-Z ]*PRIVATE KEY-----` + gap + `(?:[A-Za-z-]+: [\w,-]+` + gap + `)*)` +
			`[A-Za-z0-9+/]{40,}(?:` + gap + `[A-Za-z0-9+/=]+)*=*`)},
	}
	authorization = lazy.MustCompile(`(?i)(authorization"?: ?"?(?:bearer|basic|token) )([\w.+/=-]{20,})`)
	userInfo      = lazy.MustCompile(`://[\w.%+=~!$*^:-]+@`)

	hidden sync.Map // secrets that are not in the environment
)

// Hide adds a secret for [Mask] to remove.
func Hide(secret string) {
	if len(secret) >= minSecret {
		hidden.Store(secret, nil)
	}
}

// Mask replaces the secrets in s with [Masked].
func Mask(s string) string {
	if len(s) < minSecret {
		return s
	}
	var found []string
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		value = strings.TrimSpace(value)
		if len(value) >= minSecret && strings.Contains(s, value) && isSecret(name, value) {
			found = append(found, value)
		}
	}
	for secret := range hidden.Range {
		found = append(found, secret.(string))
	}
	// Longest first, so that a secret inside another leaves no remainder.
	slices.SortFunc(found, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range found {
		s = strings.ReplaceAll(s, secret, Masked)
	}
	for _, p := range shapes {
		if strings.Contains(s, p.cue) {
			s = p.shape.ReplaceAllString(s, "${1}"+Masked)
		}
	}
	if strings.Contains(s, "uthorization") || strings.Contains(s, "UTHORIZATION") {
		s = authorization.ReplaceAllStringFunc(s, maskHeader)
	}
	return userInfo.ReplaceAllStringFunc(s, maskUserInfo)
}

func isSecret(name, value string) bool {
	named := secretName.MatchString(name) || strings.HasSuffix(strings.ToUpper(name), "_KEY") && !word.MatchString(value)
	return named && !placeholder.MatchString(value)
}

func maskHeader(header string) string {
	parts := authorization.FindStringSubmatch(header)
	if placeholder.MatchString(parts[2]) {
		return header
	}
	return parts[1] + Masked
}

// maskUserInfo masks a URL's password, or a token in place of its user.
func maskUserInfo(match string) string {
	const minToken = 20
	user, password, both := strings.Cut(match[len("://"):len(match)-1], ":")
	if len(password) >= minSecret && !placeholder.MatchString(password) {
		password = Masked
	}
	if len(user) >= minToken && !placeholder.MatchString(user) {
		user = Masked
	}
	if both {
		user += ":" + password
	}
	return "://" + user + "@"
}
