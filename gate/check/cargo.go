package check

import (
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

var (
	cargoTarget  = lazy.MustCompile(`^\s+(?:Running (?:unittests )?(\S+) \(.*[/\\](\w+)-[0-9a-f]+(?:\.exe)?\)|Doc-tests (\S+))$`)
	cargoResult  = lazy.MustCompile(`^test (.+?)(?: \(line \d+\))?(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)`)
	cargoFailure = lazy.MustCompile(`^---- (.+?)(?: \(line \d+\))? stdout ----$`)
	cargoThread  = lazy.MustCompile(`' \(\d+\) panicked`)
)

// readCargo reads what `cargo test` prints, since stable Rust writes no report.
func (r *reader) readCargo(output string) {
	var unit, file, failing string
	var target cases
	messages := map[string]*capped{}
	flush := func() {
		for _, c := range target {
			c.Message = cargoThread.ReplaceAllString(noted(messages, strings.Join(c.Names, "::")), "' panicked")
			r.add(c)
		}
		target, failing, messages = nil, "", map[string]*capped{}
	}
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\r\n")
		if m := cargoTarget.FindStringSubmatch(line); m != nil {
			flush()
			r.Reported, unit, file = true, m[2]+m[3]+" "+cleanPath(m[1]), ""
			if strings.HasPrefix(cleanPath(m[1]), "tests/") {
				file = r.locate(m[1])
			}
		} else if m := cargoFailure.FindStringSubmatch(line); m != nil {
			failing = m[1]
		} else if line == "failures:" {
			failing = ""
		} else if failing != "" {
			note(messages, failing, line+"\n")
		} else if m := cargoResult.FindStringSubmatch(line); m != nil && unit != "" {
			s := map[string]status{"ok": passed, "FAILED": failed, "ignored": skipped}[m[2]]
			target = append(target, testCase{Unit: unit, File: file, Names: strings.Split(m[1], "::"), Status: s})
		}
	}
	flush()
}
