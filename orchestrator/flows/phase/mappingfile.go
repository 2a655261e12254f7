package phase

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/lockflight/lockflight/gate/ocsf"
	"github.com/lockflight/lockflight/handoff/plain"
	"github.com/lockflight/lockflight/internal/lazy"
)

func mappingFile(feature string) string { return "ocsf-" + feature + ".md" }

func mappingPage(feature string, mappings []Mapping) string {
	var p plain.Page
	p.Section("# Security events of "+feature, "Each is mapped to OCSF "+ocsf.Version+". If you edit this file, keep a heading and five values for each event.")
	for _, m := range mappings {
		class, _ := ocsf.Lookup(m.ClassUID)
		p.Section("## "+m.Event, fmt.Sprintf("- class_uid: %d (%s)\n- activity_id: %d (%s)\n- severity_id: %d (%s)\n- time: %s\n- message: %s",
			m.ClassUID, class.Name, m.ActivityID, class.Activities[m.ActivityID], m.SeverityID, ocsf.Severities()[m.SeverityID], plain.Code(m.Time), plain.Code(m.Message)))
		p.Add("The schema also requires " + m.alsoRequired() + ".")
	}
	return p.String()
}

// saveMappings writes a page for each feature. One that already says the same
// stays as it is, with whatever people have added.
func saveMappings(dir string, a Architecture, d Design) error {
	for _, feature := range a.features() {
		var mappings []Mapping
		for _, e := range a.Events {
			if m, ok := d.mapping(e.Name); ok && e.Feature == feature {
				mappings = append(mappings, m)
			}
		}
		page := mappingPage(feature, mappings)
		if had, err := loadMappings(os.DirFS(dir), feature); err == nil && mappingPage(feature, had) == page {
			continue
		}
		if err := os.WriteFile(filepath.Join(dir, mappingFile(feature)), []byte(page), 0o600); err != nil {
			return err
		}
	}
	return nil
}

var (
	eventHeading = lazy.MustCompile("(?m)^ {0,3}##[ \t]+`?([^`\n]*?)`?[ \t]*$")
	valueLine    = lazy.MustCompile("(?m)^[ \t]*[-*+][ \t]+[`*]*(class_uid|activity_id|severity_id|time|message)[`*]*[ \t]*:(.*)$")
)

// loadMappings reads a feature's page. With no page there are none.
func loadMappings(log fs.FS, feature string) ([]Mapping, error) {
	file := mappingFile(feature)
	data, err := fs.ReadFile(log, file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	text, err := plain.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var mappings []Mapping
	sections := eventHeading.Split(text, -1)
	for i, heading := range eventHeading.FindAllStringSubmatch(text, -1) {
		lines := valueLine.FindAllStringSubmatch(sections[i+1], -1)
		if lines == nil {
			continue // people's own notes
		}
		m, err := parseMapping(heading[1], lines)
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", file, plain.Line(heading[1]), err)
		}
		mappings = append(mappings, m)
	}
	return mappings, nil
}

func parseMapping(event string, lines [][]string) (Mapping, error) {
	values := map[string]string{}
	for _, line := range lines {
		if _, twice := values[line[1]]; twice {
			return Mapping{}, fmt.Errorf("%s: is given twice; keep one", line[1])
		}
		values[line[1]] = withoutTicks(strings.TrimSpace(line[2]))
	}
	var numbers [3]int
	for i, name := range []string{"class_uid", "activity_id", "severity_id"} {
		digits, _, _ := strings.Cut(values[name], "(")
		var err error
		if numbers[i], err = strconv.Atoi(strings.Trim(digits, "` \t")); err != nil {
			return Mapping{}, fmt.Errorf("%s: needs a number, on a line such as \"- %[1]s: 1\"", name)
		}
	}
	m := Mapping{event, numbers[0], numbers[1], numbers[2], values["time"], values["message"]}
	return m, m.check()
}

// withoutTicks returns the content of a code span, and other text as it is.
func withoutTicks(text string) string {
	ticks := text[:len(text)-len(strings.TrimLeft(text, "`"))]
	if inner, ok := strings.CutSuffix(text[len(ticks):], ticks); ok && !strings.Contains(inner, ticks) {
		return strings.TrimSpace(inner)
	}
	return text
}
