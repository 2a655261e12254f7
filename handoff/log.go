package handoff

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/atomicfile"
	"github.com/lockflight/lockflight/internal/lazy"
)

// logFormat is the version of the files in a handoff log.
const logFormat = 1

// entry is one file of a log.
type entry struct {
	Format  int             `json:"format"`
	Kind    string          `json:"kind"`
	Handoff json.RawMessage `json:"handoff"`
}

var logName = lazy.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)

// Save writes h to the log in dir as NAME.json, and its schema as
// KIND.schema.json. A different handoff that had the name before is kept as
// superseded/NAME.N.json; saving an equal one changes nothing. A file from a
// newer release is refused and left as it is.
func Save[T Handoff](dir, name string, h T) error {
	if !logName.MatchString(name) || !logName.MatchString(h.Kind()) {
		return fmt.Errorf("handoff: name %q and kind %q may hold only letters, digits, - and _", name, h.Kind())
	}
	schema, err := SchemaOf[T]()
	if err != nil {
		return err
	}
	body, err := Encode(h)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	data, err := indented(entry{logFormat, h.Kind(), body})
	if err != nil {
		return err
	}
	schemaData, err := indented(schema.JSON())
	if err != nil {
		return err
	}
	file := filepath.Join(dir, name+".json")
	switch old, err := os.ReadFile(file); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case holds[T](old, body):
		return nil
	default:
		if err := supersede(dir, name, old); err != nil {
			return err
		}
	}
	if err := atomicfile.Write(filepath.Join(dir, h.Kind()+".schema.json"), schemaData, 0o644); err != nil {
		return err
	}
	return atomicfile.Write(file, data, 0o644)
}

// Withdraw moves NAME.json, if the log in dir has it, among the superseded handoffs.
func Withdraw(dir, name string) error {
	if !logName.MatchString(name) {
		return fmt.Errorf("handoff: name %q may hold only letters, digits, - and _", name)
	}
	file := filepath.Join(dir, name+".json")
	old, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := supersede(dir, name, old); err != nil {
		return err
	}
	return os.Remove(file)
}

// Load reads and validates NAME.json from a log. The error names the file and
// each field at fault, and is [fs.ErrNotExist] if there is no such handoff.
func Load[T Handoff](log fs.FS, name string) (T, error) {
	var zero T
	file := path.Clean(name + ".json")
	data, err := fs.ReadFile(log, file)
	if err != nil {
		return zero, err
	}
	h, err := decodeEntry[T](data)
	if err != nil {
		return zero, fmt.Errorf("%s: %w", file, err)
	}
	return h, nil
}

func decodeEntry[T Handoff](data []byte) (T, error) {
	var zero T
	text, err := plain.Decode(data)
	if err != nil {
		return zero, err
	}
	if err := syntax([]byte(text)); err != nil {
		return zero, err
	}
	var e entry
	if err := json.Unmarshal([]byte(text), &e); e.Format > logFormat {
		return zero, newerFormat(e.Format)
	} else if err != nil || e.Format != logFormat || e.Handoff == nil {
		return zero, fmt.Errorf(`it must be an object with "format": %d, "kind" and "handoff"`, logFormat)
	}
	h, err := Decode[T](e.Handoff)
	if err == nil && e.Kind != h.Kind() {
		return zero, fmt.Errorf("kind: is %q, want %q", e.Kind, h.Kind())
	}
	return h, err
}

// holds reports whether a file of the log, however it was last saved, has the
// handoff that encodes as body.
func holds[T Handoff](file, body []byte) bool {
	h, err := decodeEntry[T](file)
	if err != nil {
		return false
	}
	again, err := Encode(h)
	return err == nil && bytes.Equal(again, body)
}

// newerFormat is the error of a file from a later release.
type newerFormat int

func (f newerFormat) Error() string {
	return fmt.Sprintf("it has format %d and this lockflight reads %d; upgrade lockflight", int(f), logFormat)
}

func supersede(dir, name string, old []byte) error {
	if _, err := decodeEntry[Text](old); errors.As(err, new(newerFormat)) {
		return fmt.Errorf("%s.json: %w", name, err)
	}
	for n := 1; ; n++ {
		file := filepath.Join(dir, "superseded", fmt.Sprintf("%s.%d.json", name, n))
		if _, err := os.Stat(file); errors.Is(err, fs.ErrNotExist) {
			return atomicfile.Write(file, old, 0o644)
		} else if err != nil {
			return err
		}
	}
}

func indented(v any) ([]byte, error) {
	data, err := marshal(v, "  ")
	return append(data, '\n'), err
}
