package fuzzer

import "github.com/planfuzz/planfuzz/internal/workload"

// seedFlags name the user's own queries and tables.
type seedFlags struct {
	SeedWorkload []string `sep:"none" placeholder:"PATH" help:"Take every case from this file or folder. Repeatable."`
	Table        []string `sep:"none" placeholder:"JSON" help:"Declare a SQL table. Repeatable."`
}

func (f *seedFlags) readSeeds(s *setup) (err error) {
	if s.cases.Sources, err = workload.ParseTables(f.Table); err != nil || len(f.SeedWorkload) == 0 {
		return err
	}
	if s.report.Input, err = workload.Read(f.SeedWorkload, s.cases.Sources); err == nil {
		s.cases.Seeds = s.report.Input.Workloads
	}
	return err
}
