package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lockflight/lockflight/agent/workspace"
	"github.com/lockflight/lockflight/cmd/cli/screen"
	"github.com/lockflight/lockflight/gate"
	"github.com/lockflight/lockflight/handoff/journal"
	"github.com/lockflight/lockflight/orchestrator"
)

func logCommand(a *app) *cobra.Command {
	var page string
	var events bool
	cmd := htmlFlag(&page, &cobra.Command{
		Use: "log RUN", Short: "Show a run's handoffs, verdicts and cost", Args: asInUse, ValidArgsFunction: a.completeRun,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			e, unpriced := a.open(ctx, wireLimits)
			var err error
			if unpriced != nil {
				if e, err = a.records(ctx); err != nil {
					return err
				}
			}
			if page != "" {
				return a.writePage(ctx, e, args[0], page)
			}
			if events {
				return a.printAudit(ctx, e, args[0])
			}
			log, err := e.Log(ctx, args[0])
			if err != nil {
				return err
			}
			if unpriced != nil {
				a.progress.Note(screen.Warning, "What caching saved is worked out from the built-in prices only. "+oneLine(unpriced))
			}
			return a.print(log, func() { a.showLog(log) })
		},
	})
	cmd.Flags().BoolVar(&events, "audit", false, "write the run's OCSF events as JSON Lines")
	cmd.MarkFlagsMutuallyExclusive("audit", "html")
	return cmd
}

// shortStep returns a step's name without the flow's. Resume takes either form.
func shortStep(step string) string {
	_, inside, _ := strings.Cut(step, "/")
	return cmp.Or(inside, step)
}

func (a *app) showLog(log orchestrator.Log) {
	out := a.out
	for i, entry := range log.Entries {
		if entry.Handoff == nil || !restated(log.Entries, i) {
			a.showEntry(entry)
		}
	}
	for _, split := range []struct {
		by    string
		costs []orchestrator.Cost
	}{{"Stage", log.Stages}, {"Agent", log.Agents}} {
		if len(split.costs) > 0 {
			fmt.Fprintln(out)
			a.showCosts(split.by, split.costs)
		}
	}
	fmt.Fprintln(out)
	var tools []string
	for _, name := range slices.Sorted(maps.Keys(log.Tools)) {
		tools = append(tools, fmt.Sprint(name, " ", log.Tools[name]))
	}
	if len(tools) > 0 {
		out.Say("Tool calls: ", out.Line(screen.Plain, strings.Join(tools, ", ")))
	}
	if log.Run.Usage.Input > 0 {
		out.Say("", caching(log))
	}
	out.Say("", out.Line(screen.Strong, log.Run.ID)+" is "+out.Line(stateTones[log.Run.State], standing(log.Run.Headline()))+". Cost: "+spending(log.Run.Usage)+".")
}

// restated reports whether a handoff adds nothing to the entries around it: a
// stage's repeats its agents', and a reviewer's is repeated by its verdict.
func restated(entries []orchestrator.Entry, i int) bool {
	e := entries[i]
	return slices.ContainsFunc(entries[:i], func(inner orchestrator.Entry) bool {
		return inner.Handoff != nil && strings.HasPrefix(inner.Step, e.Step+"/")
	}) || slices.ContainsFunc(entries[i:], func(outer orchestrator.Entry) bool {
		return outer.Verdict != nil && outer.Verdict.Gate == e.Handoff.Agent && strings.HasPrefix(e.Step, outer.Step+"/")
	})
}

func (a *app) showEntry(e orchestrator.Entry) {
	const margin = "           "
	out := a.out
	name, mark, text := shortStep(e.Step), out.Paint(screen.Faint, "·"), ""
	switch {
	case e.Handoff != nil:
		text = screen.Gist(*e.Handoff)
	case e.Verdict != nil:
		mark, text = out.Mark(e.Verdict.Outcome), e.Verdict.Summary
	case e.Answer != nil:
		name, text = cmp.Or(e.Answer.Answer.By, "a person"), describeAnswer(*e.Answer)
	case e.Write != nil && e.Write.Skipped:
		text = "Left out by the dry run: " + e.Write.What
	case e.Write != nil:
		mark, text = out.Mark(gate.Pass), fmt.Sprintf("%s (consent: %s)", e.Write.What, e.Write.Consent)
	case e.Files != nil:
		name, text = "files", describeFiles(*e.Files)
	}
	if e.Superseded {
		name += " (set aside)"
	}
	fmt.Fprintln(out, out.Paint(screen.Faint, e.Ended.Local().Format("15:04:05")), mark, out.Line(screen.Strong, name), out.Paint(screen.Faint, screen.Duration(e.Ended.Sub(e.Started))))
	if text != "" {
		out.Markdown(margin, text)
	}
	if e.Verdict != nil && len(e.Verdict.Parts) == 0 {
		out.Findings(margin, e.Verdict.Findings)
	}
}

func describeAnswer(a journal.Answered) string {
	about := fmt.Sprintf("%s (digest %s)", a.Question.Subject, a.Question.Digest)
	switch {
	case a.Answer.Waive:
		return "Waived the open findings of " + about + "."
	case a.Answer.Approved:
		return "Approved " + about + "."
	case a.Answer.Text == "":
		return "Edited the files in answer to " + about + "."
	}
	return "Replied to " + about + ":\n\n" + a.Answer.Text
}

func describeFiles(s workspace.State) string {
	var lines []string
	for _, edit := range s.Edits {
		lines = append(lines, "- A person changed `"+edit.Path+"`.")
	}
	for _, undone := range s.Undone {
		lines = append(lines, fmt.Sprintf("- %s.", undone))
	}
	if s.Saved != "" {
		lines = append(lines, "- Unfinished work is kept in `"+s.Saved+"`.")
	}
	return strings.Join(lines, "\n")
}

func (a *app) showCosts(by string, costs []orchestrator.Cost) {
	dollars := func(usd *float64) string {
		switch {
		case usd == nil:
			return "unknown"
		case *usd <= -0.005:
			return "-" + screen.Dollars(-*usd)
		}
		return screen.Dollars(max(*usd, 0))
	}
	var rows [][]string
	for _, c := range costs {
		u := c.Usage
		rows = append(rows, []string{
			a.out.Line(screen.Plain, c.Name), fmt.Sprint(u.Calls), screen.Tokens(u.Input), screen.Tokens(u.Cached), screen.Tokens(u.Output), dollars(u.USD), dollars(c.SavedUSD),
		})
	}
	a.out.Table("", []string{by, "Calls", "Input", "Cached", "Output", "Cost", "Saved"}, rows)
}

// caching says how much of a run's input was cached, and what that was worth.
func caching(log orchestrator.Log) string {
	u := log.Run.Usage
	text := fmt.Sprintf("%d%% of the input was read from a cache.", 100*u.Cached/u.Input)
	unpriced := slices.ContainsFunc(log.Agents, func(c orchestrator.Cost) bool { return c.SavedUSD == nil && c.Usage.Cached+c.Usage.CacheWrite > 0 })
	switch {
	case log.SavedUSD > 0:
		text += " Caching saved " + screen.Dollars(log.SavedUSD) + "."
	case log.SavedUSD < 0:
		text += " Writing to it cost " + screen.Dollars(-log.SavedUSD) + " more than that saved."
	}
	if unpriced {
		text += " To count what it saved on a model with no price, add one under prices in lockflight.yaml."
	}
	return text
}
