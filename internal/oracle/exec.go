package oracle

import (
	"cmp"
	"fmt"

	"github.com/planfuzz/planfuzz/internal/adapter/command"
	"github.com/planfuzz/planfuzz/internal/cli"
)

type execCommand struct {
	Config         string         `placeholder:"FILE" help:"A JSON file that says all of this and more. What is given here overrides it."`
	Program        string         `placeholder:"PATH" help:"Run this in place of the first word of the config's command."`
	WorkloadFormat command.Format `placeholder:"json|asap" help:"How the program wants its workload. Default: json."`
	Cost           string         `placeholder:"JQ" help:"A jq expression over the program's output. null means that no plan exists."`
	Command        []string       `arg:"" optional:"" help:"After --, the program and its arguments. {workload} is the workload's file, {tables} is a --table JSON pair for each table, and {out} is a file to read in place of standard output."`
}

func (c *execCommand) Run(env cli.Env) (err error) {
	var config command.Config
	if c.Config != "" {
		if config, err = command.ReadConfig(c.Config); err != nil {
			return fmt.Errorf("%s: %w", c.Config, err)
		}
	}
	config.WorkloadFormat, config.Cost = cmp.Or(c.WorkloadFormat, config.WorkloadFormat), cmp.Or(c.Cost, config.Cost)
	if len(c.Command) > 0 {
		config.Command = c.Command
	}
	if c.Program != "" && len(config.Command) > 0 {
		config.Command[0] = c.Program
	}
	p, err := command.New(config, env.Stderr)
	if err != nil {
		return fmt.Errorf("%s: %w", cmp.Or(c.Config, "exec"), err)
	}
	defer func() { _ = p.Close() }() // the janitor has done what it could
	return serve("exec", p)
}
