package orchestrator

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/internal/lazy"
)

// A sharing hold stores the trees and commits that a record names before the
// record itself, so that any machine can go on from any record. They go in git
// packs, each named by the ids that it is for.
type sharing struct {
	journal.Attacher
	p *pass

	mu sync.Mutex
	// shared has the ids in the store, oldest first. It is nil until they are in this clone too.
	shared []string
}

const (
	// idsPerPack keeps a pack's name short enough for an index.
	idsPerPack = 16
	// packBases is how many of the latest ids a new pack is built on.
	packBases = 8
)

// objectID matches a JSON string that could be the id of a tree or a commit.
var objectID = lazy.MustCompile(`"([0-9a-f]{40}|[0-9a-f]{64})"`)

func (s *sharing) Append(ctx context.Context, r journal.Record) error {
	base := s.p.current().Base.Commit
	var ids []string
	switch r.Kind {
	case journal.KindModel, journal.KindTool, journal.KindAnswer: // their words name nothing that a flow reads
		return s.Attacher.Append(ctx, r)
	case kindInput:
		ids = []string{base}
	}
	for _, match := range objectID.FindAllSubmatch(r.Value, -1) {
		if len(match[1]) == len(base) {
			ids = append(ids, string(match[1]))
		}
	}
	if len(ids) > 0 {
		if err := s.share(ctx, slices.Compact(slices.Sorted(slices.Values(ids)))); err != nil {
			return err
		}
	}
	return s.Attacher.Append(ctx, r)
}

func (s *sharing) share(ctx context.Context, ids []string) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	repo, run := s.p.e.repo, s.p.current()
	if s.shared == nil {
		if s.shared, err = s.p.e.fetchObjects(ctx, run); err != nil {
			return err
		}
	}
	if ids = slices.DeleteFunc(ids, func(id string) bool { return slices.Contains(s.shared, id) }); len(ids) == 0 {
		return nil
	}
	if ids, err = repo.Objects(ctx, ids); err != nil {
		return err
	}
	for some := range slices.Chunk(ids, idsPerPack) {
		had := append([]string{run.Base.Commit}, s.shared[max(0, len(s.shared)-packBases):]...)
		// A hosted run's base came from the remote. Another's may hold commits that are only here.
		if s.p.tracker.Remote == "" && !slices.Contains(s.shared, run.Base.Commit) {
			if had, err = repo.Published(ctx, run.Base.Branch); err != nil {
				return err
			}
		}
		pack, err := repo.Pack(ctx, some, had)
		if err != nil {
			return err
		}
		if err := s.Attach(ctx, strings.Join(some, " "), pack); err != nil {
			return err
		}
		if err := repo.Keep(ctx, run.ID, some); err != nil {
			return err
		}
		s.shared = append(s.shared, some...)
	}
	return nil
}

// fetchObjects brings the trees and commits that a run has shared into this
// clone, and returns their ids. It does nothing unless the store is shared.
func (e *Engine) fetchObjects(ctx context.Context, run Run) ([]string, error) {
	store, ok := e.store.(journal.Shared)
	if !ok {
		return nil, nil
	}
	packs, err := store.Attachments(ctx, run.ID)
	if err != nil || len(packs) == 0 {
		return []string{}, err
	}
	kept, err := e.repo.Kept(ctx, run.ID)
	if err != nil {
		return nil, err
	}
	var all, added []string
	for _, name := range packs {
		ids := strings.Fields(name)
		if all = append(all, ids...); !slices.ContainsFunc(ids, func(id string) bool { return !slices.Contains(kept, id) }) {
			continue
		}
		pack, err := store.Attachment(ctx, run.ID, name)
		if err == nil {
			err = e.repo.Unpack(ctx, pack)
		}
		if err != nil {
			return nil, err
		}
		added = append(added, ids...)
	}
	if len(added) == 0 {
		return all, nil
	}
	if err := e.repo.Complete(ctx, added, run.Base.Branch, run.ID); err != nil {
		return nil, err
	}
	return all, e.repo.Keep(ctx, run.ID, slices.Compact(slices.Sorted(slices.Values(added))))
}
