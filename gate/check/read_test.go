package check

import (
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/lockflight/lockflight/agent/workspace"
)

func filesAt(paths ...string) (files []workspace.File) {
	for _, name := range slices.Sorted(slices.Values(paths)) {
		files = append(files, workspace.File{Path: name, ID: name})
	}
	return files
}

func readerOf(paths ...string) *reader {
	return newReader(newListing(filesAt(paths...), func(string) ([]byte, error) { return []byte("module m\n"), nil }), "/checkout", "")
}

const trxReport = `<?xml version="1.0" encoding="utf-8"?>
<TestRun id="1" name="run" xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010">
  <Results>
    <UnitTestResult executionId="a" testId="1" testName="Shop.Tests.CartTests.Adds(n: 1.5)" outcome="Passed" />
    <UnitTestResult executionId="b" testId="2" testName="Shop.Tests.CartTests.Totals" outcome="Failed">
      <Output><ErrorInfo><Message>Expected: 3&#xD;&#xA;Actual: 2</Message><StackTrace>at Shop.Tests.CartTests.Totals()</StackTrace></ErrorInfo></Output>
    </UnitTestResult>
    <UnitTestResult executionId="c" testId="3" testName="Later" outcome="NotExecuted" />
    <UnitTestResult executionId="d" testId="4" testName="Rows" outcome="Passed">
      <InnerResults><UnitTestResult executionId="e" testId="4" testName="Rows (1)" outcome="Timeout" /></InnerResults>
    </UnitTestResult>
    <UnitTestResult executionId="f" testId="9" testName="Shop.Tests.TaxTests.Rounds" outcome="Passed" />
  </Results>
  <TestDefinitions>
    <UnitTest name="Shop.Tests.CartTests.Adds(n: 1.5)" id="1"><TestMethod className="Shop.Tests.CartTests" name="Adds" /></UnitTest>
    <UnitTest name="Shop.Tests.CartTests.Totals" id="2"><TestMethod className="Shop.Tests.CartTests" name="Totals" /></UnitTest>
    <UnitTest name="Later" id="3"><TestMethod className="Shop.Tests.TillTests, Shop.Tests, Version=1.0.0.0" name="Later" /></UnitTest>
    <UnitTest name="Rows" id="4"><TestMethod className="Shop.Tests.TillTests" name="Rows" /></UnitTest>
  </TestDefinitions>
</TestRun>`

const surefireReport = `<?xml version="1.0" encoding="UTF-8"?>
<testsuite xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" name="shop.CartTest" time="0.04" tests="4" errors="1" skipped="1" failures="0">
  <properties><property name="java.version" value="17"/></properties>
  <testcase name="adds(int)[1]" classname="shop.CartTest" time="0.01"/>
  <testcase name="totals" classname="shop.CartTest" time="0.01">
    <error message="&#27;[31mno cart" type="java.lang.IllegalStateException"><![CDATA[java.lang.IllegalStateException
	at shop.CartTest.totals(CartTest.java:20)]]></error>
    <system-out><![CDATA[<testcase name="printed" classname="shop.CartTest"/>]]></system-out>
  </testcase>
  <testcase name="later" classname="shop.CartTest" time="0"><skipped message="not yet"/></testcase>
  <testcase name="retried" classname="shop.CartTest" time="0"><flakyFailure message="once" type="java.lang.AssertionError"/></testcase>
</testsuite>`

const gradleReport = `<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="shop.CartTest$Empty" tests="2" skipped="0" failures="1" errors="0" timestamp="2026-01-02T03:04:05" hostname="h" time="0.02">
  <properties/>
  <testcase name="hasNoTotal()" classname="shop.CartTest$Empty" time="0.01"/>
  <testcase name="[1] apple" classname="shop.CartTest$Empty" time="0.01">
    <failure message="org.opentest4j.AssertionFailedError: expected: &lt;1&gt;" type="org.opentest4j.AssertionFailedError">org.opentest4j.AssertionFailedError: expected: &lt;1&gt;</failure>
  </testcase>
  <system-out><![CDATA[]]></system-out>
</testsuite>`

