// Package ide is the backend that has no model of its own. The run waits with a
// [Task], which an editor's chat agent or a person carries out in the worktree,
// and goes on when the handoff is handed in as the answer's data.
//
// The handoff is validated and the files are held to the write policy as on any
// backend. Whoever does the task is outside the sandbox and the budget.
//
// On an engine, name [Spec] as a run's model, and use the engine's Tasks and Submit.
// Without one, put [Backend] in the context, read each question with [TaskOf], and
// reply with [Answer].
package ide

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/handoff/journal"
)

// Spec is the model spec that selects this backend.
const Spec = "ide"

// A Task is the data of a question for [journal.ForAgent].
type Task struct {
	// ID stays the same until a valid handoff is handed in.
	ID    string `json:"task"`
	Agent string `json:"agent"`
	// Brief is the whole prompt: rules, input, job and feedback.
	Brief string `json:"brief"`
	// Directory is where to work. It is empty for a task that has no files.
	Directory string          `json:"directory"`
	Schema    json.RawMessage `json:"schema"`
	// Fault says why the last handoff for this task was refused.
	Fault string `json:"fault,omitempty"`
}

// TaskOf returns the task that a question holds, if it holds one.
func TaskOf(q journal.Question) (Task, bool) {
	var t Task
	return t, q.For == journal.ForAgent && json.Unmarshal(q.Data, &t) == nil
}

// Answer returns the answer that hands in a handoff, as it was written.
func Answer(handoff string) journal.Answer {
	data, _ := json.Marshal(handoff) // a string always has a JSON form
	return journal.Answer{Data: data}
}

const closing = `# Handing in

Work in the task's directory only, and leave git alone: the engine commits. ` +
	`When the job is done, hand in one JSON value that fits the task's schema. That is what your job means by "submit".`

// Backend is the [agent.Backend].
type Backend struct{}

// Run implements [agent.Backend].
func (Backend) Run(ctx context.Context, r agent.Request) ([]byte, error) {
	name := r.Definition.Name
	task := Task{
		ID: fmt.Sprintf("%s-%.3x", name, sha256.Sum256([]byte(journal.Path(ctx)))), Agent: name, Schema: r.Schema,
		Brief: strings.Join([]string{agent.Ground, strings.TrimSpace(r.Shared() + "\n\n" + r.Directions), r.Own(), closing}, "\n\n") + "\n",
	}
	if r.Workspace != nil {
		task.Directory = r.Workspace.Dir()
	}
	for {
		data, err := json.Marshal(task)
		if err != nil {
			return nil, err
		}
		answer, err := journal.Ask(ctx, "task", journal.Question{
			For: journal.ForAgent, Subject: name, Data: data, Text: fmt.Sprintf("The task `%s` is open.", task.ID),
		})
		if err != nil {
			if r.Workspace != nil {
				r.Workspace.Lend(ctx, r.Policy)
			}
			return nil, err
		}
		var text string
		if err = json.Unmarshal(answer.Data, &text); err == nil {
			err = r.Accept([]byte(text))
		}
		if err == nil {
			return []byte(text), nil
		}
		task.Fault = err.Error()
	}
}
