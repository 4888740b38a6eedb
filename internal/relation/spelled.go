package relation

import (
	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A planner that plans each statement apart can still share work within one. So
// there a reuse relation poses
//
//	base:    q UNION ALL q′
//	related: WITH w AS (q) SELECT … FROM w UNION ALL SELECT … FROM w
//
// and the second must not be the cheaper.

// A spelling is what a reuse relation shows when it is posed in one statement.
type spelling struct {
	// cause is the relation whose miss also explains this one's.
	cause *Relation
	miss  string
}

// spellings has the reuse relations that SQL can spell.
var spellings = map[*Relation]spelling{
	exactDuplicate:      {exactDuplicate, "A subquery that is written twice is computed twice"},
	outerOverResult:     {exactDuplicate, "A subquery and its top rows are computed apart"},
	binaryOverResult:    {exactDuplicate, "A subquery and arithmetic or a comparison on it are computed apart"},
	filterOnGroupKey:    {filterOnGroupKey, filterOnGroupKey.Miss},
	coarserGrouping:     {coarserGrouping, coarserGrouping.Miss},
	filterThenRollup:    {coarserGrouping, filterThenRollup.Miss},
	unionOfSelections:   {unionOfSelections, unionOfSelections.Miss},
	otherStatistic:      {otherStatistic, "Two statistics of the same groups are computed in two scans"},
	otherQuantileRank:   {otherStatistic, "Two quantiles of the same groups are computed in two scans"},
	nestedShorterWindow: {nestedShorterWindow, "Nested time windows are scanned apart, where one scan with FILTER would do"},
	longerWindow:        {nestedShorterWindow, "A window and a longer one are scanned apart, where one scan with FILTER would do"},
	longerWindowRollup:  {nestedShorterWindow, "A window and a longer, coarser one are scanned apart, where one scan with FILTER would do"},
}

func sharesInText(planner *pb.Description) bool {
	return planner.GetPlansApart() && planner.GetDialect() == pb.Dialect_DIALECT_POSTGRESQL
}

func (r *reuse) spelled(t target) *Check {
	tree, ok := t.Trees[t.index].(lang.Relational)
	if !ok {
		return nil
	}
	var (
		sharing   lang.Sharing
		operator  pb.Operator
		oneAnswer = true
	)
	if r.from != nil {
		sharing, ok = tree.ShareSites(r.sites)
	} else {
		for _, step := range r.steps {
			operator = step.GetApply().GetOperator()
		}
		sharing, ok = tree.ShareResult(operator)
		oneAnswer = t.Trees[t.index].HasOneAnswer() && operator != pb.Operator_OPERATOR_TOP_K
	}
	if !ok {
		return nil
	}
	c := &Check{
		Base:    workload.WithQueries(t.Workload, workload.Respell(t.query, sharing.Plain)),
		Related: workload.WithQueries(t.Workload, workload.Respell(t.query, sharing.Shared)),
	}
	if oneAnswer {
		c.Agree = []Pair{{}}
	}
	return c
}
