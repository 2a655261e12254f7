package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"hash/crc32"
	"strings"
)

// indexFrom is the number of runs at which an index of their fields pays.
const indexFrom = 200

// Fields implements [journal.Lister]. In a store of many runs, the first call
// for a set of paths makes an index, which SQLite then keeps current.
func (s *Store) Fields(ctx context.Context, paths ...string) ([]string, error) {
	// JSON text holds no tab or line end outside its white space, which -> drops.
	var parts []string
	for _, path := range paths {
		parts = append(parts, fmt.Sprintf("ifnull(CAST(summary AS TEXT) -> '$.%s', 'null')", strings.ReplaceAll(path, "'", "''")))
	}
	line := strings.Join(parts, " || char(9) || ")
	index := fmt.Sprintf("fields_%08x", crc32.ChecksumIEEE([]byte(line)))

	var indexed bool
	if err := s.db.QueryRowContext(ctx, "SELECT count(*) FROM sqlite_schema WHERE name = ?", index).Scan(&indexed); err != nil {
		return nil, s.explain(err)
	}
	from := "runs"
	if indexed {
		from += " INDEXED BY " + index
	}
	lines, err := query(ctx, s.db, scanLine, fmt.Sprintf("SELECT %s FROM %s WHERE summary NOT NULL ORDER BY id", line, from))
	if err == nil && !indexed && len(lines) >= indexFrom {
		// A listing must work on a full disk too, so a failure is left for the next one.
		_, _ = s.db.ExecContext(ctx, fmt.Sprintf("CREATE INDEX IF NOT EXISTS %s ON runs (id, %s) WHERE summary NOT NULL", index, line))
	}
	return lines, s.explain(err)
}

func scanLine(rows *sql.Rows) (line string, err error) {
	err = rows.Scan(&line)
	return line, err
}
