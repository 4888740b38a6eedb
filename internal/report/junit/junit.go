// Package junit writes a report as the JUnit XML that CI servers show.
//
// Each relation is a test, and so is each finding. A finding fails only if it
// fails the campaign. Any other is skipped, which every server shows without
// turning red, or passes if it is an improvement.
package junit

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/report/view"
)

type suites struct {
	XMLName  xml.Name `xml:"testsuites"`
	Name     string   `xml:"name,attr"`
	Tests    int      `xml:"tests,attr"`
	Failures int      `xml:"failures,attr"`
	Errors   int      `xml:"errors,attr"`
	Time     string   `xml:"time,attr"`
	Suite    suite    `xml:"testsuite"`
}

type suite struct {
	Name     string     `xml:"name,attr"`
	Tests    int        `xml:"tests,attr"`
	Failures int        `xml:"failures,attr"`
	Errors   int        `xml:"errors,attr"`
	Skipped  int        `xml:"skipped,attr"`
	Time     string     `xml:"time,attr"`
	Cases    []testCase `xml:"testcase"`
}

// A testCase is known to a server by its class and name, from one run to the next.
type testCase struct {
	Class   string   `xml:"classname,attr"`
	Name    string   `xml:"name,attr"`
	Time    int      `xml:"time,attr"`
	Skipped *outcome `xml:"skipped"`
	Error   *outcome `xml:"error"`
	Failure *outcome `xml:"failure"`
	Output  string   `xml:"system-out,omitempty"`
	Stderr  string   `xml:"system-err,omitempty"`
}

type outcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

const name = "planfuzz"

// Render returns junit.xml.
func Render(r *view.Report) ([]byte, error) {
	s := suite{Name: name, Time: fmt.Sprintf("%.3f", r.Elapsed.Seconds())}
	s.add(campaignCase(r))
	for i := range r.Findings {
		s.add(findingCase(&r.Findings[i]))
	}
	for _, relation := range r.Relations {
		s.add(relationCase(relation))
	}
	text, err := xml.MarshalIndent(suites{Name: name, Tests: s.Tests, Failures: s.Failures, Errors: s.Errors, Time: s.Time, Suite: s}, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, text), err
}

func (s *suite) add(c testCase) {
	s.Cases = append(s.Cases, c)
	s.Tests++
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
}

// campaignCase keeps a campaign that could not test from looking like a clean one.
func campaignCase(r *view.Report) testCase {
	lines := []string{fmt.Sprintf("%d cases, %d checks, from seed %d.", r.Cases, r.Total().Checks(), r.Seed)}
	for _, caveat := range r.Caveats {
		lines = append(lines, render.Line(caveat.String()))
	}
	c := testCase{Class: name + ".campaign", Name: "tests the planner", Output: strings.Join(lines, "\n")}
	if !r.Tested() {
		c.Error = &outcome{Message: "No check was conclusive.", Text: c.Output}
	}
	return c
}

// relationCase never fails: its violations are counted once, as findings.
func relationCase(r view.Relation) testCase {
	c := testCase{
		Class: name + ".relations", Name: render.Line(r.Name) + " is checked",
		Output: fmt.Sprintf("holds %d, violated %d, inconclusive %d, crashed %d", r.Holds, r.Violated, r.Inconclusive, r.Crashed),
	}
	switch {
	case r.Untested != "":
		c.Skipped = &outcome{Message: render.Line(r.Untested)}
	case r.Conclusive() == 0:
		c.Skipped = &outcome{Message: "No check was conclusive."}
	}
	return c
}

func findingCase(f *view.Finding) testCase {
	c := testCase{Class: name + ".findings", Name: render.Line(f.ID + " " + f.Relation + ": " + f.Title), Stderr: render.Lines(f.Stderr)}
	title, text := render.Line(f.Title), render.Lines(describe(f))
	switch {
	case f.Fails:
		c.Failure = &outcome{Message: title, Type: string(f.Kind), Text: text}
	case f.Change == view.Improvement:
		c.Output = text
	case f.Known:
		c.Skipped, c.Output = &outcome{Message: "Known: " + title}, text
	default:
		c.Skipped, c.Output = &outcome{Message: "Not counted by --fail-on: " + title}, text
	}
	return c
}
