package fuzzer

import (
	"github.com/planfuzz/planfuzz/internal/workload"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// seedFlags name the user's own queries, and what is known of their sources.
type seedFlags struct {
	SeedWorkload []string `sep:"none" placeholder:"PATH" predictor:"path" help:"Take every case from this file or folder. Repeatable."`
	workload.Flags

	files *workload.Files
}

// readSeeds finds a broken file before a planner is started.
func (f *seedFlags) readSeeds(s *setup) error {
	given, err := f.Given()
	if err != nil {
		return err
	}
	if s.cases.Sources = given.SizedTables(); len(f.SeedWorkload) == 0 {
		return nil
	}
	f.files, err = workload.Load(f.SeedWorkload, given)
	return err
}

// fitSeeds checks the seed queries, which may read the planner's own sources.
func (f *seedFlags) fitSeeds(s *setup, planner *pb.Description) (err error) {
	if f.files == nil {
		return nil
	}
	if s.input, err = f.files.Input(workload.OwnSources(planner)); err == nil {
		s.cases.Seeds = s.input.Workloads
	}
	return err
}
