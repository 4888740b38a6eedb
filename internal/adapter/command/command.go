// Package command makes a planner of any program that reads a workload file and
// prints a cost. The program is run once for each task.
package command

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planfuzz/planfuzz/internal/scratch"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A Planner is a program behind the SDK's interface. It takes one call at a time.
type Planner struct {
	config      Config
	description *pb.Description
	reader      reader
	answers     map[int]pb.Status
	scratch     *scratch.Dir
	stderr      io.Writer
}

// New checks all that it can without running the program, whose standard error
// will go to stderr.
func New(c Config, stderr io.Writer) (p *Planner, err error) {
	if err := c.complete(); err != nil {
		return nil, err
	}
	p = &Planner{config: c, stderr: stderr}
	if p.reader, err = newReader(&c); err != nil {
		return nil, err
	}
	if p.answers, err = c.Exit.statuses(); err != nil {
		return nil, err
	}
	if p.description, err = c.describe(); err != nil {
		return nil, err
	}
	p.scratch, err = scratch.New("", "planfuzz-exec-")
	return p, err
}

// complete fills in the defaults, and finds the program.
func (c *Config) complete() error {
	c.WorkloadFormat = Format(strings.ToLower(string(cmp.Or(c.WorkloadFormat, Native))))
	if c.WorkloadFormat != Native && c.WorkloadFormat != ASAP {
		return fmt.Errorf("the workload format %q is neither %s nor %s", c.WorkloadFormat, Native, ASAP)
	}
	if err := c.checkCommand(); err != nil {
		return err
	}
	if len(c.Arguments.Table) == 0 {
		c.Arguments.Table = []string{"--table", "{table}"}
	}
	c.Command = anchored(c.Command, ".")
	program, err := exec.LookPath(c.Command[0])
	if err != nil {
		return err
	}
	c.Command[0], err = filepath.Abs(program)
	return err
}

func (e ExitStatuses) statuses() (map[int]pb.Status, error) {
	statuses := map[int]pb.Status{}
	for i, codes := range [][]int{e.NoPlan, e.Unsupported, e.GaveUp} {
		for _, code := range slices.Compact(slices.Sorted(slices.Values(codes))) {
			if _, taken := statuses[code]; taken || code < 1 || code > 255 {
				return nil, fmt.Errorf("exit_statuses: %d must be from 1 to 255, and have one meaning", code)
			}
			statuses[code] = []pb.Status{pb.Status_STATUS_INFEASIBLE, pb.Status_STATUS_UNSUPPORTED, pb.Status_STATUS_GAVE_UP}[i]
		}
	}
	return statuses, nil
}

// Close removes the planner's temporary folder.
func (p *Planner) Close() error { return p.scratch.Remove() }

// Describe claims only what the workload file and the arguments can carry.
func (p *Planner) Describe(context.Context) (*pb.Description, error) { return p.description, nil }

// Plan runs the program. An exit status that the config does not explain is an error.
func (p *Planner) Plan(ctx context.Context, task *pb.PlanTask) (*pb.Reply, error) {
	in, err := p.config.input(task)
	if err != nil {
		return &pb.Reply{Status: pb.Status_STATUS_UNSUPPORTED, Reason: err.Error()}, nil //nolint:nilerr // it is an answer
	}
	reply, options := &pb.Reply{Status: pb.Status_STATUS_GAVE_UP, Reason: "a dry run"}, task.GetOptions()
	if !options.GetDryRun() {
		if reply, err = p.ask(ctx, task, in); err != nil {
			return nil, fmt.Errorf("%s: %w", filepath.Base(p.config.Command[0]), err)
		}
	}
	if options.GetExplain() || options.GetDryRun() {
		reply.OwnWorkload, reply.Command = string(in.file), p.config.words(task, in.tables, workloadFile, workloadFile+".out")
	}
	return reply, nil
}

func (p *Planner) ask(ctx context.Context, task *pb.PlanTask, in input) (*pb.Reply, error) {
	end, err := p.run(ctx, task, in)
	if err != nil {
		return nil, err
	}
	if status, ok := p.answers[end.ExitCode()]; ok {
		return &pb.Reply{Status: status, Reason: cmp.Or(end.lastLine, end.String())}, nil
	}
	// A reply with no status is a bad one. Its reason tells one fault from another, so
	// what varies from one workload to the next goes to standard error.
	switch {
	case !end.Success():
		return nil, fmt.Errorf("%s", end.ProcessState)
	case end.outputErr != nil:
		return &pb.Reply{Reason: "no output: " + end.outputErr.Error()}, nil //nolint:nilerr // see above
	}
	reply, err := p.reader.read(ctx, end.output, task.GetOptions().GetExplain())
	if err != nil {
		_, _ = fmt.Fprintf(p.stderr, "%v. The output starts: %.200q\n", err, end.output)
		return &pb.Reply{Reason: fmt.Sprintf("%s gives no number", p.reader.cost)}, nil
	}
	return reply, nil
}
