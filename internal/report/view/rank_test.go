package view

import (
	"math"
	"reflect"
	"slices"
	"testing"
)

func TestRank(t *testing.T) {
	want := []Finding{
		{VerdictChanged: true, Excess: 1},
		{Kind: WrongResult},
		{Confirmation: Confirmed, Excess: 2},
		{Excess: math.Inf(1)},
		{Excess: 3},
		{Kind: Crash},
		{Confirmation: Unconfirmed, Excess: 100},
		{Change: Improvement, VerdictChanged: true, Excess: 200},
		{Known: true, VerdictChanged: true, Excess: 300},
	}
	got := slices.Clone(want)
	slices.Reverse(got)
	if Rank(got); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
