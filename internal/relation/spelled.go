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

// spelledInSQL lists the reuse relations that SQL can spell.
var spelledInSQL = []*Relation{
	filterOnGroupKey, coarserGrouping, nestedShorterWindow, otherQuantileRank, exactDuplicate, outerOverResult,
	otherStatistic, unionOfSelections, binaryOverResult, longerWindow, longerWindowRollup, filterThenRollup,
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
