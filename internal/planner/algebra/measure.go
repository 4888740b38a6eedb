package algebra

import "fmt"

// A State is what must be kept of a group's values to answer a statistic.
// Statistics with the same state can be read from one another's.
type State uint8

// The states.
const (
	// Moments answers sum, count, min, max, average and variance.
	Moments State = iota
	// Endpoints answers rate, increase and the latest value. It merges over
	// consecutive times of one series, never across series.
	Endpoints
	// Ranks answers quantiles.
	Ranks
	// Members answers a distinct count.
	Members
	// Opaque answers one function that the planner knows nothing about.
	Opaque
)

// The statistics that the planner reasons about by name.
const (
	Sum      = "sum"
	Count    = "count"
	Average  = "avg"
	Min      = "min"
	Max      = "max"
	Quantile = "quantile"
	Latest   = "latest"
	Rate     = "rate"
	Increase = "increase"
)

// A Measure is one statistic of a group's values.
type Measure struct {
	State State
	// Name spells the statistic. That of an opaque one includes its arguments.
	Name string
	Rank float64
	// Column is empty for a sample's value and for count(*).
	Column string
}

// Estimable reports whether a sketch can answer m.
func (m Measure) Estimable() bool { return m.State == Ranks || m.State == Members }

// RollsUp reports whether a coarser group's value follows from the values of
// its finer groups.
func (m Measure) RollsUp() bool {
	return m.State == Moments && (m.Name == Sum || m.Name == Count || m.Name == Min || m.Name == Max)
}

func (m Measure) String() string {
	text := m.Name
	if m.State == Ranks {
		text += fmt.Sprintf(" %g", m.Rank)
	}
	if m.Column != "" {
		text += " of " + m.Column
	}
	return text
}
