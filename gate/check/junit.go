package check

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lockflight/lockflight/internal/lazy"
)

// controlReference matches the characters that runners escape and XML forbids.
var controlReference = lazy.MustCompile(`(?i)&#(x0*(1?[0-9a-f]|fff[ef])|0*([12]?\d|3[01]));`)

// readXML reads a JUnit or a TRX report.
func (r *reader) readXML(text string) error {
	text = controlReference.ReplaceAllStringFunc(text, func(ref string) string {
		if slices.Contains([]string{"&#10;", "&#xa;", "&#x0a;"}, strings.ToLower(ref)) {
			return ref
		}
		return " "
	})
	d := xml.NewDecoder(strings.NewReader(text))
	d.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var suites []string
	for opened := false; ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) && opened {
			return nil
		} else if err != nil {
			return err
		}
		switch element := token.(type) {
		case xml.EndElement:
			if element.Name.Local == "testsuite" {
				suites = suites[:len(suites)-1]
			}
		case xml.StartElement:
			opened = true
			switch element.Name.Local {
			case "TestRun":
				return r.readTRX(d, element)
			case "testsuites":
				r.Reported = true
			case "testsuite":
				if r.Reported, suites = true, append(suites, attribute(element, "name")); len(suites) > maxNesting {
					return fmt.Errorf("its suites are nested over %d deep", maxNesting)
				}
			case "testcase":
				var c junitCase
				if err := d.DecodeElement(&c, &element); err != nil {
					return err
				}
				r.addJUnit(c, suites)
			}
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	if i := slices.IndexFunc(element.Attr, func(a xml.Attr) bool { return a.Name.Local == name }); i >= 0 {
		return element.Attr[i].Value
	}
	return ""
}

type junitCase struct {
	Name     string       `xml:"name,attr"`
	Class    string       `xml:"classname,attr"`
	File     string       `xml:"file,attr"`
	State    string       `xml:"status,attr"`
	Skipped  []junitFault `xml:"skipped"`
	Failures []junitFault `xml:"failure"`
	Errors   []junitFault `xml:"error"`
	// Surefire and Playwright list the tries that came before a pass.
	FlakyFailures []struct{} `xml:"flakyFailure"`
	FlakyErrors   []struct{} `xml:"flakyError"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (f junitFault) String() string {
	if first, _, _ := strings.Cut(f.Message, "\n"); strings.Contains(f.Text, first) {
		return f.Text
	}
	return f.Message + "\n" + f.Text
}

func (j junitCase) outcome() (status, string) {
	switch faults := slices.Concat(j.Failures, j.Errors); {
	case len(j.Skipped) > 0 || j.State == "notrun" || j.State == "disabled":
		return skipped, "" // node reports the failure of a test that is only to do
	case len(faults) > 0:
		return failed, faults[0].String()
	case len(j.FlakyFailures)+len(j.FlakyErrors) > 0:
		return flaky, ""
	}
	return passed, ""
}

func (r *reader) addJUnit(j junitCase, suites []string) {
	c := testCase{Unit: j.Class}
	c.Status, c.Message = j.outcome()
	var classes []string
	switch {
	case j.Class == "test":
		// This is node, which gives every test that class and escapes quotes twice.
		c.Unit, j.Name = "", strings.ReplaceAll(j.Name, "&quot;", `"`)
	case j.Class == "" && c.Status == failed && strings.Contains(c.Message, "collection failure"):
		file, _ := r.locateClass(j.Name)
		r.broke(cmp.Or(file, r.locate(j.Name), j.Name), ends(c.Message, maxMessage))
		return
	default:
		if c.File = r.locate(j.Class); c.File == "" {
			c.File, classes = r.locateClass(j.Class)
		}
	}
	if j.File != "" {
		c.File = cmp.Or(c.File, r.locate(j.File))
	}
	// A file that did not load, or has no tests, is reported as a test.
	if file := r.locate(j.Name); file != "" && (j.Name == j.Class || j.Class == "test" && len(suites) == 0 && isScript(file)) {
		if c.Status == failed {
			r.broke(file, c.Message)
		}
		return
	}
	for i, suite := range suites {
		// Runners that name a class repeat it, or give their own name, outermost.
		if suite != "" && suite != j.Class && (i > 0 || c.Unit == "") {
			c.Names = append(c.Names, strings.ReplaceAll(suite, "&quot;", `"`))
		}
	}
	c.Names = slices.Concat(c.Names, classes, nameParts.Split(j.Name, -1))
	r.add(c)
}

func isScript(file string) bool { return matches([]string{"**/*." + scriptExtensions}, file) }