func TestReportsOfRunnersThatAreNotRunHere(t *testing.T) {
	const java, other = "core/src/test/java/shop/CartTest.java", "core/src/test/java/shop/TillTest.java"
	for name, c := range map[string]struct {
		report, file, message string
		want                  map[string]status
	}{
		"TRX": {trxReport, "T/CartTests.cs", "Actual: 2", map[string]status{
			"Adds": passed, "Shop.Tests.CartTests.Adds": passed, "CartTests.Totals": failed, "CartTests": failed,
			"Later": skipped, "Rows": failed, "Rounds": passed, "Add": missing,
		}},
		"Maven": {surefireReport, java, "no cart", map[string]status{
			"adds": passed, "CartTest#totals": failed, "shop.CartTest.totals": failed, "later": skipped, "retried": flaky, "printed": missing,
		}},
		"Gradle": {gradleReport, java, "expected: <1>", map[string]status{"hasNoTotal": passed, "Empty > hasNoTotal()": passed, "Empty": failed}},
	} {
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(c.report)
		require.NoError(t, err)
		for _, saved := range []string{c.report, "\ufeff" + strings.ReplaceAll(c.report, "\n", "\r\n"), utf16} {
			r := readerOf(java, other)
			require.NoError(t, r.readReport([]byte(saved)), name)
			assert.Contains(t, fmt.Sprint(r.Cases), c.message)
			for test, want := range c.want {
				got := missing
				if found := r.Cases.of(Test{File: c.file, Name: test}); found != nil {
					got, _ = found.outcome()
				}
				assert.Equal(t, want, got, "%s: %s", name, test)
				if c.file == java {
					assert.Empty(t, r.Cases.of(Test{File: other, Name: test}))
				}
			}
		}
	}
}

// A sample is one made-up test, whose name and message try to break its report.
type sample struct {
	name, message string
	status        status
}

