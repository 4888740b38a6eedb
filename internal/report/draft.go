package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/planfuzz/planfuzz/internal/finding"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func title(f *finding.Finding) string {
	switch identity := f.Check.Identity; {
	case f.Kind() == finding.KindWrongResult:
		return "The answer changes when " + change(f)
	case f.Kind() != finding.KindViolation:
	case identity.From == "":
		return f.Relation.Miss
	case f.Fell():
		return "The same answer costs more with " + identity.From + " than with " + identity.To
	default:
		return "The same answer costs more with " + identity.To + " than with " + identity.From
	}
	does := map[supervisor.Kind]string{supervisor.Crash: "crashes", supervisor.Hang: "hangs", supervisor.BadReply: "replies with nonsense"}
	if f.Outcome.Blamed == nil && f.Check.Execute {
		return "The planner " + does[f.Outcome.Failure.Kind] + " when it executes a workload"
	} else if f.Outcome.Blamed == nil {
		return "The planner " + does[f.Outcome.Failure.Kind] + " when it prices a witness"
	}
	return "The planner " + does[f.Outcome.Failure.Kind] + " on a workload of " + count(f.Queries(), "query", "queries")
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}

// draft is a bug report that can be pasted into a tracker as it is.
func (r *Report) draft(f *finding.Finding) string {
	p := &page{}
	p.paragraph("# %s", title(f))
	if failure := f.Outcome.Failure; failure != nil {
		p.paragraph("It did so as the only request to a new process: %s.", code(failure.Detail))
		writeWorkloads(p, f.Check)
		if failure.Stderr != "" {
			p.paragraph("## The end of its standard error")
			p.block("text", failure.Stderr)
		}
	} else {
		p.paragraph("%s", strings.TrimSpace(claim(f)+" "+r.diagnosis(f)))
		writeWorkloads(p, f.Check)
		r.writeCosts(p, f)
		r.writeExecution(p, f)
		writePlans(p, f)
		if failure := f.ExplainFailure; failure != nil {
			p.paragraph("Asked for its plans, the planner failed too (%s):", failure.Kind)
			p.block("text", failure.Detail+"\n"+failure.Stderr)
		}
	}
	r.writeCommands(p, f)
	writeOthers(p, f)
	p.paragraph("---")
	p.paragraph("%s. Found by planfuzz: finding `%s`, relation `%s`, %s, case %d of seed %d. It stands for %s.%s",
		r.plannerText(), f.ID, f.Relation.Name, r.standing(f), f.CaseNumber, r.Seed, count(f.Count, "check", "checks"),
		map[bool]string{false: " It was not shrunk to the end."}[f.Minimal])
	return p.text()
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

func claim(f *finding.Finding) string {
	replies, identity, did := f.Outcome.Replies, f.Check.Identity, change(f)
	if f.Check.Variant != "" {
		did += " (here " + code(f.Check.Variant) + ")"
	}
	goes := fmt.Sprintf("from %s to %s", render.Cost(relation.Cost(replies.Base)+relation.Cost(replies.Apart)), render.Cost(relation.Cost(replies.Related)))
	if f.Check.Estimated && !math.IsInf(f.Ratio(), 1) {
		goes += fmt.Sprintf(", a factor of %.3g", f.Ratio())
	}
	switch {
	case f.Kind() == finding.KindWrongResult:
		return fmt.Sprintf("When %s, no answer may change. But %s.", did, code(f.Outcome.Wrong))
	case identity.From != "":
		given := ""
		if identity.Given != "" {
			given = ", because " + identity.Given
		}
		return fmt.Sprintf("The base has %s, and the related statement has %s. They have the same answer%s, so the cheaper plan would do for both. Yet the cost goes %s.",
			identity.From, identity.To, given, goes)
	case f.Check.Spelled():
		return fmt.Sprintf("The base is one statement that answers a query q and a query q′, which is %s. To answer q′, a planner can %s. The related statement spells that out, and the cost goes %s.",
			f.Relation.Change, f.Relation.Derivation, goes)
	case f.Check.Derivation == nil:
		return fmt.Sprintf("When %s, the cost must %s. It goes %s.", did, f.Relation.Expect, goes)
	}
	claim := fmt.Sprintf("The added query q′ is %s. To answer it, a planner can %s. ", f.Relation.Change, f.Relation.Derivation)
	switch {
	case f.Outcome.Replies.Witness == nil:
		return claim + "This one charges for it as if it could not. It cannot price a witness, so the miss is likely and not proven."
	case math.IsInf(f.Outcome.Excess, 1):
		return claim + "This one can price that plan, yet says that there is none."
	default:
		return claim + fmt.Sprintf("This one prices that plan %s lower than the plan that it chose.", render.Cost(f.Outcome.Excess))
	}
}

func (r *Report) diagnosis(f *finding.Finding) string {
	strongest := code(r.Description.GetStrongestSearch())
	switch f.Diagnosis {
	case finding.SearchMiss:
		return "It is a **search miss**: the search " + strongest + " gets it right."
	case finding.MissingRule:
		return "It is a **missing rule**: the strongest search, " + strongest + ", does no better."
	default:
		return ""
	}
}

func writeWorkloads(p *page, check *relation.Check) {
	p.paragraph("## Workload")
	switch {
	case check.Related == nil || check.Options != nil:
		p.block("text", describe(check.Base, nil))
	case check.Derivation != nil:
		roles := map[int]string{len(check.Base.GetQueries()): "q′, added"}
		for _, input := range check.Derivation.GetInputs() {
			roles[int(input.GetQuery())] = "q"
		}
		p.block("text", describe(check.Related, roles))
		if site := check.Derivation.GetInputs()[0].GetSite(); site != "" {
			p.paragraph("q′ is derived from the part %s of q.", code(site))
		}
	default:
		p.paragraph("Base:")
		p.block("text", describe(check.Base, nil))
		if check.Apart != nil {
			p.paragraph("Planned apart from it:")
			p.block("text", describe(check.Apart, nil))
		}
		p.paragraph("Related:")
		p.block("text", describe(check.Related, nil))
	}
}

// A Figure is one named cost of a check.
type Figure struct{ Name, Meaning, Cost string }

// Figures lists the costs that a verdict rests on.
func Figures(check *relation.Check, replies relation.Replies, judgement relation.Judgement) (figures []Figure) {
	add := func(name, meaning string, reply *pb.Reply) {
		if s := reply.GetStatus(); s == pb.Status_STATUS_PLANNED || s == pb.Status_STATUS_INFEASIBLE {
			figures = append(figures, Figure{name, meaning, render.Cost(relation.Cost(reply))})
		}
	}
	if check.Derivation == nil {
		add("base", "the base workload", replies.Base)
		add("apart", "the workload that is planned apart from it", replies.Apart)
		add("related", "the related workload", replies.Related)
	} else {
		add("base", "without q′", replies.Base)
		add("related", "with q′, as planned", replies.Related)
		add("witness", "with q′ derived from the base's plan", replies.Witness)
		add("alone", "q′ by itself", replies.Alone)
		if replies.Base.GetStatus() == pb.Status_STATUS_PLANNED && replies.Related.GetStatus() == pb.Status_STATUS_PLANNED {
			figures = append(figures, Figure{"extra", "related − base", render.Cost(replies.Related.GetCost() - replies.Base.GetCost())})
		}
	}
	if judgement.Excess > 0 && !math.IsInf(judgement.Excess, 1) {
		figures = append(figures, Figure{"excess", "what is paid for nothing", render.Cost(judgement.Excess)})
	}
	return figures
}

func (r *Report) writeCosts(p *page, f *finding.Finding) {
	p.paragraph("## Costs")
	rows := [][]string{{"Name", "Meaning", "Cost"}}
	if unit := r.Description.GetCostUnit(); unit != "" {
		rows[0][2] += ", in " + code(unit)
	}
	for _, figure := range Figures(f.Check, f.Outcome.Replies, f.Outcome.Judgement) {
		rows = append(rows, []string{figure.Name, figure.Meaning, figure.Cost})
	}
	p.table(rows)
}

func writePlans(p *page, f *finding.Finding) {
	replies, started := f.Outcome.Replies, false
	for i, reply := range []*pb.Reply{replies.Base, replies.Apart, replies.Related, replies.Witness} {
		text := render.Plan(reply.GetPlan(), func(query int) string { return fmt.Sprint("query ", query+1) })
		if text += reply.GetReason(); text == "" {
			continue
		}
		if !started {
			p.paragraph("## Plans")
		}
		started = true
		p.paragraph("%s:", []string{"Base", "Planned apart", "Related, as planned", "Witness"}[i])
		p.block("text", text)
	}
}

func writeOthers(p *page, f *finding.Finding) {
	if len(f.Others) == 0 {
		return
	}
	p.paragraph("## Also seen")
	p.paragraph("These are taken to have the same cause. Any that has another will be reported once this one is fixed.")
	for _, other := range f.Others {
		p.block("text", other.Relation.Name+"\n"+describe(other.Check.Related, nil))
	}
}

func (r *Report) plannerText() string {
	text := "Planner " + code(r.Description.GetName()+" "+r.Description.GetVersion())
	if search := r.Options.GetSearch(); search != "" {
		text += ", search " + code(search)
	}
	if off := r.Options.GetDisabledRules(); len(off) > 0 {
		text += ", without " + code(strings.Join(off, ", "))
	}
	return text
}
