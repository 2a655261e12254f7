// Package postgres stores journals in PostgreSQL, for several machines.
//
// A hold is a lease, which its process renews in the background. Once it has run
// out, another driver may take the run, and from then on the database refuses
// every write of the first. Only the server's clock counts. Each write is one
// statement, so a process that freezes keeps no lock.
//
// While the server is away, as for a restart, calls wait and try again.
//
// Give what [Open] returns to each engine as its Store. Package temporal, under
// orchestrator, shares the runs out among workers.
package postgres

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/lockflight/lockflight/handoff/journal"
)

// currentFormat is the version of the tables that this release reads and writes.
const currentFormat = 1

// DefaultLease is how long a silent driver keeps its run.
const DefaultLease = 30 * time.Second

// The statements run as one transaction, and the lock has new machines take turns.
// Names and values are bytes, since text and jsonb refuse a NUL.
const schema = `
SELECT pg_advisory_xact_lock(hashtext('lockflight'));
CREATE TABLE IF NOT EXISTS lockflight_format (format integer PRIMARY KEY);
CREATE TABLE IF NOT EXISTS lockflight_runs (
	id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
	repository  text NOT NULL,
	name        text NOT NULL,
	driver      integer NOT NULL,
	holder      text NOT NULL,
	held_until  timestamptz,
	interrupted boolean NOT NULL DEFAULT false,
	summary     bytea,
	UNIQUE (repository, name)
);
CREATE TABLE IF NOT EXISTS lockflight_records (
	run        bigint NOT NULL REFERENCES lockflight_runs ON DELETE CASCADE,
	seq        integer NOT NULL,
	name       bytea NOT NULL,
	kind       text NOT NULL,
	driver     integer NOT NULL,
	started    bigint NOT NULL,
	ended      bigint NOT NULL,
	superseded boolean NOT NULL DEFAULT false,
	value      bytea NOT NULL,
	PRIMARY KEY (run, seq)
);
CREATE TABLE IF NOT EXISTS lockflight_attachments (
	id   bigint GENERATED ALWAYS AS IDENTITY,
	run  bigint NOT NULL REFERENCES lockflight_runs ON DELETE CASCADE,
	name text NOT NULL,
	data bytea NOT NULL,
	PRIMARY KEY (run, name)
);
INSERT INTO lockflight_format VALUES (%d) ON CONFLICT DO NOTHING;`

// Options are the optional settings of [Open].
type Options struct {
	// Lease is how long a hold outlasts its process. The default is [DefaultLease].
	Lease time.Duration
}

// A Store is a [journal.Shared] store of one repository's runs.
type Store struct {
	pool       *pgxpool.Pool
	repository string
	lease      time.Duration
	// holding has the runs whose holds this store gave out, until they are released.
	holding sync.Map
}

var _ journal.Shared = (*Store)(nil)

// Open connects to the database at address, a URL or libpq's keywords, and makes
// its tables if they are missing. Stores with the same repository name share
// their runs. Tables from a newer release are refused and left as they are.
func Open(ctx context.Context, address, repository string, opts *Options) (*Store, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil { // its words may hold a part of the password
		return nil, errors.New("the database's address cannot be read; write it as postgres://user:password@host/database, with signs in the password percent-encoded")
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 20*time.Second)
	s := &Store{repository: repository, lease: cmp.Or(cmp.Or(opts, new(Options)).Lease, DefaultLease)}
	if s.pool, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), config); err != nil {
		return nil, err
	}
	if err := s.prepare(ctx); err != nil {
		s.pool.Close()
		return nil, err
	}
	return s, nil
}

