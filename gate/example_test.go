package gate_test

import (
	"context"
	"fmt"
	"strings"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/journal"
)

type (
	Text       = handoff.Text
	Submission = gate.Submission[Text, Text]
)

// sloganeer drops a word each time that its work comes back.
var sloganeer = agent.Func("sloganeer", func(_ context.Context, t agent.Task[Text]) (Text, error) {
	if t.Previous == nil {
		return Text{Text: "really very truly fast"}, nil
	}
	last, err := handoff.Decode[Text](t.Previous)
	_, rest, _ := strings.Cut(last.Text, " ")
	return Text{Text: rest}, err
})

// limit is a reviewer that wants no more than so many words.
func limit(name string, words int) gate.Gate[Text, Text] {
	return gate.Judge(agent.Func(name, func(_ context.Context, t agent.Task[Submission]) (gate.Review, error) {
		review := gate.Review{Summary: "Counted."}
		if len(strings.Fields(t.Input.Output.Text)) > words {
			review.Findings = append(review.Findings, handoff.Blockf("Use %d words at most.", words))
		}
		return review, nil
	}))
}

func ExampleRefine() {
	slogan, err := agent.Call(context.Background(), gate.Refine("slogan", sloganeer, 5, limit("editor", 2)), agent.Task[Text]{})
	fmt.Println(slogan.Text, err)
	// Output: truly fast <nil>
}

// The purist is the only blocker twice running, and is advisory in round three.
func ExamplePanel() {
	members := []gate.Gate[Text, Text]{limit("editor", 4), limit("purist", 0)}
	panel := gate.Panel("panel", members, &gate.PanelOptions{Demotable: []string{"purist"}})
	slogan, err := agent.Call(context.Background(), gate.Refine("slogan", sloganeer, 5, panel), agent.Task[Text]{})
	fmt.Println(slogan.Text, err)
	// Output: truly fast <nil>
}

func ExampleRating() {
	rater := agent.Func("rater", func(_ context.Context, t agent.Task[Submission]) (gate.Rating, error) {
		rating := 6 - len(strings.Fields(t.Input.Output.Text))
		fmt.Println(t.Input.Output.Text, rating)
		return gate.Rating{Rating: rating}, nil
	})
	_, err := agent.Call(context.Background(), gate.Refine("slogan", sloganeer, 5, gate.Judge(rater)), agent.Task[Text]{})
	fmt.Println(err)
	// Output:
	// really very truly fast 2
	// very truly fast 3
	// truly fast 4
	// <nil>
}

func ExampleQualityThenValidator() {
	quality := agent.Func("quality", func(context.Context, agent.Task[Submission]) (gate.Quality, error) {
		return gate.Quality{Scores: []gate.Score{{Dimension: "tone", Score: 9}, {Dimension: "spelling", Score: 10}}}, nil
	})
	validator := agent.Func("validator", func(context.Context, agent.Task[Submission]) (gate.Validation, error) {
		return gate.Validation{Result: "FAIL", Findings: handoff.Findings{handoff.Blockf("Nothing backs the claim.")}}, nil
	})
	both := gate.QualityThenValidator(quality, gate.Judge(validator), "tone", "spelling")
	verdict, _ := gate.Check(context.Background(), both, gate.Work[Text, Text]{Output: Text{Text: "fastest ever"}})
	fmt.Println(verdict.Parts[0].Summary, verdict.Outcome, verdict.Findings)
	// Output: tone 9, spelling 10. revise [(blocking, validator) Nothing backs the claim.]
}

func ExampleApproval() {
	j, flow := journal.New(), gate.Refine("slogan", sloganeer, 1, gate.Approval[Text, Text]("slogan"))
	for _, answer := range []journal.Answer{{Text: "Shorter, please."}, {Approved: true}} {
		_, err := agent.Call(j.Context(context.Background()), flow, agent.Task[Text]{})
		question := journal.Waits(err)[0]
		fmt.Print(question.Text)
		_ = j.Answer(context.Background(), question, answer)
	}
	slogan, err := agent.Call(j.Context(context.Background()), flow, agent.Task[Text]{})
	fmt.Println("approved:", slogan.Text, err)
	// Output:
	// really very truly fast
	// very truly fast
	// approved: very truly fast <nil>
}

// A person waives a reviewer's finding, and later gates can list it.
func ExampleWork_Waived() {
	publish := gate.Func("publish", func(_ context.Context, w gate.Work[Text, Text]) (gate.Verdict, error) {
		fmt.Println(w.Output.Text, w.Waived())
		return gate.Decide("Published."), nil
	})
	j, flow := journal.New(), gate.Refine("slogan", sloganeer, 2, limit("purist", 1), publish)
	_, err := agent.Call(j.Context(context.Background()), flow, agent.Task[Text]{})
	_ = j.Answer(context.Background(), journal.Waits(err)[0], journal.Answer{Approved: true, Waive: true})
	_, _ = agent.Call(j.Context(context.Background()), flow, agent.Task[Text]{})
	// Output: very truly fast [(blocking, purist) Use 1 words at most.]
}

// A gate of one's own, under which the agent tries again with its findings.
func Example() {
	type text = handoff.Text
	writer := agent.Func("writer", func(_ context.Context, t agent.Task[text]) (text, error) {
		if len(t.Feedback) == 0 {
			return text{Text: "Trim slugs."}, nil
		}
		fmt.Println("told:", t.Feedback[0].Text)
		return text{Text: "Trim slugs"}, nil
	})
	style := gate.Func("style", func(_ context.Context, w gate.Work[text, text]) (gate.Verdict, error) {
		if strings.HasSuffix(w.Output.Text, ".") {
			return gate.Decide("Not a title.", handoff.Blockf("A title has no full stop.")), nil
		}
		return gate.Decide("A good title."), nil
	})

	title, err := agent.Call(context.Background(), gate.Refine("title", writer, 3, style), agent.Task[text]{})
	fmt.Println(title.Text, err)
	// Output:
	// told: A title has no full stop.
	// Trim slugs <nil>
}

// One gate leaves evidence, and a later one reads it.
func ExampleData() {
	type work = gate.Work[handoff.Text, handoff.Text]
	count := gate.Func("count", func(_ context.Context, w work) (gate.Verdict, error) {
		return gate.WithData(gate.Decide("Counted."), len(strings.Fields(w.Output.Text)))
	})
	report := gate.Func("report", func(_ context.Context, w work) (gate.Verdict, error) {
		words, err := gate.Data[int](w.Passed, "count")
		fmt.Println(words, "words")
		return gate.Decide("Reported."), err
	})
	verdict, err := gate.Check(context.Background(), gate.All("both", count, report), work{Output: handoff.Text{Text: "Trim slugs"}})
	fmt.Println(verdict.Outcome, err)
	// Output:
	// 2 words
	// pass <nil>
}
