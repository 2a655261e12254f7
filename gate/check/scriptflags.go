package check

import (
	"io/fs"
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

// Vitest and Jest refuse or misread some flags that are given twice, so these
// functions add only what a project's script lacks.

var (
	ownSwitch      = lazy.MustCompile(` --(no-)?(passWithNoTests|pass-with-no-tests|ci|json)([= ](true|false))?( |$)`)
	ownOutput      = lazy.MustCompile(` --output(?:File|-file)(\.[\w-]+)?[= ]("[^"]*"|'[^']*'|\S+)`)
	passWithNone   = lazy.MustCompile(` --(no-)?(passWithNoTests|pass-with-no-tests)([= ]|$)`)
	ciFlag         = lazy.MustCompile(` --(no-)?ci([= ]|$)`)
	jsonFlag       = lazy.MustCompile(` --(no-)?json([= ]|$)`)
	junitReporter  = lazy.MustCompile(` --reporter[= ]["']?junit\b`)
	readReporter   = lazy.MustCompile(` --reporter[= ]["']?(junit|json)\b`)
	plainReportRef = lazy.MustCompile(`^[\w ./-]+\.(xml|json)$`)
)

// withoutOwnFlags takes out of a script the flags that ours replace.
func withoutOwnFlags(script string) string {
	for ownSwitch.MatchString(script) { // neighbours share a space
		script = strings.TrimSpace(ownSwitch.ReplaceAllString(script, " "))
	}
	return ownOutput.ReplaceAllString(script, "")
}

// lacking returns the flag, unless the call has it.
func lacking(call string, has lazy.Regexp, flag string) string {
	if has.MatchString(call) {
		return ""
	}
	return " " + flag
}

// vitestAfter completes a line that ends by calling Vitest as call does.
func (d *detection) vitestAfter(line, call string) Command {
	line += lacking(call, passWithNone, "--passWithNoTests")
	junit := lacking(call, junitReporter, "--reporter=junit")
	for _, own := range ownOutput.FindAllStringSubmatch(call, -1) {
		switch reporter := own[1]; {
		case reporter == "" && readReporter.MatchString(call):
			return reportingTo(line, own[2])
		case reporter == "" || reporter == ".junit":
			return reportingTo(line+junit, own[2])
		}
	}
	return Command{Run: line + junit + " " + d.shell.reportFlag("--outputFile.junit", "vitest.xml")}
}

// jestAfter completes a line that ends by calling Jest as call does.
func (d *detection) jestAfter(line, call string) Command {
	line += lacking(call, ciFlag, "--ci") + lacking(call, passWithNone, "--passWithNoTests") + lacking(call, jsonFlag, "--json")
	if own := ownOutput.FindStringSubmatch(call); own != nil {
		return reportingTo(line, own[2])
	}
	return Command{Run: line + " " + d.shell.reportFlag("--outputFile", "jest.json")}
}

// reportingTo returns a command whose script names its own report. One that
// cannot be found from its name leaves the command coarse.
func reportingTo(line, file string) Command {
	file = strings.TrimPrefix(strings.Trim(file, `"'`), "./")
	if !plainReportRef.MatchString(file) || !fs.ValidPath(file) {
		return Command{Run: line}
	}
	return Command{Run: line, Reports: []string{file}}
}
