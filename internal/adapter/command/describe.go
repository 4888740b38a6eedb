package command

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/cespare/xxhash/v2"
	"google.golang.org/protobuf/proto"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// describe fills in what the config leaves out of the description.
func (c *Config) describe() (*pb.Description, error) {
	d := proto.CloneOf(cmp.Or(c.Describe.Value, &pb.Description{}))
	if err := c.checkClaims(d); err != nil {
		return nil, fmt.Errorf("describe: %w", err)
	}
	d.Name, d.DryRuns = cmp.Or(d.GetName(), filepath.Base(c.Command[0])), true
	d.SharesWork = !c.sharesNothing && !d.GetPlansApart()
	if d.GetVersion() == "" {
		d.Version = digest(c.Command[0])
	}
	if len(d.GetLanguages()) == 0 {
		d.Languages = []pb.Language{pb.Language_LANGUAGE_PROMQL, pb.Language_LANGUAGE_SQL}
		d.Languages = slices.DeleteFunc(d.Languages, func(l pb.Language) bool { return l == pb.Language_LANGUAGE_SQL && !c.carriesSQL() })
	}
	if len(d.GetModels()) == 0 {
		d.Models = slices.DeleteFunc([]pb.Fact{
			pb.Fact_FACT_ACCURACY, pb.Fact_FACT_LATENCY, pb.Fact_FACT_INTERVALS,
			pb.Fact_FACT_RAW_RETENTION, pb.Fact_FACT_RESULT_RETENTION, pb.Fact_FACT_SOURCES,
		}, func(f pb.Fact) bool { return !c.carries(f) })
	}
	return d, nil
}

// checkClaims refuses a claim that would have the fuzzer change what the program
// never hears of, and then blame it.
func (c *Config) checkClaims(d *pb.Description) error {
	for _, fact := range d.GetModels() {
		if !c.carries(fact) {
			return fmt.Errorf("it models %s, which neither the format %s nor the arguments can carry", fact, c.WorkloadFormat)
		}
	}
	switch {
	case slices.Contains(d.GetLanguages(), pb.Language_LANGUAGE_SQL) && !c.carriesSQL():
		return fmt.Errorf("it takes SQL, so the command needs %s", tableWords)
	case (len(d.GetSearches()) > 0) != (len(c.Arguments.Search) > 0):
		return errors.New("searches and arguments.search go together")
	case (len(d.GetRules()) > 0) != (len(c.Arguments.DisableRule) > 0):
		return errors.New("rules and arguments.disable_rule go together")
	case d.GetPrices() || d.GetMeasures() || d.GetAnswers() || d.GetConcurrent():
		return errors.New("prices, measures, answers and concurrent need a plugin of the planner's own")
	}
	return nil
}

// digest tells one build of a program from another. It is empty for a program that
// may be run but not read.
func digest(program string) string {
	file, err := os.Open(program)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	hash := xxhash.New()
	_, _ = io.Copy(hash, file) // a part of it would do
	return fmt.Sprintf("build-%08x", uint32(hash.Sum64()))
}
