package proof

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/planfuzz/planfuzz/internal/testenv"
)

// shared is started by the first test that needs it.
var shared struct {
	once sync.Once
	server
	err error
}

func TestMain(m *testing.M) {
	defer shared.stop()
	m.Run()
}

func sharedServer(t *testing.T) *server {
	bin := findPostgres()
	if bin == "" {
		testenv.Missing(t, "PostgreSQL: set PLANFUZZ_POSTGRES_BIN to the folder of initdb and postgres")
	}
	shared.once.Do(func() { shared.err = shared.start(bin) })
	if shared.err != nil {
		t.Fatalf("starting PostgreSQL from %s: %v", bin, shared.err)
	}
	return &shared.server
}

// findPostgres returns the folder of the server's programs, or "".
func findPostgres() string {
	if bin := os.Getenv("PLANFUZZ_POSTGRES_BIN"); bin != "" {
		return bin
	}
	candidates := []string{"initdb"}
	if bin, err := exec.Command("pg_config", "--bindir").Output(); err == nil {
		// pg_config also comes with the client library alone.
		candidates = []string{filepath.Join(strings.TrimSpace(string(bin)), "initdb"), "initdb"}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return filepath.Dir(path)
		}
	}
	return ""
}

// A server is a PostgreSQL that listens only on a socket in its own folder.
type server struct {
	dir     string
	owner   *syscall.Credential
	process *os.Process
	exited  chan struct{}
}

func (s *server) address() string {
	return "host='" + s.dir + "' port=5432 user=proof dbname=postgres sslmode=disable"
}

func (s *server) start(bin string) (err error) {
	if s.dir, err = os.MkdirTemp("", "planfuzz-postgres-"); err != nil {
		return err
	}
	if err := s.leaveRoot(); err != nil {
		return fmt.Errorf("handing the server to the user nobody: %w", err)
	}
	initdb := s.command(bin, "initdb", "--pgdata=data", "--username=proof", "--auth=trust", "--locale=C", "--encoding=UTF8", "--no-sync")
	if output, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	var log strings.Builder
	postgres := s.command(bin, "postgres", "-D", "data", "-k", s.dir, "-p", "5432", "--listen_addresses=", "--fsync=off", "--jit=off")
	postgres.Stderr = &log
	if err := postgres.Start(); err != nil {
		return err
	}
	s.process, s.exited = postgres.Process, make(chan struct{})
	go func() {
		_ = postgres.Wait() // the log says more
		close(s.exited)
	}()
	if err := s.await(); err != nil {
		s.stop()
		return fmt.Errorf("%w\n%s", err, &log)
	}
	return nil
}

// leaveRoot picks another owner if need be: PostgreSQL refuses to run as root.
func (s *server) leaveRoot() error {
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return err
	}
	uid, uidErr := strconv.Atoi(nobody.Uid)
	gid, gidErr := strconv.Atoi(nobody.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return err
	}
	s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return os.Chown(s.dir, uid, gid)
}

func (s *server) command(bin, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(bin, program), args...)
	cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.owner}
	endWithParent(cmd.SysProcAttr)
	return cmd
}

// await returns when the server takes connections.
func (s *server) await() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for {
		conn, err := pgconn.Connect(ctx, s.address())
		if err == nil {
			return conn.Close(ctx)
		}
		select {
		case <-s.exited:
			return errors.New("the server exited")
		case <-ctx.Done():
			return err
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// stop undoes as much as start has done.
func (s *server) stop() {
	if s.process != nil {
		_ = s.process.Signal(syscall.SIGQUIT) // fails only if it has exited
		<-s.exited
	}
	if err := os.RemoveAll(s.dir); err != nil {
		fmt.Fprintln(os.Stderr, "removing PostgreSQL's folder:", err)
	}
}
