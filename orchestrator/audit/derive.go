package audit

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator"
)

// derive returns the events that a run's records stand for. Records that were
// set aside count, since what they tell of did happen.
func derive(e *orchestrator.Engine, run orchestrator.Run, records []journal.Record) []Event {
	var events []Event
	seen := map[string]bool{}
	for _, r := range records {
		for _, event := range fromRecord(run, r) {
			if event.Metadata.UID == "" {
				event = event.identified(fmt.Sprint(run.Key(), " ", r.Seq))
			}
			if !seen[event.Metadata.UID] {
				event.Time, event.Details.Record, seen[event.Metadata.UID] = r.Ended.UnixMilli(), r.Seq, true
				events = append(events, event.about(e, run))
			}
		}
	}
	return events
}

func derived(ctx context.Context, e *orchestrator.Engine, id string) ([]Event, error) {
	run, err := e.Status(ctx, id)
	if err != nil {
		return nil, err
	}
	records, err := e.Records(ctx, id)
	return derive(e, run, records), err
}

func (e Event) about(engine *orchestrator.Engine, run orchestrator.Run) Event {
	e.Details.Repository = filepath.Base(engine.Dir())
	if run.ID != "" {
		e.Metadata.Correlation, e.Details.Run, e.Details.Item, e.Details.Pull = run.Key(), run.ID, run.ItemID, run.PullID
	}
	return e
}

// fromRecord reads single fields, because most records are large and hold no event.
func fromRecord(run orchestrator.Run, r journal.Record) []Event {
	field := func(name string) gjson.Result { return gjson.GetBytes(r.Value, name) }
	switch r.Kind {
	case journal.KindAnswer:
		if a, err := journal.Value[journal.Answered](r); err == nil && a.Question.For != journal.ForAgent {
			return []Event{answer(a)}
		}
	case orchestrator.KindCancelled:
		return []Event{decision("refusal.cancelled", "The run was cancelled", "cancel", "")}
	case journal.KindWrite:
		if !field("skipped").Bool() {
			return []Event{write("write.made", "An outward write was made", field("action").Str, field("consent").Str)}
		}
	case journal.KindTree:
		if n := int(field("undone.#").Int()); n > 0 {
			return []Event{violation("violation.changed", "An agent changed files that it may not", r, n)}
		}
	case journal.KindTool:
		if field("forbidden").Bool() {
			return []Event{violation("violation.stopped", "An agent was kept from changing a file that it may not", r, 1)}
		}
	case journal.KindModel:
		if name := providerOf(field("model").Str); name != "ollama" { // which takes no credentials
			return []Event{signIn(name, "").identified(fmt.Sprint(run.Key(), " ", r.Driver, " ", name))}
		}
	case orchestrator.KindSetup:
		if s, err := journal.Value[orchestrator.Setup](r); err == nil && len(s.Changed) > 0 {
			e := newEvent("configuration.changed", "What the run works under has changed", entityManagement, update)
			e.Entity, e.Details.Changed = &Entity{Name: "configuration", UID: run.Key()}, s.Changed
			return []Event{e}
		}
	case orchestrator.KindQuestions:
		questions, _ := journal.Value[[]journal.Question](r) // the engine reports a record that it cannot read
		return trips(run, questions)
	}
	return nil
}

func providerOf(spec string) string {
	name, _, _ := strings.Cut(spec, ":")
	if name == "" {
		return "model"
	}
	return name
}

func answer(a journal.Answered) Event {
	var e Event
	switch by := a.Answer.By; {
	case a.Answer.Waive:
		e = decision("approval.waived", "Open findings were waived", "waive", by)
		e.SeverityID = low
	case a.Answer.Approved:
		e = decision("approval.given", "A question was approved", "approve", by)
	case a.Question.For == journal.ForApproval:
		e = decision("refusal.sent-back", "Approval was withheld, with feedback or an edit", "reply", by)
	default:
		e = decision("approval.replied", "A question was answered", "reply", by)
	}
	e.Details.Subject, e.Details.Digest = plain.Mask(a.Question.Subject), a.Question.Digest
	if a.Answer.Approved {
		e.Details.Allows = a.Question.Allows
	}
	return e
}

// enginesWords matches the leave for a write that holds nothing of a person's.
var enginesWords = lazy.MustCompile(`^(given in advance|asked for this write|approval [0-9a-f]+|)$`)

func write(code, message, action, consent string) Event {
	activity := update
	switch action {
	case orchestrator.Comment, orchestrator.CreateItem, orchestrator.OpenPull, orchestrator.Annotate:
		activity = create
	}
	e := newEvent(code, message, apiActivity, activity)
	e.API, e.Details.Consent = &API{action}, consent
	if !enginesWords.MatchString(consent) {
		e.Details.Consent = "given on the tracker"
	}
	return e
}

func violation(code, title string, r journal.Record, files int) Event {
	e := finding(code, title)
	e.Details.Step, e.Details.Files = plain.Mask(r.Name), files
	return e
}

// trips go by the question, since one stays in the list for as long as it is open.
func trips(run orchestrator.Run, questions []journal.Question) (events []Event) {
	for _, q := range questions {
		var e Event
		switch asker := (journal.Record{Name: path.Dir(q.Step)}).Label(); {
		case q.For == journal.ForBudget:
			e = finding("trip.budget", "The run's budget is used up")
		case q.For != journal.ForEscalation:
			continue
		case asker == "agent-stuck":
			e = finding("trip.stuck", "An agent cannot go on")
		case asker == "escalation":
			e = finding("trip.rounds", "Rounds of work and gates have stopped without a pass")
		default:
			e = finding("trip.escalation", "The run has stopped for a person's help")
		}
		e.Details.Subject, e.Details.Digest = plain.Mask(q.Subject), q.Digest
		events = append(events, e.identified(run.Key()+" "+q.Step+" "+q.Text))
	}
	return events
}
