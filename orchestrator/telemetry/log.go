package telemetry

import (
	"io"
	"log/slog"

	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

var address = lazy.MustCompile(`[\pL\pN._%+-]+@(?:[\pL\pN-]+\.)+\pL{2,}`)

// NewLogger returns a logger of text, or of JSON, that masks secrets and mail
// addresses. Others' errors may quote either.
func NewLogger(w io.Writer, asJSON bool) *slog.Logger {
	opts := &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if kind := a.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
			a.Value = slog.StringValue(address.ReplaceAllString(plain.Mask(a.Value.String()), "[address masked]"))
		}
		return a
	}}
	if asJSON {
		return slog.New(slog.NewJSONHandler(w, opts))
	}
	return slog.New(slog.NewTextHandler(w, opts))
}
