// Package sqlite stores journals in one SQLite file, which several processes on
// one machine may share. A hold is a lock on a file, so a dead driver's ends at
// once.
//
// It is what an engine uses unless it is given another store. Call [Open] yourself
// to make functions durable with package journal alone. For several machines,
// there is package postgres.
package sqlite

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/lockflight/lockflight/handoff/journal"
)

// currentFormat is the version of the file that this release reads and writes.
const currentFormat = 1

const schema = `
CREATE TABLE runs (
	id          INTEGER PRIMARY KEY,
	name        TEXT NOT NULL UNIQUE,
	driver      INTEGER NOT NULL,
	interrupted INTEGER NOT NULL DEFAULT 0,
	summary     BLOB
);
CREATE TABLE records (
	id         INTEGER PRIMARY KEY, -- the run's id in the high 32 bits, seq in the low
	name       TEXT NOT NULL,
	kind       TEXT NOT NULL,
	driver     INTEGER NOT NULL,
	started    INTEGER NOT NULL,
	ended      INTEGER NOT NULL,
	superseded INTEGER NOT NULL DEFAULT 0,
	checksum   INTEGER NOT NULL,
	value      BLOB NOT NULL
);`

// errDamaged marks content that SQLite read but that is not what was written.
var errDamaged = errors.New("a record is missing or altered")

// A Store is a [journal.Store] in a folder.
type Store struct {
	dir, file string
	db        *sql.DB
	insert    *sql.Stmt
}

// Open opens the store in dir, creating it for its owner alone. A file from a
// newer release is refused and left as it is.
func Open(ctx context.Context, dir string) (*Store, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(dir, "holds"), 0o700); err != nil {
		return nil, err
	}
	s := &Store{dir: dir, file: filepath.Join(dir, "journal.db")}
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(s.file), "/"),
		RawQuery: "_pragma=busy_timeout(30000)&_pragma=synchronous(FULL)&_pragma=fullfsync(1)&_txlock=immediate",
	}
	if s.db, err = sql.Open("sqlite", address.String()); err != nil {
		return nil, err
	}
	// SQLite has one writer. Queueing for it here beats polling its lock.
	s.db.SetMaxOpenConns(1)
	if err = s.prepare(ctx); err != nil {
		return nil, errors.Join(s.explain(err), s.db.Close())
	}
	return s, nil
}

func (s *Store) prepare(ctx context.Context) error {
	// Two processes that both switch a new file to WAL can fail at once,
	// whatever the busy timeout, so opening takes turns.
	turn := flock.New(filepath.Join(s.dir, "holds", "open"))
	if err := turn.Lock(); err != nil {
		return err
	}
	defer turn.Close() //nolint:errcheck // the lock ends with its descriptor
	// SQLite would let others read a new file, and gives its side files the same mode.
	if f, err := os.OpenFile(s.file, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); !errors.Is(err, os.ErrExist) {
		if err != nil {
			return err
		}
		if err := f.Close(); err != nil {
			return err
		}
	}
	var format int
	if err := s.db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&format); err != nil {
		return err
	}
	if format > currentFormat {
		return fmt.Errorf("it has format %d and this lockflight reads %d; upgrade lockflight", format, currentFormat)
	}
	if format == 0 {
		create := fmt.Sprintf("PRAGMA journal_mode=WAL; BEGIN; %s PRAGMA user_version=%d; COMMIT;", schema, currentFormat)
		if _, err := s.db.ExecContext(ctx, create); err != nil {
			return err
		}
	}
	var err error
	s.insert, err = s.db.PrepareContext(ctx, `INSERT INTO records (id, name, kind, driver, started, ended, checksum, value)
		SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8 WHERE (SELECT driver FROM runs WHERE id = ?1 >> 32) = ?4`)
	return err
}

