package relation

import (
	"math"
	"testing"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func answer(rows ...*pb.Row) *pb.Answer { return &pb.Answer{RowCount: uint64(len(rows)), Rows: rows} }

func row(key string, numbers ...float64) *pb.Row { return &pb.Row{Key: key, Numbers: numbers} }

func TestDifference(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for name, test := range map[string]struct {
		base, related *pb.Answer
		differ        bool
	}{
		"order":                   {answer(row("a", 1), row("b", 2)), answer(row("b", 2), row("a", 1)), false},
		"rounding":                {answer(row("a", 0.3)), answer(row("a", math.Nextafter(0.3, 1))), false},
		"rounding that reorders":  {answer(row("a", 1, 5), row("a", 1+1e-12, 4)), answer(row("a", 1, 4), row("a", 1+1e-12, 5)), false},
		"NaN and infinity":        {answer(row("a", nan, inf)), answer(row("a", nan, inf)), false},
		"rows that were left out": {answer(row("a")), &pb.Answer{RowCount: 1}, false},
		"count":                   {&pb.Answer{RowCount: 2}, &pb.Answer{RowCount: 1}, true},
		"multiplicity":            {answer(row("a"), row("a"), row("b")), answer(row("a"), row("b"), row("b")), true},
		"value":                   {answer(row("a", 100)), answer(row("a", 100.01)), true},
		"NaN for a number":        {answer(row("a", nan)), answer(row("a", 1)), true},
		"the other infinity":      {answer(row("a", inf)), answer(row("a", -inf)), true},
		"values swapped":          {answer(row("a", 1), row("b", 2)), answer(row("a", 2), row("b", 1)), true},
	} {
		if got := difference(test.base, test.related); (got != "") != test.differ {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestSaves(t *testing.T) {
	ran := func(seconds, work float64) *pb.Measurement { return &pb.Measurement{Seconds: seconds, Work: work} }
	stopped := &pb.Measurement{Seconds: 3, TimedOut: true}
	for name, test := range map[string]struct {
		cheaper, dearer *pb.Measurement
		time, work      bool
	}{
		"a fifth less time":         {ran(0.8, 10), ran(1, 10), true, false},
		"a fifth less work":         {ran(1, 8), ran(1, 10), false, true},
		"too little":                {ran(0.81, 81), ran(1, 100), false, false},
		"no work on either side":    {ran(1, 0), ran(1, 0), false, false},
		"the estimates are wrong":   {ran(2, 20), ran(1, 10), false, false},
		"the dearer side timed out": {ran(1, 10), stopped, true, false},
		"the cheaper one timed out": {stopped, ran(9, 10), false, false},
	} {
		low, high := &pb.Reply{Cost: 1}, &pb.Reply{Cost: 2}
		for _, r := range []Replies{
			{Base: low, Related: high, Measured: &pb.Reply{Measurements: []*pb.Measurement{test.cheaper, test.dearer}}},
			{Base: high, Related: low, Measured: &pb.Reply{Measurements: []*pb.Measurement{test.dearer, test.cheaper}}},
		} {
			if time, work := Saves(r); time != test.time || work != test.work {
				t.Errorf("%s: got %t and %t", name, time, work)
			}
		}
	}
}
