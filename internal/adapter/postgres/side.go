package postgres

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A side is a task that has been checked, so that all of it is safe to put into SQL.
type side struct {
	queries  []string
	rulesOff []string
	spares   []*pb.Index
}

// sideOf returns an error if the task is not supported.
func (p *Planner) sideOf(task *pb.PlanTask) (s side, err error) {
	s.rulesOff = task.GetOptions().GetDisabledRules()
	for _, rule := range s.rulesOff {
		if !slices.Contains(p.session.rules, rule) {
			return s, fmt.Errorf("the server has no rule %q that is on", rule)
		}
	}
	if wanted := task.GetWorkload().GetAddedIndexes(); len(wanted) > 0 {
		var allKnown bool
		if s.spares, allKnown = sparesAmong(wanted); !allKnown || p.private == nil {
			return s, errors.New("only the spare indexes of the private cluster can be added")
		}
	}
	for _, query := range task.GetWorkload().GetQueries() {
		if query.GetLanguage() == pb.Language_LANGUAGE_PROMQL {
			return s, errors.New("PostgreSQL does not take PromQL")
		}
		if err := onlySelect(query.GetText()); err != nil {
			return s, err
		}
		s.queries = append(s.queries, query.GetText())
	}
	return s, nil
}

// switchRules is the statements that switch the side's rules "off" or "on", until its
// transaction ends.
func (s side) switchRules(to string) string {
	var text strings.Builder
	for _, rule := range s.rulesOff {
		text.WriteString("SET LOCAL " + rule + " = " + to + ";\n")
	}
	return text.String()
}

// revealSpares is the statements that reveal the side's indexes in a transaction that
// can write, and then make it read-only.
func (s side) revealSpares() string {
	if len(s.spares) == 0 {
		return "SET TRANSACTION READ ONLY;\n"
	}
	calls := make([]string, len(s.spares))
	for i, spare := range s.spares {
		calls[i] = "reveal('" + spareName(spare) + "')"
	}
	// Another call may have an index while it executes a query. Waiting for that must not
	// count against this one.
	return "SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = 0; SELECT " + strings.Join(calls, ", ") +
		"; SET LOCAL statement_timeout = DEFAULT; SET TRANSACTION READ ONLY;\n"
}
