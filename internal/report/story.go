package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/report/view"
	"github.com/planfuzz/planfuzz/internal/supervisor"
)

// miss says in a line what is wrong with the planner, or with the worse build.
func miss(f *finding.Finding) string {
	switch {
	case f.Kind() == finding.KindWrongResult:
		return "The answer changes when " + change(f)
	case f.Kind() == finding.KindViolation && f.IsSearchMiss(): // whichever relation its example is of
		return relation.SearchMiss
	case f.Kind() == finding.KindViolation:
		return f.Check.Miss(f.Fell())
	}
	does := "The planner " + map[supervisor.Kind]string{supervisor.Crash: "crashes", supervisor.Hang: "hangs", supervisor.BadReply: "replies with nonsense"}[f.Outcome.Failure.Kind]
	switch {
	case f.Outcome.Blamed != nil:
		return does + " on a workload of " + view.Count(f.Queries(), "query", "queries")
	case f.Check.Execute:
		return does + " when it executes a workload"
	}
	return does + " when it prices a witness"
}

// story is about the planner, or the worse build.
func (r *Report) story(f *finding.Finding) (story []view.Prose) {
	if failure := f.Outcome.Failure; failure != nil {
		return []view.Prose{view.Say("It did so as the only request to a new process: {}.", view.Code.Of(failure.Detail))}
	}
	story = []view.Prose{append(claim(f), r.diagnosis(f)...)}
	if inputs := f.Check.Derivation.GetInputs(); len(inputs) > 0 && inputs[0].GetSite() != "" {
		story = append(story, view.Say("q′ is derived from the part {} of q.", view.Code.Of(inputs[0].GetSite())))
	}
	return story
}

// change says what the relation did, to follow "when".
func change(f *finding.Finding) string {
	switch {
	case f.Check.Spelled():
		return "shared work is spelled out with WITH"
	case f.Check.Derivation != nil:
		return "a query is added"
	}
	return f.Relation.Change
}

func claim(f *finding.Finding) view.Prose {
	replies, identity := f.Outcome.Replies, f.Check.Identity
	when, here := "When "+change(f), []view.Span{}
	if f.Check.Variant != "" {
		when, here = when+" (here {})", []view.Span{view.Code.Of(f.Check.Variant)}
	}
	goes := fmt.Sprintf("from %s to %s", render.Cost(relation.Cost(replies.Base)+relation.Cost(replies.Apart)), render.Cost(relation.Cost(replies.Related)))
	if f.Check.Estimated && !math.IsInf(f.Ratio(), 1) {
		goes += ", a factor of " + factor(f.Ratio())
	}
	switch {
	case f.Kind() == finding.KindWrongResult:
		return view.Say(when+", no answer may change. But {}.", append(here, view.Code.Of(f.Outcome.Wrong))...)
	case identity.From != "":
		given := ""
		if identity.Given != "" {
			given = ", because " + identity.Given
		}
		return view.Say(fmt.Sprintf("The base has %s, and the related statement has %s. They have the same answer%s, so the cheaper plan would do for both. Yet the cost goes %s.",
			identity.From, identity.To, given, goes))
	case f.Check.Spelled():
		return view.Say(fmt.Sprintf("The base is one statement that answers a query q and a query q′, which is %s. To answer q′, a planner can %s. The related statement spells that out, and the cost goes %s.",
			f.Relation.Change, f.Relation.Derivation, goes))
	case f.Check.Derivation == nil:
		return view.Say(fmt.Sprintf("%s, the cost must %s. It goes %s.", when, f.Relation.Expect, goes), here...)
	}
	claim := fmt.Sprintf("The added query q′ is %s. To answer it, a planner can %s. ", f.Relation.Change, f.Relation.Derivation)
	switch {
	case f.Outcome.Replies.Witness == nil:
		return view.Say(claim + "This one charges for it as if it could not. It cannot price a witness, so the miss is likely and not proven.")
	case math.IsInf(f.Outcome.Excess, 1):
		return view.Say(claim + "This one can price that plan, yet says that there is none.")
	default:
		return view.Say(claim + fmt.Sprintf("This one prices that plan %s lower than the plan that it chose.", render.Cost(f.Outcome.Excess)))
	}
}

// diagnosis follows another sentence.
func (r *Report) diagnosis(f *finding.Finding) view.Prose {
	diagnosis, strongest := view.Strong.Of(string(f.Diagnosis)), view.Code.Of(r.planner().GetStrongestSearch())
	switch {
	case f.Diagnosis == finding.Undiagnosed:
		return nil
	case f.Change() != "" && f.Diagnosis == finding.SearchMiss:
		return view.Say(" It is a {}: under the search {} the difference is gone. A heuristic can gain or lose by luck from any change.", diagnosis, strongest)
	case f.Change() != "":
		return view.Say(" The difference remains under the strongest search, {}.", strongest)
	case f.Diagnosis == finding.SearchMiss:
		return view.Say(" It is a {}: the search {} gets it right.", diagnosis, strongest)
	default:
		return view.Say(" It is a {}: the strongest search, {}, does no better.", diagnosis, strongest)
	}
}

// execution says what came of executing a violation, if that was tried.
func execution(f *finding.Finding) []view.Prose {
	switch measured := f.Outcome.Replies.Measured; {
	case measured == nil || f.Kind() != finding.KindViolation:
		return nil
	case len(measured.GetMeasurements()) != 2:
		return []view.Prose{view.Say("{}: the planner did not execute it ({}).", view.Strong.Of("Not confirmed"), view.Code.Of(measured.GetReason()))}
	case f.Confirmed:
		return []view.Prose{view.Say("{}: the cheaper side does at least 20% less work, or takes 20% less time.", view.Strong.Of("Confirmed"))}
	}
	return []view.Prose{view.Say("{}: the cheaper side saves less than 20% of both work and time, so the fault may lie in the estimates.", view.Strong.Of("Not confirmed"))}
}

// standing is a finding's evidence, and what execution made of it.
func standing(f *view.Finding) string {
	if f.Confirmation == view.Confirmed {
		return string(view.Confirmed)
	}
	return joinSome(string(f.Evidence), string(f.Confirmation))
}

// joinSome joins the parts that are not empty.
func joinSome(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}
