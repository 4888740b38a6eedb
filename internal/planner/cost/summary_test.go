package cost

import (
	"testing"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
)

func TestSketchSizes(t *testing.T) {
	for _, test := range []struct {
		size           func(algebra.Accuracy) float64
		epsilon, delta float64
		want           float64
	}{
		{KLLSize, 0.01, 0.01, 269},
		{KLLSize, 0.05, 0.01, 52},
		{KLLSize, 0.05, 0.5, 52},
		{KLLSize, 0.01, 0.001, 331},
		{HyperLogLogSize, 0.01, 0.01, 1 << 17},
		{HyperLogLogSize, 0.05, 0.01, 1 << 12},
		{HyperLogLogSize, 0.1, 0.05, 1 << 9},
	} {
		if got := test.size(algebra.Accuracy{Epsilon: test.epsilon, Delta: test.delta}); got != test.want {
			t.Errorf("ε=%g δ=%g: got %g, want %g", test.epsilon, test.delta, got, test.want)
		}
	}
}
