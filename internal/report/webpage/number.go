package webpage

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/planfuzz/planfuzz/internal/render"
)

// whole spells a count with its thousands apart.
func whole(n int) string {
	text := strconv.Itoa(n)
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return whole(n) + " " + many
}

var exponents = strings.NewReplacer("e-0", "e-", "e+0", "e", "e+", "e")

// short spells a figure to be taken in at a glance. Tables give render.Cost.
func short(x float64) string {
	switch {
	case math.IsInf(x, 1):
		return render.Cost(x)
	case x >= 999.5 && x < 1e9:
		return whole(int(math.Round(x)))
	default:
		return exponents.Replace(strconv.FormatFloat(x, 'g', 3, 64))
	}
}

// times spells a ratio, with the digits that it takes to tell it from 1, unless
// rounding is all that sets it apart.
func times(ratio float64) string {
	if gap := math.Abs(ratio - 1); gap > 1e-6 && gap < 0.0095 {
		return strconv.FormatFloat(ratio, 'f', int(math.Ceil(-math.Log10(gap))), 64) + "×"
	}
	if math.IsInf(ratio, 1) {
		return "∞"
	}
	if ratio > 0 && ratio < 0.5 {
		return "÷" + short(1/ratio)
	}
	return short(ratio) + "×"
}

func duration(seconds float64) string {
	switch {
	case seconds < 1:
		return short(seconds*1000) + " ms"
	case seconds < 120:
		return short(seconds) + " s"
	default:
		return (time.Duration(seconds) * time.Second).String()
	}
}

// positive is whether x has a place on a logarithmic scale.
func positive(x float64) bool { return x > 0 && !math.IsInf(x, 1) }

// share is part/all within 0 and 1, for any figures that a planner may send.
func share(part, all float64) float64 {
	if !positive(all) || !(part > 0) {
		return 0
	}
	return min(part/all, 1)
}
