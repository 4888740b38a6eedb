package campaign

import (
	"context"
	"math"
	"slices"

	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/trial"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Comparison counts how two builds did on the same checks.
type Comparison struct {
	// Conclusive counts the checks that are so on both builds, and Shared those of
	// them that fail on both.
	Conclusive int `json:"conclusive"`
	Shared     int `json:"shared"`
	// These count workloads, by B's cost against A's.
	Cheaper int `json:"cheaper"`
	Same    int `json:"same"`
	Dearer  int `json:"dearer"`
	// Costs has one entry for each cell of a logarithmic grid, so that it stops growing.
	Costs map[int64]CostPair `json:"costs"`
}

// A CostPair is what A and B charge for one workload, which stands for its near neighbours.
type CostPair struct {
	A         float64 `json:"a"`
	B         float64 `json:"b"`
	Workloads int     `json:"n"`
}

// The cells of the grid in each doubling of A's cost, and of B's over A's.
const (
	costCells  = 4
	ratioCells = 64
)

// count leaves out the workloads that are in seen, and adds the rest to it.
func (c *Comparison) count(court trial.Court, check *relation.Check, b trial.Outcome, seen map[*pb.Workload]bool) {
	a := *b.Before
	if a.Verdict != relation.Inconclusive && b.Verdict != relation.Inconclusive {
		c.Conclusive++
	}
	if a.Fails() && b.Fails() {
		c.Shared++
	}
	for m := range court.Moves(a, b) {
		w := m.Side.Workload(check)
		if seen[w] || m.Side.Options(check) != nil {
			continue
		}
		switch seen[w] = true; m.Change {
		case trial.Improvement:
			c.Cheaper++
		case trial.Regression:
			c.Dearer++
		default:
			c.Same++
		}
		if ratio := m.B / m.A; ratio > 0 && !math.IsInf(ratio, 1) {
			c.plot(int64(math.Round(costCells*math.Log2(m.A)))<<32+int64(math.Round(ratioCells*math.Log2(ratio))), CostPair{m.A, m.B, 1})
		}
	}
}

// plot keeps the least pair of a cell, whichever comes first.
func (c *Comparison) plot(cell int64, pair CostPair) {
	if c.Costs == nil {
		c.Costs = map[int64]CostPair{}
	}
	old := c.Costs[cell]
	if pair.Workloads += old.Workloads; old.Workloads > 0 && (old.A < pair.A || old.A == pair.A && old.B < pair.B) {
		pair.A, pair.B = old.A, old.B
	}
	c.Costs[cell] = pair
}

func (c *Comparison) add(other *Comparison) {
	c.Conclusive, c.Shared = c.Conclusive+other.Conclusive, c.Shared+other.Shared
	c.Cheaper, c.Same, c.Dearer = c.Cheaper+other.Cheaper, c.Same+other.Same, c.Dearer+other.Dearer
	for cell, pair := range other.Costs {
		c.plot(cell, pair)
	}
}

// A scale is uniform if three in four of the first cases have the trivial workload's
// ratio, but for rounding. A change to one constant gives each a ratio of its own.
const (
	scaleCases    = 32
	scaleShare    = 0.75
	scaleRounding = 1e-4
)

// Calibrate finds the scale of build B's costs. Every shard finds the same.
func (c *Campaign) Calibrate(ctx context.Context, oracles Oracles) (trial.Scale, error) {
	court := c.court(oracles)
	sameUnit := court.Baseline.Description().GetCostUnit() == court.Oracle.Description().GetCostUnit()
	var unscaled trial.Scale
	if sameUnit {
		unscaled.Factor = 1
	}
	trivial, err := ratios(ctx, court, c.Generator.Trivial())
	if err != nil || len(trivial) == 0 || sameUnit && math.Abs(trivial[0]-1) < scaleRounding {
		return unscaled, err
	}
	var workloads []*pb.Workload
	for number := range scaleCases {
		generated, err := c.Generator.Case(number)
		if err != nil {
			return unscaled, err
		}
		workloads = append(workloads, generated.Workload.Workload)
	}
	all, err := ratios(ctx, court, workloads...)
	if len(all) == 0 {
		return unscaled, err
	}
	slices.Sort(all)
	median := all[len(all)/2]
	differs := func(ratio float64) bool { return math.Abs(ratio/median-1) > scaleRounding }
	if alike := slices.DeleteFunc(slices.Clone(all), differs); differs(trivial[0]) || float64(len(alike)) < scaleShare*float64(len(all)) {
		return unscaled, nil
	}
	return trial.Scale{Factor: median, Finding: sameUnit}, nil
}

// ratios returns B's cost over A's, for the workloads that cost something on both.
func ratios(ctx context.Context, court trial.Court, workloads ...*pb.Workload) (ratios []float64, err error) {
	var probes []*relation.Check
	for _, w := range workloads {
		probes = append(probes, &relation.Check{Base: w})
	}
	outcomes, err := court.Try(ctx, nil, probes)
	if err != nil {
		return nil, err
	}
	for _, o := range outcomes {
		if ratio := trial.CostAcross(o.Replies.Base) / trial.CostAcross(o.Before.Replies.Base); ratio > 0 && !math.IsInf(ratio, 1) {
			ratios = append(ratios, ratio)
		}
	}
	return ratios, nil
}
