package cluster_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/planfuzz/planfuzz/internal/adapter/postgres/cluster"
	"github.com/planfuzz/planfuzz/internal/testenv"
)

// own is the process that the test kills. It says where its server is, and keeps a
// backend busy.
func own(t *testing.T) {
	c, err := cluster.Start(t.Context(), testenv.PostgresBin(t))
	if err != nil {
		t.Fatal(err)
	}
	config, _ := pgconn.ParseConfig(c.DSN(cluster.Superuser))
	config.OnNotice = func(*pgconn.PgConn, *pgconn.Notice) { fmt.Println(config.Host) }
	conn, err := pgconn.ConnectConfig(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Error(conn.Exec(t.Context(), "SET statement_timeout = '2min'; DO 'BEGIN RAISE NOTICE ''busy''; LOOP END LOOP; END'").Close(), c.Stop())
}

func TestNothingOutlivesTheOwner(t *testing.T) {
	if testenv.PostgresBin(t); os.Getenv("CLUSTER_OWNER") != "" {
		own(t)
		return
	}
	for _, killServer := range []bool{false, true} {
		t.Run(fmt.Sprint("server killed too=", killServer), func(t *testing.T) {
			t.Parallel()
			owner := exec.Command(os.Args[0], "-test.run=^TestNothingOutlivesTheOwner$")
			// Root's server cannot enter this folder, and must find another.
			owner.Env = append(os.Environ(), "CLUSTER_OWNER=1", "TMPDIR="+t.TempDir())
			owner.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
			out, _ := owner.StdoutPipe()
			if err := owner.Start(); err != nil {
				t.Fatal(err)
			}
			dir, _ := bufio.NewReader(out).ReadString('\n')
			dir = strings.TrimSpace(dir)
			server, segment := identify(t, dir)
			if found := remains(dir, segment); len(found) < 5 {
				t.Errorf("found only %q of a running server", found)
			}
			if killServer {
				_ = syscall.Kill(server, syscall.SIGKILL)
			}
			_ = syscall.Kill(-owner.Process.Pid, syscall.SIGKILL)
			_ = owner.Wait()
			for deadline := time.Now().Add(30 * time.Second); len(remains(dir, segment)) > 0; time.Sleep(20 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatalf("left behind: %q", remains(dir, segment))
				}
			}
		})
	}
}

func identify(t *testing.T, dir string) (pid int, segment string) {
	text, err := os.ReadFile(filepath.Join(dir, "data", "postmaster.pid"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := fmt.Sscan(string(text), &pid); err != nil {
		t.Fatal(err)
	}
	return pid, strings.Fields(strings.Split(string(text), "\n")[6])[1]
}

// remains lists the folder, the segment, and the processes that work in the folder.
func remains(dir, segment string) (found []string) {
	if _, err := os.Stat(dir); err == nil {
		found = append(found, dir)
	}
	segments, _ := os.ReadFile("/proc/sysvipc/shm")
	for line := range strings.Lines(string(segments)) {
		if strings.Fields(line)[1] == segment {
			found = append(found, "segment "+segment)
		}
	}
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	return append(found, slices.DeleteFunc(links, func(link string) bool {
		cwd, _ := os.Readlink(link)
		return !strings.HasPrefix(cwd, dir)
	})...)
}
