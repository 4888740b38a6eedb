package campaign

import (
	"context"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/generate"
	"github.com/planfuzz/planfuzz/internal/lang"
	"github.com/planfuzz/planfuzz/internal/planner"
	"github.com/planfuzz/planfuzz/internal/relation"
	"github.com/planfuzz/planfuzz/internal/supervisor"
	"github.com/planfuzz/planfuzz/internal/trial"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// BenchmarkPlugin runs the same cases, without shrinking, through the real plugin and
// then by calling the reference planner directly. The ratio is what the protocol costs.
func BenchmarkPlugin(b *testing.B) {
	defer runtime.KeepAlive(cli.HeapFloor()) // as the programs run
	oracle := filepath.Join(b.TempDir(), "planner-oracle")
	if output, err := exec.Command("go", "build", "-o", oracle, "../../cmd/planner-oracle").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	var plugins, direct []trial.Oracle
	for range runtime.GOMAXPROCS(0) {
		plugin, err := supervisor.Start(b.Context(), supervisor.Config{Command: []string{oracle}, Timeout: time.Minute})
		if err != nil {
			b.Fatal(err)
		}
		defer plugin.Close()
		p, err := planner.New(planner.Config{})
		if err != nil {
			b.Fatal(err)
		}
		plugins, direct = append(plugins, plugin), append(direct, inProcess{p, plugin.Description()})
	}
	var through, without float64
	for seed := uint64(1); b.Loop(); seed++ {
		through, without = through+checksPerSecond(b, seed, plugins), without+checksPerSecond(b, seed, direct)
	}
	b.ReportMetric(through/float64(b.N), "plugin-checks/s")
	b.ReportMetric(without/float64(b.N), "in-process-checks/s")
	b.ReportMetric(through/without, "ratio")
}

func checksPerSecond(b *testing.B, seed uint64, oracles []trial.Oracle) float64 {
	const cases = 1000
	described := oracles[0].Description()
	c := &Campaign{
		Shard:     Shard{Of: 1},
		Generator: generate.New(generate.Config{Seed: seed, Languages: described.GetLanguages(), Features: lang.CommonFeatures}),
		Relations: slices.DeleteFunc(relation.All(), func(r *relation.Relation) bool { return !r.Supports(described) }),
	}
	var next, checks atomic.Int64
	var jobs errgroup.Group
	started := time.Now()
	for _, oracle := range oracles {
		court := trial.Court{Oracle: oracle, Options: &pb.Options{}, Tolerance: relation.Tolerance{Relative: 0.01, Absolute: described.GetAbsoluteTolerance()}, Timeout: time.Minute}
		jobs.Go(func() error {
			const size = 8
			for end := next.Add(size); end <= cases; end = next.Add(size) {
				done := &batch{first: int(end) - size, size: size, tally: newTally()}
				if err := c.run(b.Context(), court, done); err != nil {
					return err
				}
				checks.Add(int64(done.tally.Checks()))
			}
			return nil
		})
	}
	if err := jobs.Wait(); err != nil {
		b.Fatal(err)
	}
	return float64(checks.Load()) / time.Since(started).Seconds()
}

type inProcess struct {
	planner     *planner.Planner
	description *pb.Description
}

func (p inProcess) Description() *pb.Description { return p.description }

func (p inProcess) Plan(ctx context.Context, tasks []*pb.PlanTask, _ time.Duration) ([]supervisor.Result, error) {
	return callEach(ctx, tasks, p.planner.Plan)
}

func (p inProcess) Price(ctx context.Context, tasks []*pb.PriceTask, _ time.Duration) ([]supervisor.Result, error) {
	return callEach(ctx, tasks, p.planner.Price)
}

// Measure is only ever given no tasks: the planner cannot execute.
func (inProcess) Measure(context.Context, []*pb.MeasureTask, time.Duration) ([]supervisor.Result, error) {
	return nil, nil
}

func callEach[Task pb.PlanTask | pb.PriceTask](ctx context.Context, tasks []*Task, call func(context.Context, *Task) (*pb.Reply, error)) (results []supervisor.Result, err error) {
	results = make([]supervisor.Result, len(tasks))
	for i := 0; i < len(tasks) && err == nil; i++ {
		results[i].Reply, err = call(ctx, tasks[i])
	}
	return results, err
}