// explain names the file, and the cure where there is one.
func (s *Store) explain(err error) error {
	if err == nil {
		return nil
	}
	code := 0
	if e, ok := errors.AsType[*driver.Error](err); ok {
		code = e.Code() & 0xff
	}
	switch {
	case code == codes.SQLITE_FULL || code == codes.SQLITE_IOERR:
		return fmt.Errorf("journal %s cannot be written (%w); free some disk space and resume, nothing recorded is lost", s.file, err)
	case code == codes.SQLITE_CORRUPT || code == codes.SQLITE_NOTADB || errors.Is(err, errDamaged):
		return fmt.Errorf("journal %s is damaged (%w) and was left as it is; restore it from a backup, or move it aside to start afresh", s.file, err)
	}
	return fmt.Errorf("journal %s: %w", s.file, err)
}

func (s *Store) lockFor(run string) *flock.Flock {
	return flock.New(filepath.Join(s.dir, "holds", fmt.Sprintf("%.16x", sha256.Sum256([]byte(run)))))
}

// Held implements [journal.Store].
func (s *Store) Held(_ context.Context, run string) (bool, error) {
	lock := s.lockFor(run)
	free, err := lock.TryRLock()
	return !free, errors.Join(err, lock.Close())
}

// Interrupt implements [journal.Store].
func (s *Store) Interrupt(ctx context.Context, run string) error {
	_, err := s.db.ExecContext(ctx, "UPDATE runs SET interrupted = 1 WHERE name = ?", run)
	return s.explain(err)
}

// Records implements [journal.Store].
func (s *Store) Records(ctx context.Context, run string) ([]journal.Record, error) {
	records, err := query(ctx, s.db, scanRecord, `
		SELECT r.id & 0xffffffff, r.name, r.kind, r.driver, r.started, r.ended, r.superseded, r.checksum, r.value
		FROM runs JOIN records r ON r.id BETWEEN runs.id << 32 AND (runs.id << 32) | 0xffffffff
		WHERE runs.name = ? ORDER BY r.id`, run)
	if n := len(records); err == nil && n > 0 && records[n-1].Seq != n {
		err = errDamaged
	}
	return records, s.explain(err)
}

func scanRecord(rows *sql.Rows) (journal.Record, error) {
	var (
		r              journal.Record
		started, ended int64
		sum            uint32
	)
	err := rows.Scan(&r.Seq, &r.Name, &r.Kind, &r.Driver, &started, &ended, &r.Superseded, &sum, (*[]byte)(&r.Value))
	if err == nil && sum != checksum(r) {
		err = errDamaged
	}
	r.Started, r.Ended = time.Unix(0, started), time.Unix(0, ended)
	return r, err
}

func checksum(r journal.Record) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(r.Name+"\x00"+string(r.Kind))), crc32.IEEETable, r.Value)
}

// Summary implements [journal.Store].
func (s *Store) Summary(ctx context.Context, run string) (json.RawMessage, error) {
	found, err := query(ctx, s.db, scanSummary, "SELECT summary FROM runs WHERE name = ? AND summary NOT NULL", run)
	if err != nil {
		return nil, s.explain(err)
	}
	if len(found) == 0 {
		return nil, journal.ErrNoRun
	}
	return found[0], nil
}

// Summaries implements [journal.Store].
func (s *Store) Summaries(ctx context.Context) ([]json.RawMessage, error) {
	all, err := query(ctx, s.db, scanSummary, "SELECT summary FROM runs WHERE summary NOT NULL ORDER BY id")
	return all, s.explain(err)
}

func scanSummary(rows *sql.Rows) (json.RawMessage, error) {
	var summary []byte
	err := rows.Scan(&summary)
	return summary, err
}

// Close implements [journal.Store].
func (s *Store) Close() error { return errors.Join(s.insert.Close(), s.db.Close()) }

func query[T any](ctx context.Context, db *sql.DB, scan func(*sql.Rows) (T, error), text string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, text, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close() //nolint:errcheck // rows.Err reports it
	var all []T
	for rows.Next() {
		v, err := scan(rows)
		if err != nil {
			return nil, err
		}
		all = append(all, v)
	}
	return all, rows.Err()
}
