package bench

import (
	"path"
	"testing"
	"time"
)

// BenchmarkPanelTime times the code panel with replies of two seconds. A member's
// own time is from its first request to its verdict, so it leaves out the wait
// for the cache, which the panel's includes.
func BenchmarkPanelTime(b *testing.B) {
	script := Workload{}.Script()
	for name, attempts := range (Workload{Delay: 2 * time.Second}).Script() {
		if slow, _ := path.Match(reviewers, name); slow {
			script[name] = attempts
		}
	}
	all, log := overTheWire(b, script)
	var panel, slowest, inTurn time.Duration
	for _, entry := range log.Entries {
		if entry.Verdict == nil {
			continue
		}
		if entry.Verdict.Gate == "review" {
			panel = entry.Ended.Sub(entry.Started)
		} else if member := all.by(reviewers).by(entry.Verdict.Gate); len(member) > 0 {
			own := entry.Ended.Sub(member[0].arrived)
			slowest, inTurn = max(slowest, own), inTurn+own
		}
	}
	reportBytes(b, all.by(reviewers))
	b.ReportMetric(panel.Seconds(), "panel-s")
	b.ReportMetric(slowest.Seconds(), "slowest-s")
	b.ReportMetric(panel.Seconds()/slowest.Seconds(), "x-slowest")
	b.ReportMetric(inTurn.Seconds()/slowest.Seconds(), "x-slowest-in-turn")
}
