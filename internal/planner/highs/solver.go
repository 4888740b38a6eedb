package highs

import (
	"errors"
	"fmt"
	"slices"
)

// Constants of highs_c_api.h.
const (
	statusError        = -1
	integer            = 1
	modelOptimal       = 7
	modelSolutionLimit = 16 // also when it has used up its nodes
)

// A Programme is to pick the columns of least total cost that meet every row.
type Programme struct {
	Costs []float64
	// Allowed is 1 for each column that may be picked, and else 0.
	Allowed []float64

	lower, upper    []float64
	starts, columns []int32
	values          []float64
}

// Row starts a constraint: the sum of the terms that follow is within the bounds.
func (p *Programme) Row(lower, upper float64) {
	p.lower, p.upper, p.starts = append(p.lower, lower), append(p.upper, upper), append(p.starts, int32(len(p.columns)))
}

// Term adds a column, which must not be in it yet, to the latest row.
func (p *Programme) Term(column int, coefficient float64) {
	p.columns, p.values = append(p.columns, int32(column)), append(p.values, coefficient)
}

// A Solution is the best pick that was found.
type Solution struct {
	Picked []bool
	// Optimal is false if the search used up its nodes. No pick costs less than Bound.
	Optimal bool
	Bound   float64
}

// A Solver is one instance of HiGHS. It lasts as long as the process.
type Solver struct {
	*api
	handle uintptr
}

// New loads the library. Each solve may visit maxNodes nodes, so answers repeat.
func New(maxNodes int32) (*Solver, error) {
	a, err := load()
	if err != nil {
		return nil, err
	}
	s := &Solver{a, a.create()}
	if a.sizeofInt(s.handle) != 4 {
		return nil, errors.New("this HiGHS was built with 64-bit indexes, and only the usual 32 are bound")
	}
	// The jump takes most of a small solve's time. Releases before 1.11 lack it.
	s.setBool(s.handle, "output_flag", 0)
	s.setBool(s.handle, "mip_heuristic_run_feasibility_jump", 0)
	return s, check("set its options",
		s.setInt(s.handle, "threads", 1),
		s.setInt(s.handle, "mip_max_nodes", maxNodes),
		s.setDouble(s.handle, "mip_rel_gap", 0),
		s.setDouble(s.handle, "mip_abs_gap", 0),
	)
}

// Solve solves p, starting from a pick that is known to meet it.
func (s *Solver) Solve(p *Programme, start []bool) (Solution, error) {
	n := len(p.Costs)
	values := make([]float64, n)
	for i, picked := range start {
		if picked {
			values[i] = 1
		}
	}
	err := check("solve the programme",
		s.clearModel(s.handle),
		s.addCols(s.handle, int32(n), p.Costs, make([]float64, n), p.Allowed, 0, nil, nil, nil),
		s.setIntegrality(s.handle, 0, int32(n-1), slices.Repeat([]int32{integer}, n)),
		s.addRows(s.handle, int32(len(p.starts)), p.lower, p.upper, int32(len(p.columns)), p.starts, p.columns, p.values),
		s.setSolution(s.handle, values, nil, nil, nil),
		s.run(s.handle),
	)
	status := s.modelStatus(s.handle)
	if err != nil || status != modelOptimal && status != modelSolutionLimit {
		return Solution{}, errors.Join(err, fmt.Errorf("HiGHS ended with model status %d", status))
	}
	solution := Solution{Picked: make([]bool, n), Optimal: status == modelOptimal}
	err = check("return its solution",
		s.getSolution(s.handle, values, nil, nil, nil),
		s.getDoubleResult(s.handle, "mip_dual_bound", &solution.Bound),
	)
	for i, value := range values {
		solution.Picked[i] = value > 0.5
	}
	return solution, err
}

func check(what string, statuses ...int32) error {
	if slices.Contains(statuses, statusError) {
		return errors.New("HiGHS could not " + what)
	}
	return nil
}
