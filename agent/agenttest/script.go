// Package agenttest is a model that plays a script, for testing agents, gates
// and flows with no key. Everything but the model is real: the loop, the tools
// and the journal.
//
//	model := agenttest.New(agenttest.Script{
//		"coder": {
//			{agenttest.Submit(Change{Summary: "A false claim."})},
//			{agenttest.Write("slug.go", fixed), agenttest.Submit(Change{Summary: "Trim dashes."})},
//		},
//		"review-*": {{agenttest.Submit(Review{Summary: "Sound."})}},
//	})
//	ctx = agent.WithBackend(ctx, model.Backend())
//
// A [Script] gives each agent its attempts, and each [Attempt] is a list of turns.
// [Backend] plays one. Use [New] to look at [Model.Requests] afterwards. For the
// whole command, package clitest under cmd/cli serves a script over loopback.
package agenttest

import (
	"encoding/json"
	"fmt"
	"path"

	"github.com/lockflight/lockflight/agent/llm"
)

// A Script gives each agent, by name, its attempts. A key may be a pattern such
// as "review-*", and the longest that matches is used. The last attempt repeats.
// An agent that is not in the script fails.
type Script map[string][]Attempt

// An Attempt is a list of turns, of which the last repeats. An agent's next
// attempt starts with its next conversation, or when its submit is refused.
type Attempt []Turn

// A Turn is one reply of the model.
type Turn struct {
	Text string
	// Calls need no ID.
	Calls []llm.Call
	// Stop is a provider's stop reason, such as "length", or "" for the usual one.
	Stop string
	// Err is returned in place of a reply.
	Err error
	// Func, if set, is asked for the turn. It may block.
	Func func(Request) Turn
}

// Args are a call's arguments, or a handoff that has no Go type at hand.
type Args map[string]any

// Call returns a turn that calls one tool. A string is sent as it is, and any
// other value as its JSON. It panics if the value has none.
func Call(tool string, arguments any) Turn {
	text, ok := arguments.(string)
	if !ok {
		data, err := json.Marshal(arguments)
		if err != nil {
			panic(fmt.Sprintf("agenttest: the arguments of %s: %v", tool, err))
		}
		text = string(data)
	}
	return Turn{Calls: []llm.Call{{Tool: tool, Arguments: text}}}
}

// Submit returns a turn that hands in a handoff, given as to [Call].
func Submit(handoff any) Turn { return Call(llm.Submit, handoff) }

// Read returns a turn that calls read_file.
func Read(path string) Turn { return Call("read_file", Args{"path": path}) }

// Write returns a turn that calls write_file.
func Write(path, content string) Turn {
	return Call("write_file", Args{"path": path, "content": content})
}

// Edit returns a turn that calls edit_file.
func Edit(path, before, after string) Turn {
	return Call("edit_file", Args{"path": path, "old": before, "new": after})
}

// Shell returns a turn that calls shell.
func Shell(command string) Turn { return Call("shell", Args{"command": command}) }

// Say returns a turn with words and no call.
func Say(text string) Turn { return Turn{Text: text} }

// Fail returns a turn in which the model gives an error.
func Fail(err error) Turn { return Turn{Err: err} }

// Func returns a turn that depends on the request.
func Func(turn func(Request) Turn) Turn { return Turn{Func: turn} }

// Together returns one turn with the words and the calls of several.
func Together(turns ...Turn) Turn {
	var all Turn
	for _, t := range turns {
		all.Text, all.Calls = all.Text+t.Text, append(all.Calls, t.Calls...)
	}
	return all
}

func (s Script) turn(r Request) Turn {
	attempts, exact := s[r.Agent]
	best := ""
	for pattern, candidate := range s {
		better := len(pattern) > len(best) || len(pattern) == len(best) && pattern < best
		if ok, _ := path.Match(pattern, r.Agent); ok && !exact && better {
			best, attempts = pattern, candidate
		}
	}
	var turns Attempt
	if len(attempts) > 0 {
		turns = attempts[min(r.Attempt, len(attempts)-1)]
	}
	if len(turns) == 0 {
		return Fail(fmt.Errorf("the script has no turn for the agent %q", r.Agent))
	}
	turn := turns[min(r.Turn, len(turns)-1)]
	for turn.Func != nil {
		turn = turn.Func(r)
	}
	return turn
}
