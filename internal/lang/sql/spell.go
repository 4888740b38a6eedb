package sql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
	"github.com/planfuzz/planfuzz/internal/parse"
)

var functions = map[lang.Statistic]string{
	lang.Sum: "sum", lang.Count: "count", lang.Average: "avg", lang.Min: "min", lang.Max: "max", lang.Spread: "stddev",
}

func (s *syntax) Alone(site lang.Site) string {
	return s.assemble(site, append(s.keys(site), s.aggregate(site)))
}

func (s *syntax) InPlace(site lang.Site) string {
	q, b := s.query, s.block
	dropped := slices.DeleteFunc(slices.Clone(s.original.Keys), site.GroupsBy)
	var targets []string
	moved := map[int]int{} // from an old position in the list to the new one
	for i, p := range b.targets {
		switch val := p.node.GetResTarget().GetVal(); {
		case slices.Contains(dropped, columnName(val)) && p.node.GetResTarget().GetName() == "":
			continue
		case mentions(val, dropped):
			return s.Alone(site)
		case p.start <= s.call.start && s.call.start < p.end:
			targets = append(targets, q.replaceIn(p.span, s.call, s.aggregate(site)))
		default:
			targets = append(targets, q.spell(p.span))
		}
		moved[i+1] = len(targets)
	}
	for _, key := range site.Keys {
		if !s.original.GroupsBy(key) {
			targets = append(targets, tree.Identifier(key))
		}
	}
	rest, fits := s.afterGrouping(dropped, moved)
	if !fits {
		return s.Alone(site)
	}
	return q.replace(b.span, join(s.assemble(site, targets), rest))
}

// afterGrouping spells the block from HAVING on, for a select list that has lost
// the dropped keys. It reports whether anything there, or outside, needed them.
func (s *syntax) afterGrouping(dropped []string, moved map[int]int) (text string, fits bool) {
	q, b := s.query, s.block
	if len(dropped) == 0 {
		return q.spell(span{b.having.start, b.end}), true
	}
	if b != q.top || mentions(b.stmt.GetHavingClause(), dropped) {
		return "", false
	}
	at := b.having.start
	for _, item := range b.stmt.GetSortClause() {
		by := item.GetSortBy().GetNode()
		position := int(by.GetAConst().GetIval().GetIval())
		if mentions(by, dropped) || position > 0 && moved[position] == 0 {
			return "", false
		}
		if position > 0 {
			i := q.tokenAt(by.GetAConst().GetLocation())
			text, at = join(text, q.spell(span{at, i}), strconv.Itoa(moved[position])), i+1
		}
	}
	return join(text, q.spell(span{at, b.end})), true
}

func mentions(expr *pg.Node, columns []string) (found bool) {
	if expr == nil || len(columns) == 0 {
		return false
	}
	parse.VisitSQL(expr, func(m proto.Message) bool {
		ref, _ := m.(*pg.ColumnRef)
		call, _ := m.(*pg.FuncCall)
		found = found || slices.Contains(columns, parse.LastName(ref.GetFields()))
		return !isAggregate(call)
	})
	return found
}

// assemble spells a block up to its GROUP BY.
func (s *syntax) assemble(site lang.Site, targets []string) string {
	var conditions []string
	switch site.Window {
	case 0:
	case s.original.Window:
		conditions = append(conditions, s.window)
	default:
		conditions = append(conditions, s.windowPrefix+interval(site.Window))
	}
	for _, f := range site.Filters {
		conditions = append(conditions, condition(f))
	}
	return statement(targets, s.query.spell(s.block.from), conditions, s.keys(site))
}

func statement(targets []string, from string, conditions, keys []string) string {
	text := "SELECT " + strings.Join(targets, ", ") + " " + from
	if len(conditions) > 0 {
		text += " WHERE " + strings.Join(conditions, " AND ")
	}
	if len(keys) > 0 {
		text += " GROUP BY " + strings.Join(keys, ", ")
	}
	return text
}

func (s *syntax) keys(site lang.Site) []string {
	keys := slices.Clone(s.fixedKeys)
	for _, key := range site.Keys {
		keys = append(keys, tree.Identifier(key))
	}
	return keys
}

func (s *syntax) aggregate(site lang.Site) string {
	q := s.query
	switch {
	case site.Stat == s.original.Stat && site.Rank == s.original.Rank || s.argument.empty():
		return q.spell(s.call) // count(*) has no column to take another statistic of
	case site.Stat == lang.Quantile && s.original.Stat == lang.Quantile:
		return q.spell(span{s.call.start, s.rank.start}) + space(s.rank, s.argument) + number(site.Rank) + q.spell(span{s.rank.end, s.call.end})
	case s.original.Stat == lang.Distinct || s.original.Stat == lang.Count:
		return "count(" + q.spell(s.argument) + ")" // the column may be no number
	default:
		return aggregate(site.Stat, site.Rank, q.spell(s.argument))
	}
}

// space returns the space that goes before an argument that follows another.
func space(argument, other span) string {
	if argument.start > other.start {
		return " "
	}
	return ""
}

func aggregate(stat lang.Statistic, rank float64, argument string) string {
	if stat == lang.Quantile {
		return "percentile_cont(" + number(rank) + ") WITHIN GROUP (ORDER BY " + argument + ")"
	}
	return functions[stat] + "(" + argument + ")"
}

func condition(f lang.Filter) string {
	switch {
	case f.Text != "":
		return f.Text
	case len(f.Values) == 1:
		return tree.Identifier(f.Label) + " = " + literals(f)
	default:
		return tree.Identifier(f.Label) + " IN (" + literals(f) + ")"
	}
}

func literals(f lang.Filter) string {
	spelled := slices.Clone(f.Values)
	for i, v := range spelled {
		spelled[i] = tree.Literal(v, f.Numeric)
	}
	return strings.Join(spelled, ", ")
}

func number(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

// interval uses the standard's spelling, which every engine reads.
func interval(d time.Duration) string {
	switch {
	case d%time.Hour == 0:
		return fmt.Sprintf("INTERVAL '%d' HOUR", d/time.Hour)
	case d%time.Minute == 0:
		return fmt.Sprintf("INTERVAL '%d' MINUTE", d/time.Minute)
	case d%time.Second == 0:
		return fmt.Sprintf("INTERVAL '%d' SECOND", d/time.Second)
	default:
		return fmt.Sprintf("INTERVAL '%d milliseconds'", d/time.Millisecond)
	}
}
