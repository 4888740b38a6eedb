package conform

import (
	"context"
	"math"
	"slices"
	"strings"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// These try what a plugin need not have, if its description says that it has it.

func (t *Trial) rules(ctx context.Context) error {
	rules := names(t.planner.GetRules())
	if len(rules) == 0 {
		return nil
	}
	var f faults
	users := map[string]*pb.Workload{}
	for _, plain := range t.sample {
		a, err := t.plan(ctx, plain.workload, &pb.Options{ListRules: true})
		if err != nil {
			return err
		}
		for _, rule := range a.Reply.GetUsedRules() {
			f.addIf(!slices.Contains(rules, rule), "a plan uses the rule %s, which the description lacks", rule)
			users[rule] = a.workload
		}
	}
	for _, rule := range rules {
		off := &pb.Options{ListRules: true, DisabledRules: []string{rule}}
		a, err := t.plan(ctx, t.trivial, off)
		f.addIf(a.Failure != nil || a.Reply.GetStatus() == pb.Status_STATUS_UNSUPPORTED, "the trivial query without the rule %s: %s", rule, a)
		if w := users[rule]; err == nil && w != nil {
			if a, err = t.plan(ctx, w, off); slices.Contains(a.Reply.GetUsedRules(), rule) {
				t.say(Note, "rules", "a plan lists the rule %s although it is off", rule)
			}
		}
		if err != nil {
			return err
		}
	}
	t.conclude("rules", f, "each of %d can be switched off", len(rules))
	return nil
}

func (t *Trial) searches(ctx context.Context) error {
	var working []string
	for _, search := range t.planner.GetSearches() {
		switch a, err := t.plan(ctx, t.trivial, &pb.Options{Search: search}); {
		case err != nil:
			return err
		case a.planned():
			working = append(working, search)
		default:
			t.say(gradeOf(a), "searches", "%s gives no cost for the trivial query: %s", search, a)
		}
	}
	if len(working) > 0 {
		t.say(OK, "searches", "%s", strings.Join(working, ", "))
	}
	return nil
}

// gradeOf grades the lack of a cost where nothing could be simpler. A reply that
// says why keeps the protocol.
func gradeOf(a answered) Grade {
	if a.Failure != nil {
		return Broken
	}
	return Note
}

// price asks for the simplest witness: a query that reads its own duplicate.
func (t *Trial) price(ctx context.Context) error {
	if !t.planner.GetPrices() {
		return nil
	}
	base, err := t.plan(ctx, t.trivial, nil)
	if err != nil {
		return err
	}
	reading := &pb.Derivation{Inputs: []*pb.Input{{}}, Tap: pb.Tap_TAP_RESULT}
	task := &pb.PriceTask{Base: t.task(t.trivial, nil), Query: t.trivial.GetQueries()[0], Derivation: reading}
	results, err := t.Oracle.Price(ctx, []*pb.PriceTask{task}, t.Oracle.Timeout())
	if err != nil {
		return err
	}
	switch a := (answered{t.trivial, results[0]}); {
	case !a.planned():
		t.say(gradeOf(a), "price", "no price for reading a query's own result: %s", a)
	case a.Reply.GetCost() < base.Reply.GetCost() && !t.same(a.Reply, base.Reply):
		t.say(Broken, "price", "a plan with a query added costs less than the plan: the price is to be that of the whole")
	default:
		t.say(OK, "price", "it prices a query that reads its duplicate")
	}
	return nil
}

// measure executes the trivial workload as both sides.
func (t *Trial) measure(ctx context.Context) error {
	if !t.planner.GetMeasures() {
		return nil
	}
	side := t.task(t.trivial, nil)
	results, err := t.Oracle.Measure(ctx, []*pb.MeasureTask{{Sides: []*pb.PlanTask{side, side}, Timed: true}}, t.Oracle.Timeout())
	if err != nil {
		return err
	}
	a := answered{t.trivial, results[0]}
	if !a.planned() {
		t.say(gradeOf(a), "measure", "it does not execute the trivial query: %s", a)
		return nil
	}
	var f faults
	f.addIf(len(a.Reply.GetMeasurements()) != 2, "there is not one measurement for each side")
	for _, m := range a.Reply.GetMeasurements() {
		sane := min(m.GetSeconds(), m.GetWork()) >= 0 && !math.IsInf(m.GetSeconds()+m.GetWork(), 0)
		f.addIf(!sane, "seconds and work must be finite, and not negative")
		f.addIf(!m.GetTimedOut() && len(m.GetAnswers()) != 1, "there is not one answer for each query")
		for _, answer := range m.GetAnswers() {
			f.addIf(len(answer.GetRows()) > 0 && uint64(len(answer.GetRows())) != answer.GetRowCount(), "an answer has some of its rows, and must have all or none")
		}
	}
	t.conclude("measure", f, "it executes and times the trivial query")
	return nil
}
