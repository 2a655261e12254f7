package audit

import (
	"errors"
	"fmt"
	"net/url"

	"github.com/lockflight/lockflight/agent"
	"github.com/lockflight/lockflight/agent/llm"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/internal/lazy"
	"github.com/lockflight/lockflight/orchestrator"
	"github.com/lockflight/lockflight/orchestrator/tracker"
)

// eventsOf returns the events of what has just happened.
func eventsOf(e orchestrator.Event) []Event {
	var event Event
	switch {
	case e.Step != nil && e.Step.Done && e.Step.Err == nil:
		return derive(e.Engine, e.Run, []journal.Record{e.Step.Record})
	case e.Step != nil && e.Step.Done:
		event = failedStep(e.Step)
	case e.Write != nil:
		event = write("write.made", "An outward write was made", e.Write.Action, e.Write.Consent)
	case e.SignIn != nil:
		event = trackerSignIn(*e.SignIn)
	case e.Incident != nil:
		if event = incident(*e.Incident); e.Incident.Key != "" {
			event = event.identified(fmt.Sprint(e.Engine.Dir(), *e.Incident))
		}
	}
	if event.ClassUID == 0 {
		return nil
	}
	return []Event{event.about(e.Engine, e.Run)}
}

// badKey matches a refusal of credentials. Coding programs give one only in words.
var badKey = lazy.MustCompile(`(?i)\b(HTTP|status code:|API Error:|status) 40[13]\b|unauthori[sz]ed|not logged in|invalid api key|API key not valid`)

// failedStep returns the zero value for a failure that is no security event.
func failedStep(step *journal.Event) Event {
	call, called := errors.AsType[*agent.CallError](step.Err)
	_, exhausted := errors.AsType[*llm.QuotaError](step.Err)
	switch {
	case journal.Waits(step.Err) != nil:
	case step.Kind == journal.KindWrite:
		return write("write.failed", "An outward write was tried", step.Label(), "").failed("it may or may not have been made")
	case step.Kind != journal.KindModel || !called:
	case exhausted:
		e := finding("trip.quota", "A model's provider takes no more calls for now")
		e.Details.Subject = providerOf(call.Model)
		return e
	case badKey.MatchString(call.Error()):
		return signIn(providerOf(call.Model), "the provider refused them")
	}
	return Event{}
}

func trackerSignIn(s tracker.SignIn) Event {
	why := ""
	if s.Refused {
		why = "the service refused them"
	}
	e := signIn(s.Service, why)
	e.Destination = &Endpoint{Hostname: (&url.URL{Host: s.Host}).Hostname()}
	return e
}

func incident(i orchestrator.Incident) Event {
	const stranger = "the account may not steer runs"
	var e Event
	switch i.Kind {
	case orchestrator.UnheardTag:
		e = decision("refusal.tag", "A tag was not heeded", "tag", i.By).failed(stranger)
	case orchestrator.UnheardComment:
		e = decision("refusal.comment", "A comment was not heeded", "comment", i.By).failed(stranger)
	case orchestrator.VoidApproval:
		e = decision("refusal.approval", "An approval was not taken", "approve", i.By).failed("it is not for what the run asks")
	case orchestrator.DailyBudget:
		e = finding("trip.daily-budget", "The watcher's budget for the day is used up")
	case orchestrator.BackOff:
		e = finding("trip.back-off", "The watcher is backing off after a failure")
	default:
		e = finding("incident", "The program reported an incident")
		e.Details.Subject = string(i.Kind)
	}
	e.Details.Run, e.Details.Item, e.Details.Comment = i.Run, i.Item, i.Comment
	return e
}
