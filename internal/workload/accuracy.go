package workload

import (
	"cmp"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// Targets lists the accuracy targets that campaigns use, tightest first. The
// first, nil, is exact.
func Targets() []*pb.Accuracy {
	return []*pb.Accuracy{
		nil,
		{MaxError: 0.01, FailureProbability: 0.001},
		{MaxError: 0.05, FailureProbability: 0.01},
		{MaxError: 0.1},
	}
}

// IsExact reports whether a allows no error.
func IsExact(a *pb.Accuracy) bool { return a.GetMaxError() == 0 }

// Looser reports whether a allows all that b does, and more.
func Looser(a, b *pb.Accuracy) bool {
	if IsExact(a) || IsExact(b) {
		return !IsExact(a)
	}
	const unstated = 0.01
	deltaA, deltaB := cmp.Or(a.GetFailureProbability(), unstated), cmp.Or(b.GetFailureProbability(), unstated)
	return a.GetMaxError() >= b.GetMaxError() && deltaA >= deltaB && (a.GetMaxError() > b.GetMaxError() || deltaA > deltaB)
}
