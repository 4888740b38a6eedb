// Package generate makes the cases of a campaign. A case is a pure function of
// the seed and its number.
package generate

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Case is one workload to check.
type Case struct {
	Number   int
	Workload workload.Parsed
	// Targets are the queries to which relations are applied.
	Targets []int
	// Choice seeds the choices that relations make.
	Choice uint64
}

// Config says what cases are made of.
type Config struct {
	Seed      uint64
	Languages []pb.Language
	Features  lang.Features
	// Sources are tables and metrics to generate over. A language that has none
	// here invents its own.
	Sources []*pb.Source
	// OneQuery keeps each case to one query, for a planner that plans each apart.
	OneQuery bool
	// Seeds, if there are any, are where every case comes from.
	Seeds []workload.Parsed
}

// A Generator is safe for concurrent use.
type Generator struct {
	config Config
	seeds  []seedQuery
}

// New returns a generator. It uses only the seed queries that are in one of the
// configured languages.
func New(config Config) *Generator {
	return &Generator{config, indexSeeds(config.Seeds, config.Languages)}
}

// SeedQueries is how many cases are seed queries as they were written.
func (g *Generator) SeedQueries() int { return len(g.seeds) }

// Case returns the numbered case. An error is a fault in the generator.
func (g *Generator) Case(number int) (c Case, err error) {
	r := rand.New(rand.NewPCG(mix(g.config.Seed), mix(uint64(number))))
	c = Case{Number: number, Choice: r.Uint64()}
	if number < len(g.seeds) {
		c.Workload, c.Targets = g.seeds[number].asWritten()
		return g.narrowed(c), nil
	}
	b := &builder{r: r, Features: swarm(r, g.config.Features), oneQuery: g.config.OneQuery}
	if len(g.seeds) > 0 {
		err = b.mutate(lang.Pick(r, g.seeds...))
	} else {
		err = b.invent(lang.Pick(r, g.config.Languages...), g.config.Sources)
	}
	if err != nil {
		return Case{}, fmt.Errorf("generating case %d: %w", number, err)
	}
	for i := range b.w.Queries {
		c.Targets = append(c.Targets, i)
	}
	c.Workload = b.w
	return g.narrowed(c), nil
}

// narrowed keeps only the last target of a case that may have only one query.
func (g *Generator) narrowed(c Case) Case {
	if g.config.OneQuery {
		c.Workload, c.Targets = c.Workload.Only(c.Targets[len(c.Targets)-1]), []int{0}
	}
	return c
}

// Trivial returns a workload that any working planner can plan.
func (g *Generator) Trivial() *pb.Workload {
	language := g.config.Languages[0]
	writer := workload.Language(language)
	source := append(queryable(writer, g.config.Sources), writer.NewSource(rand.New(rand.NewPCG(0, 0)), 0, 0))[0]
	return &pb.Workload{
		Queries: []*pb.Query{{Text: writer.Trivial(source), Language: language, IntervalMs: 3600 * second}},
		Sources: []*pb.Source{source},
	}
}

func queryable(writer lang.Language, sources []*pb.Source) []*pb.Source {
	return slices.DeleteFunc(slices.Clone(sources), func(s *pb.Source) bool { return !writer.CanQuery(s) })
}

// mix is SplitMix64's finalizer. PCG streams with nearby seeds start alike.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// swarm keeps each feature with a chance of three in four.
func swarm(r *rand.Rand, allowed lang.Features) lang.Features {
	first, second := r.Uint32(), r.Uint32()
	return allowed & lang.Features(first|second)
}

// A builder makes one workload.
type builder struct {
	r *rand.Rand
	lang.Features
	oneQuery bool
	w        workload.Parsed
}

func (b *builder) invent(language pb.Language, declared []*pb.Source) error {
	writer := workload.Language(language)
	sources := queryable(writer, declared)
	if b.Features&lang.GeneralSQL == 0 || language != pb.Language_LANGUAGE_SQL { // a join needs the whole catalog
		sources = lang.Some(b.r, lang.Pick(b.r, 1, 1, 1, 2, 3), sources)
	}
	if len(sources) == 0 {
		for n := range lang.Pick(b.r, 1, 1, 1, 2, 3) {
			sources = append(sources, writer.NewSource(b.r, n, b.Features))
		}
	}
	b.w.Workload = &pb.Workload{Sources: sources}
	for n := range b.size() {
		if n > 0 && b.r.IntN(2) == 0 {
			if err := b.add(b.edit(b.r.IntN(n))); err != nil {
				return err
			}
			continue
		}
		q := &pb.Query{Language: language, Text: writer.Generate(b.r, sources, b.Features)}
		b.setSchedule(q)
		b.setTargets(q)
		if err := b.add(q); err != nil {
			return err
		}
	}
	b.setRetention()
	return nil
}

func (b *builder) size() int {
	if b.oneQuery {
		return 1
	}
	if b.r.IntN(25) == 0 {
		return 5 + b.r.IntN(8)
	}
	return lang.Pick(b.r, 1, 1, 2, 2, 2, 3, 3, 4)
}

func (b *builder) add(q *pb.Query) error {
	tree, err := workload.ParseQuery(q)
	if err != nil {
		return fmt.Errorf("%q: %w", q.GetText(), err)
	}
	b.w.Queries, b.w.Trees = append(b.w.Queries, q), append(b.w.Trees, tree)
	return nil
}