func (s *Store) prepare(ctx context.Context) error {
	var format int
	err := s.pool.QueryRow(ctx, "SELECT coalesce(max(format), 0) FROM lockflight_format").Scan(&format)
	if codeOf(err) == undefinedTable {
		_, err = s.pool.Exec(ctx, fmt.Sprintf(schema, currentFormat))
	}
	if err != nil {
		return fmt.Errorf("PostgreSQL cannot be used (%w); check the address, that the server is up, and that the user may create tables", err)
	}
	if format > currentFormat {
		return fmt.Errorf("the journal in PostgreSQL has format %d and this lockflight reads %d; upgrade lockflight", format, currentFormat)
	}
	return nil
}

// theRun picks a run by the first two arguments of a statement.
const theRun = "(SELECT id FROM lockflight_runs WHERE repository = $1 AND name = $2)"

// Held implements [journal.Store].
func (s *Store) Held(ctx context.Context, run string) (bool, error) {
	found, err := query(ctx, s, pgx.RowTo[int64], "SELECT id FROM lockflight_runs WHERE repository = $1 AND name = $2 AND held_until > now()", s.repository, run)
	return len(found) > 0, err
}

// Interrupt implements [journal.Store].
func (s *Store) Interrupt(ctx context.Context, run string) error {
	_, err := query(ctx, s, pgx.RowTo[int64], "UPDATE lockflight_runs SET interrupted = true WHERE repository = $1 AND name = $2 RETURNING id", s.repository, run)
	return err
}

// Records implements [journal.Store].
func (s *Store) Records(ctx context.Context, run string) ([]journal.Record, error) {
	return s.RecordsAfter(ctx, run, 0)
}

// RecordsAfter implements [journal.Shared].
func (s *Store) RecordsAfter(ctx context.Context, run string, seq int) ([]journal.Record, error) {
	return query(ctx, s, scanRecord, `SELECT seq, name, kind, driver, started, ended, superseded, value
		FROM lockflight_records WHERE run = `+theRun+` AND seq > $3 ORDER BY seq`, s.repository, run, seq)
}

func scanRecord(row pgx.CollectableRow) (journal.Record, error) {
	var (
		r              journal.Record
		name           []byte
		started, ended int64
	)
	err := row.Scan(&r.Seq, &name, (*string)(&r.Kind), &r.Driver, &started, &ended, &r.Superseded, (*[]byte)(&r.Value))
	r.Name, r.Started, r.Ended = string(name), time.Unix(0, started), time.Unix(0, ended)
	return r, err
}

// Summary implements [journal.Store].
func (s *Store) Summary(ctx context.Context, run string) (json.RawMessage, error) {
	found, err := query(ctx, s, scanSummary, "SELECT summary FROM lockflight_runs WHERE repository = $1 AND name = $2 AND summary IS NOT NULL", s.repository, run)
	if err != nil || len(found) == 0 {
		return nil, cmp.Or(err, journal.ErrNoRun)
	}
	return found[0], nil
}

// Summaries implements [journal.Store].
func (s *Store) Summaries(ctx context.Context) ([]json.RawMessage, error) {
	return query(ctx, s, scanSummary, "SELECT summary FROM lockflight_runs WHERE repository = $1 AND summary IS NOT NULL ORDER BY id", s.repository)
}

func scanSummary(row pgx.CollectableRow) (json.RawMessage, error) { return pgx.RowTo[[]byte](row) }

// Attachments implements [journal.Shared].
func (s *Store) Attachments(ctx context.Context, run string) ([]string, error) {
	return query(ctx, s, pgx.RowTo[string], "SELECT name FROM lockflight_attachments WHERE run = "+theRun+" ORDER BY id", s.repository, run)
}

// Attachment implements [journal.Shared].
func (s *Store) Attachment(ctx context.Context, run, name string) ([]byte, error) {
	found, err := query(ctx, s, pgx.RowTo[[]byte], "SELECT data FROM lockflight_attachments WHERE run = "+theRun+" AND name = $3", s.repository, run, name)
	if err != nil || len(found) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("run %s has no attachment %s", run, name))
	}
	return found[0], nil
}

// Close implements [journal.Store].
func (s *Store) Close() error {
	s.pool.Close()
	return nil
}
