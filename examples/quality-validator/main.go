// Quality-validator puts a writer under two judges. One scores the work, and the
// other, who never sees the scores, passes or fails it.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/agenttest"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/handoff"
)

type text = handoff.Text

var (
	writer = agent.New[text, text](agent.Definition{Name: "writer", Brief: "Write a release note from these facts."}, nil)

	quality = agent.New[gate.Submission[text, text], gate.Quality](agent.Definition{
		Name: "quality", Brief: "Score the note from 1 to 10 for clarity and for tone.",
	}, nil)

	validator = gate.Reviewer[text, text, gate.Validation](agent.Definition{
		Name: "validator", Brief: "Fail the note if it claims anything that the facts do not bear out.",
	})
)

// report is the last gate, so it sees how each round went.
func report(_ context.Context, w gate.Work[text, text]) (gate.Verdict, error) {
	for i, verdict := range append(w.Earlier, gate.Combine(w.Passed)) {
		fmt.Printf("round %d: %s\n", i+1, verdict.Outcome)
		for _, finding := range verdict.Findings {
			fmt.Println(" ", finding)
		}
	}
	return gate.Decide("Reported."), nil
}

func main() {
	// For a real model, use provider.Open("anthropic:claude-sonnet-4-5").
	backend := agenttest.Backend(agenttest.Script{
		"writer": {
			{agenttest.Submit(text{Text: "Search is now instant."})},
			{agenttest.Submit(text{Text: "Search takes half as long."})},
		},
		"quality": {{agenttest.Submit(gate.Quality{Scores: []gate.Score{{Dimension: "clarity", Score: 10}, {Dimension: "tone", Score: 9}}})}},
		"validator": {
			{agenttest.Submit(gate.Validation{Result: "FAIL", Findings: handoff.Findings{handoff.Blockf("400 ms is not instant.")}})},
			{agenttest.Submit(gate.Validation{Result: "PASS"})},
		},
	})

	const rounds = 3
	judged := gate.Refine("note", writer, rounds, gate.QualityThenValidator(quality, validator, "clarity", "tone"), gate.Func("report", report))
	facts := text{Text: "A search took 800 ms, and now takes 400 ms."}
	note, err := agent.Call(agent.WithBackend(context.Background(), backend), judged, agent.Task[text]{Input: facts})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(note.Text)
}
