package conform

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

const (
	// For each feature, some queries are planned of many that are generated.
	generatedQueries = 300
	plannedQueries   = 10
	// sampleCases is how many whole cases of each language are planned.
	sampleCases = 8
)

// foundations are the features that others are written on top of, such as a
// histogram on a grouped rate. They are tried first.
var foundations = []lang.Features{lang.Grouping, lang.OverTime, lang.Rates}

// languages fails if no language gives a cost, and the plugin has kept the protocol.
func (t *Trial) languages(ctx context.Context) error {
	var last answered
	for _, language := range t.Cases.Languages {
		config := t.Cases
		config.Languages = []pb.Language{language}
		name := strings.ToLower(strings.TrimPrefix(language.String(), "LANGUAGE_"))
		var err error
		switch last, err = t.plan(ctx, generate.New(config).Trivial(), nil); {
		case err != nil:
		case last.planned():
			t.trivial = cmp.Or(t.trivial, last.workload)
			err = t.features(ctx, name, config)
		default:
			t.say(gradeOf(last), name, "no cost for the trivial query %s: %s", text(last.workload), last)
		}
		if err != nil {
			return err
		}
	}
	if t.trivial == nil && t.broken == nil {
		return fmt.Errorf("the planner gave no cost for a trivial query: %s", last)
	}
	return nil
}

func text(w *pb.Workload) string { return w.GetQueries()[0].GetText() }

// features tries each feature of one language by itself.
func (t *Trial) features(ctx context.Context, language string, config generate.Config) error {
	var taken []string
	advice, offered := LanguageAdvice{Name: language}, config.Features
	single := config
	single.Features, single.OneQuery = 0, true
	plain, err := cases(single, generatedQueries)
	if err != nil {
		return err
	}
	for _, feature := range inOrder(offered) {
		with := single
		with.Features |= feature.set
		featured, err := cases(with, generatedQueries)
		if err != nil {
			return err
		}
		probes := novel(featured, plain)
		if len(probes) == 0 { // it is another language's
			continue
		}
		switch works, err := t.probe(ctx, language, feature.name, probes); {
		case err != nil:
			return err
		case !works:
			advice.Without, config.Features = append(advice.Without, feature.name), config.Features&^feature.set
			continue
		case slices.Contains(foundations, feature.set):
			single, plain = with, featured
		}
		taken = append(taken, feature.name)
	}
	t.say(OK, language, "it takes %s", cmp.Or(strings.Join(taken, ", "), "plain queries"))
	t.advice.Languages = append(t.advice.Languages, advice)
	return t.takeSample(ctx, language, config)
}

type feature struct {
	name string
	set  lang.Features
}

func inOrder(offered lang.Features) []feature {
	var first, rest []feature
	for _, name := range lang.FeatureNames() {
		switch set, _ := lang.ParseFeatures([]string{name}); {
		case !offered.Has(set):
		case slices.Contains(foundations, set):
			first = append(first, feature{name, set})
		default:
			rest = append(rest, feature{name, set})
		}
	}
	return append(first, rest...)
}

func cases(config generate.Config, n int) (workloads []*pb.Workload, err error) {
	generator := generate.New(config)
	for number := range n {
		c, err := generator.Case(number)
		if err != nil {
			return nil, err
		}
		workloads = append(workloads, c.Workload.Workload)
	}
	return workloads, nil
}

// probe reports whether the planner answers most of a feature's queries.
func (t *Trial) probe(ctx context.Context, language, name string, probes []*pb.Workload) (works bool, err error) {
	all, err := t.planEach(ctx, language, probes)
	refused := slices.DeleteFunc(slices.Clone(all), func(a answered) bool {
		return a.planned() || a.Reply.GetStatus() == pb.Status_STATUS_INFEASIBLE
	})
	if len(refused) > 0 {
		first := slices.MinFunc(refused, func(a, b answered) int { return len(text(a.workload)) - len(text(b.workload)) })
		t.say(Note, language, "%s: no answer to %d of %d, such as %s (%s)", name, len(refused), len(all), text(first.workload), first)
	}
	return 2*len(refused) < len(all), err
}

// planEach stops at a hang, each of which takes long.
func (t *Trial) planEach(ctx context.Context, topic string, workloads []*pb.Workload) (all []answered, err error) {
	for _, w := range workloads {
		a, err := t.plan(ctx, w, nil)
		if err != nil {
			return nil, err
		}
		if all = append(all, a); a.Failure == nil {
			continue
		}
		if a.Failure.Kind == supervisor.BadReply {
			t.say(Broken, topic, "%s for %s", a.Failure.Detail, text(w))
		}
		if a.Failure.Kind != supervisor.Crash {
			break
		}
	}
	return all, nil
}

func (t *Trial) takeSample(ctx context.Context, language string, config generate.Config) error {
	workloads, err := cases(config, sampleCases)
	if err != nil {
		return err
	}
	all, err := t.planEach(ctx, language, workloads)
	if i := slices.IndexFunc(all, func(a answered) bool { return a.Failure != nil }); i >= 0 {
		t.say(Note, language, "a campaign will report this failure on a whole case: %s", all[i])
	}
	t.sample = append(t.sample, slices.DeleteFunc(all, func(a answered) bool { return a.Failure != nil })...)
	return err
}
