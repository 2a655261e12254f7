package config

import (
	"slices"
	"strings"

	"github.com/lockflight/lockflight/orchestrator/watch"
)

// Watch holds the settings of the watcher.
type Watch struct {
	watch.Options `yaml:",inline"`
	// Routes say which items are for this repository, and for which base.
	Routes []watch.Route `yaml:"routes"`
}

func checkWatch(c *Config, s source) error {
	if up, down := len(c.Preview.Up) > 0, len(c.Preview.Down) > 0; up != down {
		return s.faultf("preview", "needs both up and down, so that nothing is left running")
	}
	w := c.Watch
	zero := map[string]bool{"parallel": w.Parallel == 0, "interval": w.Interval == 0, "daily.usd": w.Daily.USD == 0, "daily.tokens": w.Daily.Tokens == 0}
	for key, isZero := range zero {
		if isZero && s.has("watch."+key) {
			return s.faultf("watch."+key, "must be above 0; leave it out for the default")
		}
	}
	if s.has("watch.people") && len(w.People) == 0 {
		return s.faultf("watch.people", "is empty; name the accounts that may steer, or leave it out to let all writers")
	}
	tags := slices.DeleteFunc([]string{w.Tags.Start, w.Tags.Approve, w.Tags.Auto}, func(tag string) bool { return tag == "" })
	for i, tag := range tags {
		if strings.ContainsAny(tag, ",;") || slices.ContainsFunc(tags[:i], func(other string) bool { return strings.EqualFold(tag, other) }) {
			return s.faultf("watch.tags", "has %q; give three different tags, without commas or semicolons", tag)
		}
	}
	return nil
}
