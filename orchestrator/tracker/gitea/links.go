package gitea

import (
	"context"
	"errors"
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator/tracker"
	"github.com/lockflight/lockflight/orchestrator/tracker/internal/hub"
)

var attachment = lazy.MustCompile(`^/attachments/[0-9a-f-]{36}$`)

// Read reads a picture or a text that is attached to an issue.
func (d driver) Read(ctx context.Context, address string) (tracker.Page, error) {
	page := strings.TrimPrefix(strings.TrimPrefix(address, d.Site), "/"+d.Name)
	if !attachment.MatchString(page) {
		return tracker.Page{}, errors.ErrUnsupported
	}
	// Under the repository's own path, Gitea serves no other repository's files.
	return hub.Attachment(ctx, d.API, address, d.Site+"/"+d.Name+page)
}
