package cli

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/kballard/go-shellquote"

	"github.com/planfuzz/planfuzz/internal/supervisor"
)

// DefaultMaxMemoryMB is the default of --max-memory-mb.
const DefaultMaxMemoryMB = 4096

// SupervisionFlags are those of a program that starts planners, or reaches them
// over a network.
type SupervisionFlags struct {
	MaxMemoryMB uint32 `name:"max-memory-mb" default:"4096" placeholder:"N" help:"Stop a planner whose processes together hold more MiB than this; 0 is no cap. Default: 4096."`
	TLSCert     string `name:"tls-cert" type:"path" placeholder:"FILE" help:"For a service with mutual TLS: this side's certificate."`
	TLSKey      string `name:"tls-key" type:"path" placeholder:"FILE" help:"Its private key."`
	TLSCA       string `name:"tls-ca" type:"path" placeholder:"FILE" help:"The authority that signs the other side's certificate."`
}

// TLS returns the three files.
func (f SupervisionFlags) TLS() supervisor.TLSFiles {
	return supervisor.TLSFiles{Cert: f.TLSCert, Key: f.TLSKey, CA: f.TLSCA}
}

// MaxMemoryBytes is the cap in bytes.
func (f SupervisionFlags) MaxMemoryBytes() uint64 { return uint64(f.MaxMemoryMB) << 20 }

var address = regexp.MustCompile(`://|:\d+$`)

// PlannerCommand splits the value of --planner into words.
func PlannerCommand(line string) ([]string, error) {
	words, err := shellquote.Split(line)
	if err != nil {
		return nil, fmt.Errorf("--planner: %w", err)
	} else if len(words) == 0 {
		return nil, errors.New("--planner: the command is empty")
	}
	// Drafts repeat the command, and may be used from another folder.
	if path, err := exec.LookPath(words[0]); err == nil {
		words[0], _ = filepath.Abs(path)
	} else if address.MatchString(words[0]) {
		return nil, errors.New("--planner: that is no program; give a service as grpc://HOST:PORT")
	}
	return words, nil
}
