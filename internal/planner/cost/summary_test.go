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

func TestCountMinSizes(t *testing.T) {
	for target, want := range map[float64][2]float64{0.01: {272, 5}, 0.001: {2719, 7}} {
		if width, depth := CountMinSize(algebra.Accuracy{Epsilon: target, Delta: target}); width != want[0] || depth != want[1] {
			t.Errorf("at %g: got %g × %g, want %v", target, width, depth, want)
		}
	}
}
