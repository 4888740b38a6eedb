package proof

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/planfuzz/planfuzz/internal/adapter/postgres/cluster"
	"github.com/planfuzz/planfuzz/internal/testenv"
)

// shared is started by the first test that needs it.
var shared struct {
	once sync.Once
	server
	err error
}

func TestMain(m *testing.M) {
	m.Run()
	if shared.Cluster != nil {
		if err := shared.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
	}
}

func sharedServer(t *testing.T) *server {
	bin := testenv.PostgresBin(t)
	shared.once.Do(func() { shared.Cluster, shared.err = cluster.Start(context.WithoutCancel(t.Context()), bin) })
	if shared.err != nil {
		t.Fatalf("starting PostgreSQL from %s: %v", bin, shared.err)
	}
	return &shared.server
}

type server struct{ *cluster.Cluster }

func (s *server) address() string { return s.DSN(cluster.Superuser) }