func samples(rng *rand.Rand) []sample {
	pieces := []string{"a", "é", "<", "&", `"`, "]]>", "'", `\`, "{", `<testcase name="x"/>`, "--- PASS: TestX", `{"Action":"pass"}`}
	text := func() (s string) {
		for range 1 + rng.IntN(4) {
			s += pieces[rng.IntN(len(pieces))]
		}
		return s
	}
	all := make([]sample, 1+rng.IntN(6))
	for i := range all {
		all[i] = sample{strings.ReplaceAll(text(), "/", "_"), text() + "\n" + text(), []status{passed, failed, skipped}[rng.IntN(3)]}
	}
	return all
}

func jsonOf(v any) string {
	data, _ := json.Marshal(v) // the tests pass plain values
	return string(data)
}

var formats = map[string]func([]sample) string{
	"JUnit": func(all []sample) (s string) {
		for _, c := range all {
			inner := map[status]string{failed: "<failure>%s</failure>", skipped: "<skipped>%s</skipped>", passed: "<system-out>%s</system-out>"}[c.status]
			s += fmt.Sprintf(`<testcase classname="K" name="%s">`+inner+"</testcase>", html.EscapeString(c.name), html.EscapeString(c.message))
		}
		return "<testsuites><testsuite>" + s + "</testsuite></testsuites>"
	},
	"TRX": func(all []sample) (s string) {
		for _, c := range all {
			s += fmt.Sprintf(`<UnitTestResult testName="%s" outcome="%s"><Output><StdOut>%s</StdOut></Output></UnitTestResult>`,
				html.EscapeString(c.name), map[status]string{passed: "Passed", failed: "Failed", skipped: "NotExecuted"}[c.status], html.EscapeString(c.message))
		}
		return "<TestRun><Results>" + s + "</Results></TestRun>"
	},
	"Jest": func(all []sample) string {
		var results []string
		for _, c := range all {
			results = append(results, fmt.Sprintf(`{"title":%s,"status":%q,"failureMessages":[%s]}`,
				jsonOf(c.name), map[status]string{passed: "passed", failed: "failed", skipped: "pending"}[c.status], jsonOf(c.message)))
		}
		return `{"testResults":[{"name":"/checkout/a.js","assertionResults":[` + strings.Join(results, ",") + "]}]}"
	},
	"Go": func(all []sample) (s string) {
		for _, c := range all {
			for _, action := range []string{"run", "output", strings.TrimSuffix(string(c.status), "ped")} {
				s += jsonOf(map[string]string{"Action": action, "Package": "m", "Test": c.name, "Output": c.message}) + "\n"
			}
		}
		return s
	},
}

func TestReadersGiveBackWhatWasReportedAndNoMore(t *testing.T) {
	for format, write := range formats {
		rng := rand.New(rand.NewPCG(3, 14))
		for range 200 {
			all := samples(rng)
			report := write(all)
			r := readerOf("go.mod", "a.js")
			require.NoError(t, r.readReport([]byte(report)), "%s: %s", format, report)
			var stored result
			require.NoError(t, json.Unmarshal([]byte(jsonOf(r.result)), &stored))
			require.Len(t, stored.Cases, len(all), "%s: %s", format, report)
			for i, c := range stored.Cases {
				require.Equal(t, all[i].name, c.Names[len(c.Names)-1], format)
				require.Equal(t, all[i].status, c.Status, format)
			}

			// A report that is cut short is refused, or passes no test that did not pass.
			cut := readerOf("go.mod", "a.js")
			if cut.readReport([]byte(report[:rng.IntN(len(report))])) == nil {
				require.True(t, format == "Go" || len(cut.Cases) == 0, "%s: %s", format, report)
				for i, c := range cut.Cases {
					require.Contains(t, []status{all[i].status, unfinished}, c.Status)
				}
			}
		}
	}
}

func TestAGoPassNeedsAStart(t *testing.T) {
	r := readerOf("go.mod")
	require.NoError(t, r.readReport([]byte(`{"Action":"pass","Package":"m","Test":"TestPrinted"}`)))
	assert.Empty(t, r.Cases)
}

func TestReportsPastTheLimitsOrBehindLinks(t *testing.T) {
	assert.ErrorContains(t, readerOf().readReport([]byte(strings.Repeat("<testsuite>", 1000))), "nested")

	outside, dir := filepath.Join(t.TempDir(), "report.xml"), t.TempDir()
	require.NoError(t, os.WriteFile(outside, []byte(gradleReport), 0o600))
	if os.Symlink(outside, filepath.Join(dir, "link.xml")) == nil {
		r := readerOf()
		r.readFiles(dir, "**/*.xml")
		assert.False(t, r.Reported)
	}
	large, err := os.Create(filepath.Join(dir, "large.xml"))
	require.NoError(t, err)
	require.NoError(t, large.Truncate(maxReport+1))
	require.NoError(t, large.Close())
	r := readerOf()
	r.readFiles(dir, "**/*.xml")
	assert.Contains(t, r.Problem, "over 256 MB")
}

func TestTheRecordOfALargeSuiteIsSmall(t *testing.T) {
	r, rng := readerOf(), rand.New(rand.NewPCG(1, 2))
	for i := range 20_000 {
		name := fmt.Sprintf("returns the total for order %d", rng.IntN(1e6))
		r.add(testCase{Unit: fmt.Sprint("src/orders/part", i/20, ".test.ts"), Names: []string{"orders", name}, Status: failed, Message: strings.Repeat(name, 30)})
	}
	assert.Less(t, len(jsonOf(r.result)), 250<<10)
}

func TestTheSameFailureReadsTheSame(t *testing.T) {
	failure := func(root string, n int) string {
		return scrub(fmt.Sprintf("=== RUN   TestA\n--- FAIL: TestA (0.%02[2]ds)\n\x1b[31m%[1]s/a_test.go:7: got 5s, want 0x1F\x1b[0m\n"+
			"open /tmp/TestA%[2]d/001/x: dial 127.0.0.1:5432%[2]d\ngoroutine %[2]d [running]:\nf(0xc00012345%[2]d) +0x%[2]d\n"+
			"    at run (node:internal/test:1:%[2]d)\nℹ duration_ms 4%[2]d.1\n", root, n), root)
	}
	assert.Equal(t, failure("/tmp/one/repo", 1), failure("/home/two/repo", 2))
	assert.Contains(t, failure("/tmp/one/repo", 1), "\na_test.go:7: got 5s, want 0x1F\n")
}

func TestNamesAndPathsStayTextInACommand(t *testing.T) {
	tests := []Test{{File: "api/it's/a_test.go", Name: "TestB/x y"}, {File: "api/a_test.go", Name: "$(x)'"}}
	c := Command{Run: "go test -json ./...", Dir: "api"}
	assert.Equal(t, `go test -json -run '^(TestB|\$\(x\)'\'')$' '.' './it'\''s'`, c.line("sh", tests))
	assert.Equal(t, `go test -json -run '^(TestB|\$\(x\)'')$' '.' './it''s'`, c.line(powerShell, tests))
	c.Run += " | tee log"
	assert.Equal(t, c.Run, c.line("sh", tests), "a command that is not understood runs as it is")
}

func TestDetectedRunnersCanBeNarrowed(t *testing.T) {
	for _, shell := range []dialect{"sh", powerShell} {
		for script, file := range map[string]string{"vitest": "a.test.ts", "jest": "a.test.js", "node --test": "a.test.js", "": "test_a.py"} {
			manifest := []byte(`{"scripts": {"test": "` + script + `"}}`)
			d := detect(newListing(filesAt("package.json", file), func(string) ([]byte, error) { return manifest, nil }), string(shell))
			require.Len(t, d.Test, 1)
			assert.True(t, strings.HasSuffix(d.Test[0].line(shell, []Test{{File: file, Name: "a"}}), " './"+file+"'"), d.Test[0].Run)
		}
	}
}
