package tool

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/handoff"
)

// A Tool is a function that a model can call.
type Tool struct {
	Name        string
	Description string
	// Describe, if set, gives the description in a particular place.
	Describe func(Env) string
	// Schema is the JSON Schema of the arguments.
	Schema json.RawMessage
	// Changes says that the tool may change files. Its calls then run one at a
	// time, and are held to the agent's write policy.
	Changes bool
	// File, if set, returns the path that a call is about, or "". Each [Watcher]
	// is asked about that path.
	File func(env Env, arguments []byte) string
	// Run gets the arguments as the model wrote them. Its error goes back to
	// the model as the result, and the agent goes on.
	Run func(ctx context.Context, env Env, arguments []byte) (string, error)
}

// Env is where a tool runs.
type Env struct {
	// Workspace is nil for a task that has no files.
	Workspace *workspace.Workspace
	Policy    workspace.Policy
	// Show adds a picture to the result of the call. It is nil where the model
	// cannot be shown one.
	Show func(Image)
}

// An Image is a picture in a tool's result.
type Image struct {
	// MIME is a type such as "image/png".
	MIME string `json:"mime"`
	Data []byte `json:"data"`
}

// New makes a tool of a function. The schema is reflected from Args, as a
// handoff's is, and arguments that do not fit it never reach the function. It
// panics if Args has no schema.
func New[Args any](name, description string, run func(context.Context, Env, Args) (string, error)) Tool {
	schema, err := handoff.SchemaOf[Args]()
	if err != nil {
		panic(fmt.Sprintf("tool %s: %v", name, err))
	}
	return Tool{
		Name: name, Description: description, Schema: schema.Form(),
		Run: func(ctx context.Context, env Env, arguments []byte) (string, error) {
			args, err := schema.Parse(arguments)
			if err != nil {
				return "", fmt.Errorf("invalid arguments: %w", err)
			}
			return run(ctx, env, args)
		},
	}
}

// A Watcher sees the files that an agent reads and writes with the file tools,
// and can tell the agent about them.
type Watcher interface {
	// Notes returns what an agent that touches the file should know. Each note
	// is given once in a conversation, with the result of the call. A write
	// that brings a new note is held back, so that the agent reads the note
	// first and then repeats the call.
	Notes(ctx context.Context, path string) ([]Note, error)
}

// A Note is something to tell an agent once.
type Note struct {
	// Key tells notes apart.
	Key  string
	Text string
}
