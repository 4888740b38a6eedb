package webpage

import (
	"math"
	"strings"

	"github.com/planfuzz/planfuzz/internal/report/view"
)

// A tone is the CSS class that says how to feel about something.
type tone string

const (
	good    tone = "good"
	bad     tone = "bad"
	unsure  tone = "unsure"
	neutral tone = "neutral"
)

// A headline says whether anything is wrong, and what to read first.
type headline struct {
	Tone        tone
	Text, Aside string
	First       *entry
}

func newHeadline(r *view.Report, entries []entry) headline {
	var fresh []*entry
	known, improvements := 0, 0
	for i, e := range entries {
		switch {
		case e.Change == view.Improvement:
			improvements++
		case e.Known:
			known++
		default:
			fresh = append(fresh, &entries[i])
		}
	}
	noun, asides := "finding", []string{}
	if r.Comparison != nil {
		noun = "regression"
	}
	if known > 0 {
		noun, asides = "new "+noun, append(asides, whole(known)+" known")
	}
	if improvements > 0 {
		asides = append(asides, count(improvements, "improvement", "improvements"))
	}
	switch aside := strings.Join(asides, ", "); {
	case len(fresh) > 0:
		return headline{bad, count(len(fresh), noun, noun+"s"), aside, fresh[0]}
	case r.Tested():
		return headline{good, "No " + noun + "s", aside, nil}
	default:
		return headline{unsure, "Nothing was tested", "no check was conclusive", nil}
	}
}

// Stakes says in a few words why a finding matters.
func (e entry) Stakes() string {
	switch dearer, cheaper := e.byCost(); {
	case math.IsInf(e.Excess, 1):
		return "A plan is lost. "
	case e.Ratio > 1 && dearer.Run != nil && cheaper.Run != nil:
		return "The dearer side costs " + times(e.Ratio) + " as much, and ran for " + runTime(dearer.Run) + " against " + runTime(cheaper.Run) + ". "
	case e.Ratio > 1:
		return "The dearer side costs " + times(e.Ratio) + " as much. "
	default:
		return ""
	}
}

func runTime(run *view.Run) string {
	if run.TimedOut {
		return "more than " + duration(run.Seconds)
	}
	return duration(run.Seconds)
}
