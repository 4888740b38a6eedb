package fuzzer

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/kballard/go-shellquote"

	"github.com/planfuzz/planfuzz/internal/redact"
	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/supervisor"
)

const defaultTimeoutS = 120

// plannerFlags say which planner to run, and how.
type plannerFlags struct {
	Planner      *string `placeholder:"CMD" help:"A plugin's command line. It is split into words, and never given to a shell. Default: the built-in planner."`
	CaseTimeoutS float64 `default:"120" placeholder:"S" help:"How long the planner may take over one reply."`

	builtIn []string
}

func (f *plannerFlags) config() (config supervisor.Config, err error) {
	if config.Timeout, err = seconds("--case-timeout-s", f.CaseTimeoutS); err != nil || f.Planner == nil {
		config.Command = f.builtIn
		return config, err
	}
	if config.Command, err = shellquote.Split(*f.Planner); err != nil {
		return config, fmt.Errorf("--planner: %w", err)
	} else if len(config.Command) == 0 {
		return config, errors.New("--planner: the command is empty")
	}
	// Drafts repeat the command, and may be used from another folder.
	if path, err := exec.LookPath(config.Command[0]); err == nil {
		config.Command[0], _ = filepath.Abs(path)
	}
	return config, nil
}

// replayFlags returns the flags with which replay reaches the same planner.
func (f *plannerFlags) replayFlags(config supervisor.Config) (flags []string) {
	if f.Planner != nil {
		flags = []string{"--planner", render.Command(redact.Command(config.Command)...)}
	}
	if f.CaseTimeoutS != defaultTimeoutS {
		flags = append(flags, "--case-timeout-s", fmt.Sprint(f.CaseTimeoutS))
	}
	return flags
}
