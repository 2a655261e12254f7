package workspace

import (
	"slices"
	"time"

	"github.com/lockflight/lockflight/internal/lazy"
)

// outageWords are what git, curl and ssh say when a remote is out of reach, as
// against one that refuses.
var outageWords = lazy.MustCompile(`(?i)could not resolve (host|proxy)|failed to connect|couldn't connect|connection (timed out|refused|(was )?reset)|` +
	`operation timed out|network is unreachable|empty reply from server|early EOF|(returned error:|HTTP) (429|50[0234])\b`)

// An outage is a failure of git that passes by itself.
type outage struct{ error }

func (o outage) Unwrap() error { return o.error }

// RetryAt tells whoever drives the run that it needs no person.
func (outage) RetryAt() time.Time { return time.Now() }

// asOutage marks the failure of a git command if it could not reach its remote.
func asOutage(command string, err error) error {
	if slices.Contains([]string{"ls-remote", "fetch", "push"}, command) && outageWords.MatchString(err.Error()) {
		return outage{err}
	}
	return err
}
