package algebra

import (
	"time"

	"github.com/prometheus/common/model"
)

// Millis is a length of time.
type Millis int64

// Seconds converts m.
func (m Millis) Seconds() float64 { return float64(m) / 1000 }

func (m Millis) String() string { return model.Duration(time.Duration(m) * time.Millisecond).String() }

// GCD returns the longest time that divides all of times. Zeros are ignored.
func GCD(times ...Millis) (gcd Millis) {
	for _, t := range times {
		for t = max(t, -t); t != 0; {
			gcd, t = t, gcd%t
		}
	}
	return gcd
}

// A Schedule is the times Phase + n × Period, with Phase less than Period.
type Schedule struct{ Period, Phase Millis }

// Includes reports whether every time of other is a time of s.
func (s Schedule) Includes(other Schedule) bool {
	return other.Period%s.Period == 0 && other.Phase%s.Period == s.Phase
}

// Cover returns the slowest schedule that includes both.
func (s Schedule) Cover(other Schedule) Schedule {
	period := GCD(s.Period, other.Period, s.Phase-other.Phase)
	return Schedule{period, s.Phase % period}
}

// A Sweep evaluates an expression at every step of a span, for a range query or
// a subquery. The zero value evaluates it once.
type Sweep struct {
	Step, Span Millis
	// A subquery's steps are aligned: they come Phase after each multiple of Step.
	// A range query's count back from the time of evaluation.
	Aligned bool
	Phase   Millis
}

// Times returns the slowest schedule that has every step of every evaluation.
func (s Sweep) Times(evaluations Schedule) Schedule {
	if s.Aligned {
		return Schedule{s.Step, s.Phase}
	}
	period := GCD(s.Step, evaluations.Period)
	return Schedule{period, evaluations.Phase % period}
}

// Points is the number of evaluations.
func (s Sweep) Points() float64 {
	if s.Step == 0 {
		return 1
	}
	return float64(s.Span/s.Step + 1)
}

// Nest returns the sweep of a subquery inside s. As in Prometheus, it runs once
// over the whole time that any step of s looks at.
func (s Sweep) Nest(inner Sweep) Sweep {
	if inner.Step == 0 {
		return s
	}
	inner.Span += s.Span
	return inner
}
