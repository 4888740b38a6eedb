package relation

import (
	"math"
	"testing"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Stand-ins for the replies that have no cost.
var (
	noPlan   = math.Inf(1)
	notAsked = -1.0
	gaveUp   = -2.0
	rejected = -3.0
)

func reply(cost float64) *pb.Reply {
	switch cost {
	case notAsked:
		return nil
	case noPlan:
		return &pb.Reply{Status: pb.Status_STATUS_INFEASIBLE}
	case gaveUp:
		return &pb.Reply{Status: pb.Status_STATUS_GAVE_UP}
	case rejected:
		return &pb.Reply{Status: pb.Status_STATUS_REJECTED}
	}
	return &pb.Reply{Status: pb.Status_STATUS_PLANNED, Cost: cost}
}

var tolerance = Tolerance{Relative: 0.01, Absolute: 1e-6}

func TestJudgeTotals(t *testing.T) {
	for _, test := range []struct {
		relation      *Relation
		base, related float64
		want          Verdict
	}{
		{addedQuery, 100, 200, Holds},
		{addedQuery, 100, 99.1, Holds},
		{addedQuery, 100, 98.9, Violated},
		{addedQuery, 1e-6, 0, Holds},
		{addedQuery, 100, noPlan, Holds},
		{addedQuery, noPlan, 100, Violated},
		{addedQuery, noPlan, noPlan, Inconclusive},
		{addedQuery, 100, gaveUp, Inconclusive},
		{relaxedLatency, 100, 50, Holds},
		{relaxedLatency, 100, 101.1, Violated},
		{relaxedLatency, 100, noPlan, Violated},
		{relaxedLatency, noPlan, 100, Holds},
		{renamed, 100, 100.9, Holds},
		{renamed, 100, 102, Violated},
		{renamed, 102, 100, Violated},
		{moreData, 100, 900, Holds},
		{moreData, 100, noPlan, Holds},
		{moreData, 100, 100.5, Violated},
		{moreData, 0, 0, Violated},
		{moreData, 1e-8, 1e-7, Inconclusive},
		{disjointCopy, 100, 200, Holds},
		{disjointCopy, 100, 100, Violated},
		{disjointCopy, 100, 300, Violated},
	} {
		got := (&Check{Relation: test.relation}).Judge(Replies{Base: reply(test.base), Related: reply(test.related)}, tolerance)
		if got.Verdict != test.want || (got.Reason != "") != (test.want == Inconclusive) {
			t.Errorf("%s from %g to %g: got %+v, want %s", test.relation.Name, test.base, test.related, got, test.want)
		}
	}
}

func TestJudgeReuse(t *testing.T) {
	reads := &pb.Derivation{Inputs: []*pb.Input{{}}}
	filters := &pb.Derivation{Inputs: []*pb.Input{{}}, Steps: []*pb.Step{{}}}
	for name, test := range map[string]struct {
		derivation                    *pb.Derivation
		base, related, witness, alone float64
		want                          Verdict
		evidence                      Evidence
	}{
		"a cheaper witness":                 {filters, 10, 12, 10.1, 2, Violated, Proven},
		"beside a huge neighbour":           {filters, 1e6, 1e6 + 2, 1e6, 2, Violated, Proven},
		"within the tolerance of alone":     {filters, 10, 10.01, 10, 2, Holds, ""},
		"rounding in a huge total":          {filters, 1e12, math.Nextafter(1e12, 2e12), 1e12, 1e-9, Holds, ""},
		"a dearer witness":                  {filters, 10, 12, 15, notAsked, Holds, ""},
		"a rejected witness":                {filters, 10, 10, rejected, notAsked, Inconclusive, ""},
		"a witness with no plan":            {filters, 10, 10, noPlan, notAsked, Inconclusive, ""},
		"no plan for the base":              {filters, noPlan, noPlan, notAsked, notAsked, Inconclusive, ""},
		"no plan, but a witness":            {filters, 10, noPlan, 11, noPlan, Violated, Proven},
		"nothing saved":                     {filters, 10, 12, notAsked, 2, Violated, Likely},
		"something saved":                   {filters, 10, 11.9, notAsked, 2, Holds, ""},
		"nothing to save":                   {filters, 10, 10, notAsked, 0, Inconclusive, ""},
		"a read must be free":               {reads, 10, 10.5, notAsked, 2, Violated, Likely},
		"a free read":                       {reads, 10, 10, notAsked, 2, Holds, ""},
		"no plan for the added query alone": {reads, 10, noPlan, notAsked, noPlan, Inconclusive, ""},
	} {
		check := &Check{Relation: filterOnGroupKey, Derivation: test.derivation, FarCheaper: true}
		replies := Replies{Base: reply(test.base), Related: reply(test.related), Witness: reply(test.witness)}
		if needs := check.NeedsAlone(replies, tolerance); needs {
			replies.Alone = reply(test.alone)
		} else if test.want == Violated {
			t.Errorf("%s: a violation needs the cost alone", name)
		}
		if got := check.Judge(replies, tolerance); got.Verdict != test.want || got.Evidence != test.evidence {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
