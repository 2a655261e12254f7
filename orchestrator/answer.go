package orchestrator

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/agent/ide"
	"github.com/lockflight/lockflight/handoff"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/handoff/plain"
)

// An Approval is a person's yes.
type Approval struct {
	// Digest, if set, must be that of the question that is open.
	Digest string
	// Waive sets aside the open review findings of an escalation.
	Waive bool
	// By names the person.
	By string
	// Sources names the comments or tags that it came from.
	Sources []string
}

// Approve says yes to the run's open question, and goes on with the run. At an
// escalation, a yes without Waive means "try again".
func (e *Engine) Approve(ctx context.Context, id string, a Approval, s *Settings) (Run, error) {
	return e.goOn(ctx, id, s, func(p *pass) error {
		q, err := p.question(a.Digest)
		if err == nil && a.Waive && !q.Waivable {
			err = Refusef("%s has nothing that can be waived: only a reviewer's findings can be, and never a failing check", id)
		}
		if err != nil {
			e.emit(Event{Run: p.current(), Incident: &Incident{Kind: VoidApproval, By: a.By}})
			return err
		}
		return p.journal.Answer(ctx, q, journal.Answer{Approved: true, Waive: a.Waive, By: a.By, Sources: a.Sources})
	})
}

// A Reply is feedback on a plan, an answer to a question, or a fix request.
type Reply struct {
	Text string
	// Digest, if set, must be that of the question that is open.
	Digest string
	// By names the person.
	By string
	// Sources names the comments that it came from.
	Sources []string
}

// MaxReplyBytes is the size past which a reply is refused.
const MaxReplyBytes = 1 << 20

// Reply answers the run's open question in words, and goes on with the run.
func (e *Engine) Reply(ctx context.Context, id string, r Reply, s *Settings) (Run, error) {
	text := strings.TrimSpace(r.Text)
	if text == "" || len(text) > MaxReplyBytes {
		return Run{}, Refusef("a reply must have some text, and no more than 1 MB")
	}
	return e.goOn(ctx, id, s, func(p *pass) error {
		q, err := p.question(r.Digest)
		if err != nil {
			return err
		}
		return p.journal.Answer(ctx, q, journal.Answer{Text: text, By: r.By, Sources: r.Sources})
	})
}

// question returns the open question that a person's answer is for.
func (p *pass) question(digest string) (journal.Question, error) {
	open, err := p.questions()
	if err != nil {
		return journal.Question{}, err
	}
	id := p.run.ID
	i := slices.IndexFunc(open, func(q journal.Question) bool { return forPeople(q) && (digest == "" || q.Digest == digest) })
	switch {
	case p.run.State.Ended():
		err = Refusef("%s is %s, and waits for nothing", id, p.run.State)
	case i >= 0:
		return open[i], nil
	case slices.ContainsFunc(open, forPeople):
		err = Refusef("%s no longer waits on what had the digest %s; read what it asks now with `lockflight status %[1]s`", id, digest)
	case len(open) > 0 && open[0].For == journal.ForAgent:
		err = Refusef("%s waits for an agent's task and not for a person; see `lockflight next %[1]s`", id)
	case len(open) > 0:
		err = Refusef("%s waits for %s and not for a person: %s", id, open[0].For, plain.Line(open[0].Text))
	default:
		err = Refusef("%s has no open question; go on with `lockflight resume %[1]s`", id)
	}
	return journal.Question{}, err
}

// Resume goes on with a run. If from names a step, that step and all that came
// after it are set aside and done again; they stay in the journal. A run that
// has ended is left as it is, unless from is given or a dry run is turned off.
func (e *Engine) Resume(ctx context.Context, id, from string, s *Settings) (Run, error) {
	run, err := e.stored(ctx, id)
	if err != nil {
		return run, err
	}
	if from == "" && run.State.Ended() && (run.State != Done || run.Settings.Dry() == run.Settings.with(s).Dry()) {
		return run, nil
	}
	return e.goOn(ctx, id, s, func(p *pass) error {
		if from == "" {
			if p.run.State == Cancelled {
				return Refuse(ErrCancelled)
			}
			return nil
		}
		step, err := stepNamed(live(p.journal.Records()), from)
		if err != nil {
			return err
		}
		return p.journal.Rewind(ctx, step)
	})
}

// stepNamed returns the full name of a step that is given by any run of its
// name's parts, such as "build" or "round-2/review". Of several, it is the first.
func stepNamed(records []journal.Record, name string) (string, error) {
	name = strings.Trim(name, "/")
	for _, r := range records {
		if i := strings.Index("/"+r.Name+"/", "/"+name+"/"); i >= 0 && !strings.HasPrefix(r.Name, "@") {
			return r.Name[:i+len(name)], nil
		}
	}
	return "", Refusef("%w: %s; `lockflight log RUN` shows the steps' names", journal.ErrNoSuchStep, name)
}

// Tasks returns the run's open tasks on the ide backend.
func (e *Engine) Tasks(ctx context.Context, id string) ([]ide.Task, error) {
	questions, err := e.Questions(ctx, id)
	tasks := []ide.Task{}
	for _, q := range questions {
		if task, ok := ide.TaskOf(q); ok {
			tasks = append(tasks, task)
		}
	}
	return tasks, err
}

// Submit hands in the handoff of an open task, and goes on with the run. An
// invalid one is a [*Refusal] that names each field at fault, and the task stays
// open with its files as they are.
func (e *Engine) Submit(ctx context.Context, id, task, text string, s *Settings) (Run, error) {
	if len(text) > handoff.MaxBytes {
		return Run{}, Refusef("the handoff is over %d MB", handoff.MaxBytes>>20)
	}
	run, err := e.goOn(ctx, id, s, func(p *pass) error {
		open, err := p.questions()
		if err != nil {
			return err
		}
		for _, q := range open {
			if t, ok := ide.TaskOf(q); ok && t.ID == task {
				return p.journal.Answer(ctx, q, ide.Answer(plain.Mask(text)))
			}
		}
		return Refusef("%s has no open task %q; `lockflight next %[1]s` lists them", id, task)
	})
	if err != nil {
		return run, err
	}
	tasks, err := e.Tasks(ctx, id)
	for _, t := range tasks {
		if t.ID == task && t.Fault != "" {
			err = errors.Join(err, Refusef("the handoff for %s was refused: %s", task, t.Fault))
		} else if t.ID == task {
			err = errors.Join(err, Refusef("the task %s has changed since it was shown; read it with `lockflight next %s`, and hand it in again", task, id))
		}
	}
	return run, err
}
