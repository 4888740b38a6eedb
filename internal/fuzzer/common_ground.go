package fuzzer

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/journal"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// The commonGround of two builds is what may be asked of both, and how they differ.
type commonGround struct {
	*pb.Description
	unlike []journal.Unlike
	// dataDiffers is set if the builds have their own data, in different amounts.
	dataDiffers bool
	// defaultsDiffer is set if each should be left to its own default search.
	defaultsDiffer bool
}

func inCommon(a, b *pb.Description) commonGround {
	g := commonGround{Description: proto.CloneOf(b), defaultsDiffer: defaultSearch(a) != defaultSearch(b)}
	if a.GetCostUnit() != b.GetCostUnit() {
		g.note("The builds' units of cost differ", a.GetCostUnit(), b.GetCostUnit())
	}
	g.Languages = shared(&g, "Only one build takes", a.GetLanguages(), b.GetLanguages(), func(l pb.Language) string { return enumWord(l.String()) })
	g.Models = shared(&g, "Only one build models", a.GetModels(), b.GetModels(), func(f pb.Fact) string { return enumWord(f.String()) })
	g.Rules = shared(&g, "Only one build lists the rules", a.GetRules(), b.GetRules(), (*pb.Rule).GetName)
	g.Searches = shared(&g, "Only one build has the searches", a.GetSearches(), b.GetSearches(), strings.Clone)
	shared(&g, "Only one build lacks the features", a.GetLacksFeatures(), b.GetLacksFeatures(), strings.Clone)
	g.LacksFeatures = slices.Concat(a.GetLacksFeatures(), b.GetLacksFeatures())
	if a.GetStrongestSearch() != b.GetStrongestSearch() {
		g.StrongestSearch = ""
	}
	g.Dialect, g.PlansApart = min(a.GetDialect(), b.GetDialect()), a.GetPlansApart() || b.GetPlansApart()
	g.SharesWork, g.Prices = a.GetSharesWork() && b.GetSharesWork(), a.GetPrices() && b.GetPrices()
	g.Measures, g.Answers, g.DryRuns = a.GetMeasures() && b.GetMeasures(), a.GetAnswers() && b.GetAnswers(), a.GetDryRuns() && b.GetDryRuns()
	g.RelativeTolerance = cmp.Or(b.RelativeTolerance, a.RelativeTolerance)
	g.shareSources(a, b)
	return g
}

func defaultSearch(planner *pb.Description) string { return cmp.Or(planner.GetSearches()...) }

// enumWord makes "raw retention" of FACT_RAW_RETENTION.
func enumWord(name string) string {
	_, name, _ = strings.Cut(strings.ToLower(name), "_")
	return strings.ReplaceAll(name, "_", " ")
}

func (g *commonGround) note(text string, names ...string) {
	if len(names) > 0 {
		g.unlike = append(g.unlike, journal.Unlike{Text: text, Names: names})
	}
}

// shared returns b's items that a has too, and notes the rest of both.
func shared[T any](g *commonGround, text string, a, b []T, name func(T) string) (both []T) {
	var rest []string
	inA := map[string]bool{}
	for _, item := range a {
		inA[name(item)] = true
	}
	for _, item := range b {
		if inA[name(item)] {
			both = append(both, item)
		} else {
			rest = append(rest, name(item))
		}
		delete(inA, name(item))
	}
	g.note(text, append(rest, slices.Sorted(maps.Keys(inA))...)...)
	return both
}

// sizeSlack allows for sizes that are estimated from a sample.
const sizeSlack = 0.05

// shareSources keeps the builds' own sources that have the same name and columns.
// Their sampled values are B's.
func (g *commonGround) shareSources(a, b *pb.Description) {
	if !slices.ContainsFunc(slices.Concat(workload.OwnSources(a), workload.OwnSources(b)), (*pb.Source).GetFixed) {
		return
	}
	inA := &pb.Workload{Sources: a.GetSources()}
	var reshaped, resized []string
	g.Sources = slices.DeleteFunc(shared(g, "Only one build has the sources", a.GetSources(), g.Sources, (*pb.Source).GetName), func(s *pb.Source) bool {
		other := workload.Source(inA, s.GetName())
		if !slices.EqualFunc(s.GetColumns(), other.GetColumns(), sameColumn) {
			reshaped = append(reshaped, s.GetName())
			return true
		}
		if math.Abs(size(s)-size(other)) > sizeSlack*size(s) {
			resized = append(resized, s.GetName())
		}
		return false
	})
	g.note("These sources are left out, because their columns differ", reshaped...)
	g.note("The builds hold different amounts of data in", resized...)
	g.dataDiffers = resized != nil
	kept := &pb.Workload{Sources: g.Sources}
	for _, s := range g.Sources {
		s.ForeignKeys = slices.DeleteFunc(s.ForeignKeys, func(key *pb.ForeignKey) bool { return workload.Source(kept, key.GetTable()) == nil })
	}
	if len(g.Sources) == 0 {
		g.Languages = nil // any that the generator invented would be unknown to one of them
	}
}

func sameColumn(a, b *pb.Column) bool {
	return a.GetName() == b.GetName() && a.GetType() == b.GetType() && a.GetNotNull() == b.GetNotNull()
}

func size(s *pb.Source) float64 { return float64(s.GetRowsHeld()) + float64(s.GetSeriesCount()) }
