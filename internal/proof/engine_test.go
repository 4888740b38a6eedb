package proof

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/lang"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// An engine runs and reads the queries of one language. It ends the test if it
// cannot, so that no claim passes for being unreadable.
type engine interface {
	language() pb.Language
	// load replaces all data with random data for the sources.
	load(r *rand.Rand, sources []*pb.Source)
	run(query string, at time.Time) answer

	// aggregation describes a query that is one site.
	aggregation(site string) aggregation
	// values returns what the site's outermost statistic is taken of.
	values(site string, at time.Time) []observation
	// samples returns the raw samples or rows in the site's window.
	samples(site string, at time.Time) []observation

	// ranking returns the order of a query's outermost top-k, if it has one.
	ranking(query string) (ranking, bool)
	// outermost describes a query's outermost operator, and nothing of its operand.
	outermost(query string) operator
}

// An aggregation is what a site computes for each of its groups.
type aggregation struct {
	outer statistic
	// inner, if it has a name, is first taken of each series' samples.
	inner  statistic
	window time.Duration
	// sql is set if there is one row even of empty input, once there are no keys.
	sql  bool
	keys int
}

// An operator is what an Apply step runs.
type operator struct {
	kind pb.Operator
	// name is that of an aggregate, or the symbol of arithmetic or a comparison.
	name     string
	constant float64
}

func forEachEngine(t *testing.T, test func(*testing.T, engine)) {
	t.Run("PromQL", func(t *testing.T) {
		t.Parallel()
		test(t, newPrometheus(t))
	})
	t.Run("SQL", func(t *testing.T) {
		t.Parallel()
		test(t, newPostgres(t))
	})
}

// forEachCase loads data for each of n generated cases, and picks a time to query it.
func forEachCase(t *testing.T, e engine, seed uint64, n int, test func(generate.Case, time.Time)) {
	g := generate.New(generate.Config{Seed: seed, Features: lang.CommonFeatures, Languages: []pb.Language{e.language()}})
	for i := 0; i < n && !t.Failed(); i++ {
		c, err := g.Case(i)
		if err != nil {
			t.Fatal(err)
		}
		r := rand.New(rand.NewPCG(seed, c.Choice))
		e.load(r, c.Workload.GetSources())
		test(c, randomPresent(r))
	}
}

// lastEvaluation returns the last time on q's schedule that is not after now.
func lastEvaluation(q *pb.Query, now time.Time) time.Time {
	since := (now.UnixMilli() - int64(q.GetPhaseMs())) % int64(q.GetIntervalMs())
	return now.Add(-time.Duration(since) * time.Millisecond)
}
