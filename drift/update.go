package drift

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lockflight/lockflight/internal/lazy"
)

var oldCount = lazy.MustCompile(`^(["']?count["']?\s*:)[ \t]*[^\s,}#]*( ?#)?`)

// UpdateCounts writes [Report.Counts] to the registry, and returns how many
// changed. It touches nothing else, so comments, order and quoting stay.
func (r *Report) UpdateCounts() (updated int, err error) {
	if len(r.Counts) == 0 {
		return 0, inputErrorf("there are no patterns to count; list some in %s", r.opts.Registry)
	}
	err = r.edit(r.opts.Registry, func(lines []string) error {
		patterns, err := parseRegistry(r.opts.Registry, strings.ReplaceAll(strings.Join(lines, ""), "\r\n", "\n"))
		if err != nil {
			return err
		}
		for _, p := range slices.Backward(patterns) {
			if n, ok := r.Counts[p.name]; ok && n != p.count {
				p.writeCount(lines, n)
				updated++
			}
		}
		after, err := parseRegistry(r.opts.Registry, strings.Join(lines, ""))
		if err != nil || slices.ContainsFunc(after, func(p *pattern) bool { n, ok := r.Counts[p.name]; return ok && n != p.count }) {
			return inputErrorf("%s is laid out in a way that cannot be updated safely; give each pattern a line `count: 0`", r.opts.Registry)
		}
		return nil
	})
	return updated, err
}

func (p *pattern) writeCount(lines []string, n int) {
	key, _ := p.field("count")
	recorded := key != nil
	if !recorded {
		// It goes before a key, since where a value ends is not known, and not
		// between a key and its comment.
		for pair := range slices.Chunk(p.node.Content, 2) {
			if key == nil || pair[0].HeadComment == "" {
				key = pair[0]
			}
		}
	}
	if key.Line > len(lines) {
		return
	}
	line := []rune(lines[key.Line-1])
	column := min(key.Column-1, len(line))
	head, tail := string(line[:column]), string(line[column:])
	switch {
	case recorded:
		tail = oldCount.ReplaceAllStringFunc(tail, func(old string) string {
			m := oldCount.FindStringSubmatch(old)
			return fmt.Sprint(m[1], " ", n, strings.Repeat(" #", min(1, len(m[2]))))
		})
	case p.node.Style == yaml.FlowStyle:
		tail = fmt.Sprintf("count: %d, %s", n, tail)
	case strings.HasSuffix(lines[0], "\r\n"):
		tail = fmt.Sprintf("count: %d\r\n%*s%s", n, column, "", tail)
	default:
		tail = fmt.Sprintf("count: %d\n%*s%s", n, column, "", tail)
	}
	lines[key.Line-1] = head + tail
}
