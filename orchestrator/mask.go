package orchestrator

import (
	"encoding/json"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

var jsonString = lazy.MustCompile(`"(?:[^"\\]|\\.)*"`)

// maskJSON masks the secrets in each string of a JSON value.
func maskJSON(data json.RawMessage) (_ json.RawMessage, err error) {
	out := jsonString.ReplaceAllFunc(data, func(quoted []byte) []byte {
		var text string
		if err == nil {
			err = json.Unmarshal(quoted, &text)
		}
		if err == nil {
			quoted, err = json.Marshal(plain.Mask(text))
		}
		return quoted
	})
	return out, err
}

// masked is an error whose text has no secrets.
type masked struct{ error }

func (m masked) Error() string { return plain.Mask(m.error.Error()) }

func (m masked) Unwrap() error { return m.error }
