package promql

import (
	regexps "regexp/syntax"
	"slices"
	"strings"

	"github.com/prometheus/prometheus/model/labels"
)

// examples returns a few values that a pattern matches, other than the empty one.
func examples(m *labels.Matcher) (values []string) {
	pattern, err := regexps.Parse(m.Value, regexps.Perl|regexps.DotNL)
	for n := 0; err == nil && n < 3; n++ {
		var b strings.Builder
		writeExample(&b, pattern, n)
		if v := b.String(); v != "" && m.Matches(v) && !slices.Contains(values, v) {
			values = append(values, v)
		}
	}
	return values
}

// writeExample takes the nth way at each choice.
func writeExample(b *strings.Builder, re *regexps.Regexp, n int) {
	times := 1
	switch re.Op {
	case regexps.OpLiteral:
		b.WriteString(string(re.Rune))
	case regexps.OpAnyChar, regexps.OpAnyCharNotNL:
		b.WriteByte('0' + byte(n))
	case regexps.OpCharClass:
		for _, c := range "012345abcABC_-./"[n:] {
			if inClass(re.Rune, c) {
				b.WriteRune(c)
				return
			}
		}
		b.WriteString(string(re.Rune[:min(1, len(re.Rune))]))
	case regexps.OpAlternate:
		writeExample(b, re.Sub[n%len(re.Sub)], n)
		return
	case regexps.OpStar, regexps.OpQuest:
		times = min(n, 1)
	case regexps.OpRepeat:
		times = re.Min
	default:
	}
	for range times {
		for _, sub := range re.Sub {
			writeExample(b, sub, n)
		}
	}
}

// inClass takes pairs of a first and a last character.
func inClass(ranges []rune, c rune) bool {
	i, found := slices.BinarySearch(ranges, c)
	return found || i%2 == 1
}
