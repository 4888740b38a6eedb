package fuzzer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/planfuzz/planfuzz/internal/cli"
	"github.com/planfuzz/planfuzz/internal/redact"
	"github.com/planfuzz/planfuzz/internal/render"
	"github.com/planfuzz/planfuzz/internal/supervisor"
)

const (
	defaultTimeoutS = 120
	serviceScheme   = "grpc://"
)

// plannerFlags say which planner to run, and how.
type plannerFlags struct {
	Planner *string `placeholder:"CMD" predictor:"path" help:"A plugin's command line, which is split into words and never given to a shell; or grpc://HOST:PORT. Default: the built-in planner."`
	supervisionFlags
}

// supervisionFlags say how to run any planner.
type supervisionFlags struct {
	CaseTimeoutS float64 `default:"120" placeholder:"S" help:"How long the planner may take over one reply. Default: 120."`
	cli.SupervisionFlags

	builtIn []string
}

func (f *plannerFlags) config() (config supervisor.Config, err error) {
	config.MaxMemoryBytes = f.MaxMemoryBytes()
	switch config.Timeout, err = seconds("--case-timeout-s", f.CaseTimeoutS); {
	case err != nil:
	case f.Planner == nil:
		config.Command = f.builtIn
	case !strings.HasPrefix(*f.Planner, serviceScheme):
		config.Command, err = cli.PlannerCommand(*f.Planner)
	case f.MaxMemoryMB != cli.DefaultMaxMemoryMB:
		err = errors.New("--max-memory-mb: a service keeps its own cap; give this to planner-oracle --listen")
	default:
		if config.Service, err = supervisor.NewEndpoint(strings.TrimSuffix((*f.Planner)[len(serviceScheme):], "/"), f.TLS()); err != nil {
			err = fmt.Errorf("--planner: %w", err)
		}
	}
	return config, err
}

// replayFlags returns the flags with which replay reaches the same planner.
func (f *plannerFlags) replayFlags(config supervisor.Config) (flags []string) {
	if config.Service != nil {
		flags = []string{"--planner", serviceScheme + config.Service.String()}
	} else if f.Planner != nil {
		flags = []string{"--planner", render.Command(redact.Command(config.Command)...)}
	}
	if config.Service != nil && f.TLSCert != "" {
		flags = append(flags, "--tls-cert", f.TLSCert, "--tls-key", f.TLSKey, "--tls-ca", f.TLSCA)
	}
	if f.CaseTimeoutS != defaultTimeoutS {
		flags = append(flags, "--case-timeout-s", fmt.Sprint(f.CaseTimeoutS))
	}
	if f.MaxMemoryMB != cli.DefaultMaxMemoryMB {
		flags = append(flags, "--max-memory-mb", fmt.Sprint(f.MaxMemoryMB))
	}
	return flags
}
