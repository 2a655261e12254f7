package gate

import (
	"context"
	"slices"

	"github.com/lockflight/lockflight/handoff"
)

// worthLeavingOut is the size of diff from which a later round saves more by
// leaving it out than it spends when reviewers read some of it after all.
const worthLeavingOut = 8 << 10

// recap adds what changed since a judge's last verdict. With lean, it
// also lists in place of showing the files that the judge has seen as they are
// and that no open finding names. The result is the same for a panel's members.
func (s *Submission[In, Out]) recap(ctx context.Context, w Work[In, Out], last Verdict, lean bool) error {
	if w.Workspace == nil {
		return nil
	}
	since, err := w.diffs.between(ctx, w.Workspace.Repo(), last.Tree, w.Tree)
	if err != nil {
		return err
	}
	whole, pressing := map[string]fileDiff{}, map[string]bool{}
	for _, f := range s.change {
		whole[f.Path] = f
	}
	// After any other stop, as for a conflict, the base may have moved under a file.
	round := w.Earlier[len(w.Earlier)-1]
	sentBack := len(round.Parts) > 0 && Find(round.Parts[len(round.Parts)-1:], last.Gate) != nil
	var news diff
	for _, f := range since {
		own, ok := whole[f.Path]
		if !ok && !sentBack {
			continue // it is not a part of the change that was taken back, but of a base that was merged in
		}
		// What the base does not call generated, no earlier round of the change can.
		if pressing[f.Path] = true; own.gist == "" {
			f.gist = ""
		}
		news = append(news, f)
	}
	for i, f := range news {
		if f.gist == "" && len(f.text) > smallDiff && f.text == whole[f.Path].text {
			news[i].gist = "all of its change, above, is new to you"
		}
	}
	s.Since = news.markdown("")

	if !lean || !sentBack {
		return nil
	}
	for _, f := range round.Findings.Only(handoff.Blocking) {
		pressing[f.Path] = true
	}
	shown, saved := slices.Clone(s.change), 0
	for i, f := range shown {
		if f.gist == "" && !pressing[f.Path] {
			shown[i].gist, saved = "as you last saw it", saved+len(f.text)
		}
	}
	if saved >= worthLeavingOut {
		s.Diff = shown.markdown(s.hint)
	}
	return nil
}
