package mcp

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lockflight/lockflight/agent/tool"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

const (
	// maxListed is how many tools a server may have.
	maxListed      = 2000
	maxDescription = 4 << 10
	// maxName is the longest name of a tool that every provider takes.
	maxName = 64
)

// An offer is a tool as its server lists it.
type offer struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
	ReadOnly    bool            `json:"read_only,omitempty"`
}

// offers returns the named tools, where "" stands for all that are read-only.
func (l *link) offers(ctx context.Context, wanted []string) (chosen []offer, _ error) {
	var names []string
	err := l.use(ctx, func(ctx context.Context, s *sdk.ClientSession) error {
		for t, err := range s.Tools(ctx, nil) {
			if err != nil {
				return err
			}
			if names = append(names, t.Name); len(names) > maxListed {
				return fmt.Errorf("it lists over %d tools; start it with fewer", maxListed)
			}
			readOnly := t.Annotations != nil && t.Annotations.ReadOnlyHint
			if t.Name != "" && (slices.Contains(wanted, t.Name) || readOnly && slices.Contains(wanted, "")) {
				chosen = append(chosen, offer{t.Name, plain.Clip(plain.Mask(t.Description), maxDescription), schemaOf(t), readOnly})
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(names)
	has := plain.Clip(plain.Line(strings.Join(names, ", ")), 2000)
	for _, name := range wanted {
		if name != "" && !slices.Contains(names, name) {
			return nil, fmt.Errorf("it has no tool %q; use one of %s", name, has)
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("it marks no tool as read-only; name each that the agent may call as %s%sTOOL, from %s", l.name, Separator, has)
	}
	return chosen, nil
}

// schemaOf returns the schema of a tool's arguments as providers take it.
func schemaOf(t *sdk.Tool) json.RawMessage {
	schema, _ := t.InputSchema.(map[string]any)
	fit := map[string]any{"type": "object", "properties": map[string]any{}}
	for key, value := range schema {
		if key != "$schema" && value != nil {
			fit[key] = value
		}
	}
	data, _ := json.Marshal(fit) // it came from JSON
	return data
}

var unfit = lazy.MustCompile(`[^A-Za-z0-9_-]`)

// nameOf returns SERVER__TOOL, or if no provider would take that, a like name that stays distinct.
func nameOf(server, name string) string {
	full := server + Separator + name
	fit := unfit.ReplaceAllString(full, "_")
	if fit == full && len(full) <= maxName {
		return full
	}
	return fmt.Sprintf("%.*s_%.3x", maxName-7, fit, sha256.Sum256([]byte(full)))
}

func (l *link) tool(o offer) tool.Tool {
	name := nameOf(l.name, o.Name)
	return tool.Tool{Name: name, Description: o.Description, Schema: o.Schema, Run: func(ctx context.Context, env tool.Env, arguments []byte) (string, error) {
		var fields map[string]json.RawMessage
		if json.Unmarshal(arguments, &fields) != nil || fields == nil {
			return "", errors.New("invalid arguments: give a JSON object")
		}
		if !o.ReadOnly {
			if err := l.admit(ctx, name); err != nil {
				return "", err
			}
		}
		var result *sdk.CallToolResult
		err := l.use(ctx, func(ctx context.Context, s *sdk.ClientSession) (err error) {
			result, err = s.CallTool(ctx, &sdk.CallToolParams{Name: o.Name, Arguments: fields})
			return err
		})
		if err != nil {
			return "", fmt.Errorf("MCP server %s: %w", l.name, err)
		}
		text := render(result, env.Show)
		if result.IsError {
			return "", errors.New(cmp.Or(text, "the call failed"))
		}
		return text, nil
	}}
}

// admit lets a call that may write go out, and records that it has, so that one
// which a crash cut short is not sent again unseen.
func (l *link) admit(ctx context.Context, name string) error {
	const step = "sent"
	if journal.Recorded(ctx, step) {
		return errors.New("the run was interrupted during this call, which may have had its effect; check that before you call again")
	}
	if l.opts.Permit != nil {
		if err := l.opts.Permit(ctx, name); err != nil {
			return err
		}
	}
	_, err := journal.DoKind(ctx, Kind, step, func(context.Context) (string, error) { return name, nil })
	return err
}
