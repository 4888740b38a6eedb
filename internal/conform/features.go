package conform

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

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

// novel picks the workloads that show a feature. The generator uses one only now
// and then, so these are the ones with a word or a field that no plain one has, one
// for each such mark and the commonest marks first. Others that differ make up the number.
func novel(featured, plain []*pb.Workload) (picked []*pb.Workload) {
	known, having := map[string]bool{}, map[string][]*pb.Workload{}
	for _, w := range plain {
		for _, mark := range marks(w) {
			known[mark] = true
		}
	}
	var differing []*pb.Workload
	for i, w := range featured {
		for _, mark := range marks(w) {
			if !known[mark] {
				having[mark] = append(having[mark], w)
			}
		}
		if !proto.Equal(w.GetQueries()[0], plain[i].GetQueries()[0]) {
			differing = append(differing, w)
		}
	}
	commonest := slices.SortedFunc(maps.Keys(having), func(a, b string) int {
		return cmp.Or(len(having[b])-len(having[a]), strings.Compare(a, b))
	})
	add := func(w *pb.Workload) {
		if len(picked) < plannedQueries && !slices.Contains(picked, w) {
			picked = append(picked, w)
		}
	}
	// A mark that shows once or twice may be a rare plain one that the plain sample missed.
	commonest = slices.DeleteFunc(commonest, func(mark string) bool { return len(having[mark]) < 3 })
	for round := range plannedQueries {
		for _, mark := range commonest {
			add(having[mark][round%len(having[mark])])
		}
	}
	if len(picked) == 0 {
		for _, w := range differing {
			add(w)
		}
	}
	return picked
}

var word = regexp.MustCompile(`\w+|[^\w\s"'(){}\[\]]+`)

// marks lists the words of a workload's query, and the fields that are set.
func marks(w *pb.Workload) []string {
	all := word.FindAllString(text(w), -1)
	for _, m := range []proto.Message{w, w.GetQueries()[0]} {
		m.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
			all = append(all, string(field.FullName()))
			return true
		})
	}
	slices.Sort(all)
	return slices.Compact(all)
}
