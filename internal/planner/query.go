package planner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/maypok86/otter/v2"

	"github.com/planfuzz/planfuzz/internal/planner/algebra"
	"github.com/planfuzz/planfuzz/internal/planner/lower"
	"github.com/planfuzz/planfuzz/internal/planner/memo"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

const (
	defaultDelta = 0.01
	// coarseEpsilon is the error allowed to every query when guarantees are ignored.
	coarseEpsilon = 0.1
)

// query lowers q, and checks it against the catalog.
func (p *Planner) query(q *pb.Query, options *pb.Options) (memo.Query, error) {
	lowered, err := p.texts.lower(q.GetLanguage(), q.GetText())
	if err != nil {
		return memo.Query{}, err
	}
	if err := p.checkTable(lowered); err != nil {
		return memo.Query{}, err
	}
	period := algebra.Millis(q.GetIntervalMs())
	if period == 0 {
		return memo.Query{}, errors.New("a query that does not repeat")
	}
	query := memo.Query{
		Expr:     lowered.Expr,
		Schedule: algebra.Schedule{Period: period, Phase: algebra.Millis(q.GetPhaseMs()) % period},
		Target:   target(q.GetAccuracy(), options),
		Deadline: float64(min(q.GetIntervalMs(), cmp.Or(q.GetMaxLatencyMs(), q.GetIntervalMs()))),
	}
	if r := q.GetRange(); r.GetStepMs() > 0 {
		query.Sweep = algebra.Sweep{Step: algebra.Millis(r.GetStepMs()), Span: algebra.Millis(r.GetSpanMs())}
	}
	return query, nil
}

func target(a *pb.Accuracy, options *pb.Options) algebra.Accuracy {
	t := algebra.Accuracy{Epsilon: a.GetMaxError(), Delta: cmp.Or(a.GetFailureProbability(), defaultDelta)}
	switch {
	case t.Exact() && options.GetIgnoreAccuracyGuarantees():
		return algebra.Accuracy{Epsilon: coarseEpsilon, Delta: defaultDelta}
	case t.Exact():
		return algebra.Accuracy{}
	case options.GetIgnoreAccuracyGuarantees():
		return algebra.Accuracy{Epsilon: max(t.Epsilon, coarseEpsilon), Delta: max(t.Delta, defaultDelta)}
	}
	return t
}

func (p *Planner) checkTable(q *lower.Query) error {
	if q.Table == "" {
		return nil
	}
	table := p.catalog.Facts(q.Table)
	if table == nil {
		return fmt.Errorf("table %q is not declared", q.Table)
	}
	if q.TimeColumn != "" && q.TimeColumn != table.GetTimeColumn() {
		return errors.New("a window on a column that is not the table's time column")
	}
	for _, name := range q.Columns {
		switch i := slices.IndexFunc(table.GetColumns(), func(c *pb.Column) bool { return c.GetName() == name }); {
		case i < 0:
			return fmt.Errorf("table %q has no column %q", q.Table, name)
		case q.Textual.Has(name) && table.GetColumns()[i].GetType() != pb.ColumnType_COLUMN_TYPE_STRING:
			return errors.New("a number in quotes that is not spelled as the number would be")
		}
	}
	return nil
}

// lowerings remembers what texts mean, because related workloads have most of
// their queries in common.
type lowerings struct {
	cache *otter.Cache[text, *lower.Query]
}

type text struct {
	language pb.Language
	text     string
}

func newLowerings() *lowerings {
	const maxTextBytes = 256 << 10
	return &lowerings{otter.Must(&otter.Options[text, *lower.Query]{
		MaximumWeight: maxTextBytes,
		Weigher:       func(t text, _ *lower.Query) uint32 { return uint32(len(t.text)) },
		Executor:      func(upkeep func()) { upkeep() },
	})}
}

func (l *lowerings) lower(language pb.Language, query string) (*lower.Query, error) {
	key := text{language, query}
	if lowered, ok := l.cache.GetIfPresent(key); ok {
		return lowered, nil
	}
	lowered, err := lower.Lower(language, query)
	if err == nil {
		l.cache.Set(key, lowered)
	}
	return lowered, err
}
