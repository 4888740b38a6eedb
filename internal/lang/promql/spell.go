package promql

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/parse"
)

var operators = map[lang.Statistic]string{
	lang.Sum: "sum", lang.Count: "count", lang.Average: "avg", lang.Min: "min", lang.Max: "max",
	lang.Spread: "stddev", lang.Quantile: "quantile",
}

func (s *syntax) InPlace(site lang.Site) string { return s.query.replace(s.node, s.spell(site)) }

func (s *syntax) Alone(site lang.Site) string {
	if s.around == nil {
		return s.spell(site)
	}
	return s.query.replaceIn(s.around.node, s.node, s.spell(site))
}

func (s *syntax) spell(site lang.Site) string {
	switch {
	case site.Stat == lang.BucketQuantile:
		return "histogram_quantile(" + spellNumber(site.Rank) + ", " + s.query.spell(s.input) + ")"
	case s.aggregate == nil:
		return s.series(site, site.Stat != s.original.Stat || site.Stat == lang.Quantile)
	}
	operator, param := s.aggregate.Op.String(), ""
	if site.Stat != s.original.Stat {
		operator = operators[site.Stat]
	}
	switch site.Stat {
	case lang.Quantile:
		param = spellNumber(site.Rank) + ", "
	case lang.TopK:
		param = strconv.Itoa(site.K) + ", "
	default:
	}
	if s.input != nil {
		return operator + grouping(site.Keys, site.Without) + "(" + param + s.query.spell(s.input) + ")"
	}
	return operator + grouping(site.Keys, site.Without) + "(" + param + s.series(site, site.Inner != s.original.Inner) + ")"
}

// series spells the site's selector or subquery, and its range function. The function is the
// original one unless it must be spelled from the site.
func (s *syntax) series(site lang.Site, edited bool) string {
	var text string
	switch {
	case s.selector == nil:
		text = s.query.spell(s.input)
	case s.call == nil:
		return spellSelector(site.Source, site.Filters) + modifiers(s.selector)
	default:
		text = spellSelector(site.Source, site.Filters) + "[" + spellDuration(site.Window) + "]" + modifiers(s.selector)
	}
	if edited {
		return overTime(site.OverTime(), site.Rank, text)
	}
	args := make([]string, len(s.call.Args))
	for i, arg := range s.call.Args {
		if args[i] = text; parse.Unparen(arg).Type() != parser.ValueTypeMatrix {
			args[i] = arg.String()
		}
	}
	return s.call.Func.Name + "(" + strings.Join(args, ", ") + ")"
}

func overTime(stat lang.Statistic, rank float64, matrix string) string {
	switch stat {
	case lang.Rate:
		return "rate(" + matrix + ")"
	case lang.Increase:
		return "increase(" + matrix + ")"
	case lang.Quantile:
		return "quantile_over_time(" + spellNumber(rank) + ", " + matrix + ")"
	default:
		return operators[stat] + "_over_time(" + matrix + ")"
	}
}

// modifiers spells a selector's @ and offset.
func modifiers(selector *parser.VectorSelector) string {
	if selector.OriginalOffset == 0 && selector.Timestamp == nil && selector.StartOrEnd == 0 {
		return ""
	}
	bare := *selector
	bare.Name, bare.LabelMatchers = "", nil
	return bare.String()
}

func spellSelector(source string, filters []lang.Filter) string {
	var matchers []string
	if !isBareName(source) {
		source, matchers = "", []string{strconv.Quote(source)}
	}
	for _, f := range filters {
		matchers = append(matchers, spellFilter(f))
	}
	if len(matchers) == 0 {
		return source
	}
	return source + "{" + strings.Join(matchers, ", ") + "}"
}

// isBareName reports whether a metric's name needs no quotes: it must not be a
// keyword or a number, such as `on` or `inf`.
func isBareName(name string) bool {
	kind := tokenOf(name)
	return model.LegacyValidation.IsValidMetricName(name) && (kind == parser.IDENTIFIER || kind == parser.METRIC_IDENTIFIER)
}

func tokenOf(word string) parser.ItemType {
	var item parser.Item
	parser.Lex(word).NextItem(&item)
	return item.Typ
}

func spellFilter(f lang.Filter) string {
	switch {
	case f.Text != "":
		return f.Text
	case len(f.Values) == 1:
		return spellMatcher(f.Label, labels.MatchEqual, f.Values[0])
	default:
		return spellMatcher(f.Label, labels.MatchRegexp, alternatives(f.Values))
	}
}

func spellMatcher(label string, kind labels.MatchType, value string) string {
	return spellLabel(label) + kind.String() + strconv.Quote(value)
}

func alternatives(values []string) string {
	quoted := make([]string, len(values))
	for i, v := range values {
		quoted[i] = regexp.QuoteMeta(v)
	}
	return strings.Join(quoted, "|")
}

func spellLabel(label string) string {
	if model.LegacyValidation.IsValidLabelName(label) {
		return label
	}
	return strconv.Quote(label)
}

func grouping(keys []string, without bool) string {
	if len(keys) == 0 && !without {
		return ""
	}
	spelled := make([]string, len(keys))
	for i, key := range keys {
		if spelled[i] = spellLabel(key); tokenOf(key) == parser.NUMBER || tokenOf(key) == parser.WITHOUT { // such as inf
			spelled[i] = strconv.Quote(key)
		}
	}
	if without {
		return " without (" + strings.Join(spelled, ", ") + ") "
	}
	return " by (" + strings.Join(spelled, ", ") + ") "
}

func spellNumber(n float64) string { return strconv.FormatFloat(n, 'g', -1, 64) }

func spellDuration(d time.Duration) string { return model.Duration(d).String() }
