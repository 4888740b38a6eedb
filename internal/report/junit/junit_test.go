package junit

import (
	"encoding/xml"
	"slices"
	"strings"
	"testing"

	"github.com/planfuzz/planfuzz/internal/report/view"
	"github.com/planfuzz/planfuzz/internal/report/viewtest"
)

// A document is junit.xml as a server reads it, spelled apart from the writer's types.
type document struct {
	XMLName xml.Name `xml:"testsuites"`
	Suite   struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Skipped  int `xml:"skipped,attr"`
		Cases    []struct {
			Name     string `xml:"name,attr"`
			Children []struct {
				XMLName xml.Name
				Text    string `xml:",chardata"`
			} `xml:",any"`
		} `xml:"testcase"`
	} `xml:"testsuite"`
}

func read(t *testing.T, r *view.Report) (d document) {
	t.Helper()
	text, err := Render(r)
	if err == nil {
		err = xml.Unmarshal(text, &d)
	}
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestOnlyWhatFailsTheCampaignFails(t *testing.T) {
	r := viewtest.Campaign(5, 3)
	r.Findings[1].Fails = false
	r.Findings[3].Fails, r.Findings[3].Change = false, view.Improvement
	suite := read(t, r).Suite
	var got []string
	for _, c := range suite.Cases {
		got = append(got, strings.Fields(c.Name)[0]+" "+c.Children[0].XMLName.Local)
	}
	want := []string{
		"tests system-out", "f0 failure", "f1 skipped", "f2 skipped", "f3 system-out", "f4 failure",
		"even system-out", "odd system-out", "unposed skipped",
	}
	if !slices.Equal(got, want) || suite.Tests != 9 || suite.Failures != 2 || suite.Skipped != 3 || suite.Errors != 0 {
		t.Errorf("got %q in %+v", got, suite)
	}
	if text := suite.Cases[1].Children[0].Text; !strings.Contains(text, "metric_0_total") || !strings.Contains(text, "fuzzer replay 'my findings/f0.json'") {
		t.Errorf("the failure lacks its query or its command:\n%s", text)
	}
}

func TestACampaignThatCouldNotTestIsAnError(t *testing.T) {
	suite := read(t, &view.Report{Relations: []view.Relation{{Name: "a", Verdicts: view.Verdicts{Inconclusive: 5}}}}).Suite
	if suite.Errors != 1 || suite.Failures != 0 || suite.Skipped != 1 {
		t.Errorf("got %+v", suite)
	}
}

func TestOutsideTextStaysText(t *testing.T) {
	c := read(t, viewtest.Saying(viewtest.Hostile)).Suite.Cases[1]
	for _, text := range []string{c.Name, c.Children[0].Text, c.Children[1].Text} {
		if !strings.Contains(text, "<script>") || !strings.Contains(text, viewtest.Spelled) {
			t.Errorf("got %q", text)
		}
	}
}
