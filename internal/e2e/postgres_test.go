package e2e

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/planfuzz/planfuzz/internal/adapter/postgres/cluster"
	"github.com/planfuzz/planfuzz/internal/testenv"
)

var postgresCases = flag.Int("postgres-cases", 20, "the size of the campaign on a user's PostgreSQL database")

func postgresOracle(args ...string) string {
	return shellquote.Join(append([]string{filepath.Join(bin, "planner-oracle"), "postgres"}, args...)...)
}

func postgresTool(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := exec.Command(filepath.Join(testenv.PostgresBin(t), program), args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
	return string(output)
}

// foreignDatabase starts a server with testdata/postgres/foreign.sql in it. Its role
// guest must give a password.
func foreignDatabase(t *testing.T) *cluster.Cluster {
	server, err := cluster.Start(t.Context(), testenv.PostgresBin(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Stop() })
	owner := server.DSN(cluster.Superuser)
	rules := strings.TrimSpace(postgresTool(t, "psql", "-XAt", "-c", "SHOW hba_file", owner))
	if err := os.WriteFile(rules, []byte("local all guest scram-sha-256\nlocal all all trust\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	postgresTool(t, "psql", "-X", "-c", "SELECT pg_reload_conf()", owner)
	postgresTool(t, "pgbench", "--initialize", "--foreign-keys", "--quiet", owner)
	postgresTool(t, "psql", "-X", "-v", "ON_ERROR_STOP=1", "-f", "testdata/postgres/foreign.sql", owner)
	return server
}

// restrictKey is a line of a dump that is different each time.
var restrictKey = regexp.MustCompile(`(?m)^\\(un)?restrict .*`)

func TestPostgresOnTheUsersDatabase(t *testing.T) {
	t.Parallel()
	server := foreignDatabase(t)
	guest := server.DSN("guest") + " password='hunter2 &c'"
	dump := func() string {
		return restrictKey.ReplaceAllString(postgresTool(t, "pg_dump", server.DSN(cluster.Superuser)), "")
	}
	before := dump()

	t.Run("campaign", func(t *testing.T) {
		r := campaign(t, "--planner", postgresOracle("--dsn", guest, "--set", "statement_timeout=1s"), "--confirm",
			"--cases", fmt.Sprint(*postgresCases), "--max-shrink-attempts", "50")
		t.Log(r.stdout, r.Reasons)
		_, inconclusive, crashed := r.totals()
		confirmed := 0
		for _, f := range r.Findings {
			if f.Kind != "violation" {
				t.Errorf("a %s:\n%s", f.Kind, r.file(t, f.Draft))
			} else if *f.Confirmed {
				confirmed++
			}
		}
		if confirmed == 0 || crashed > 0 || inconclusive > r.Checks/10 {
			t.Fatal("the campaign is of little use")
		}
		checkNoPassword(t, r)
		if output := postgresTool(t, "psql", "-Xq", "-f", filepath.Join(r.dir, "findings", r.Findings[0].ID+".script.sql"), guest); strings.Count(output, "QUERY PLAN") < 3 {
			t.Errorf("the first draft's script shows too few plans:\n%s", output)
		}
	})

	t.Run("a backend that dies is a finding", func(t *testing.T) {
		seeds := filepath.Join(t.TempDir(), "seeds.sql")
		if err := os.WriteFile(seeds, []byte("SELECT count(*) FROM pgbench_tellers WHERE fatal();\nSELECT count(*) FROM pgbench_branches;\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		r := campaign(t, "--planner", postgresOracle("--dsn="+guest), "--seed-workload", seeds, "--cases", "4", "--relations", "repeatable", "--max-shrink-attempts", "3")
		if len(r.Findings) != 1 || r.Findings[0].Kind != "crash" || r.Relations[0].Holds == 0 {
			t.Fatalf("want one crash, and the campaign to go on:\n%s", r.stdout)
		}
		if draft, script := r.file(t, r.Findings[0].Draft), r.file(t, "findings/"+r.Findings[0].ID+".script.sql"); !strings.Contains(draft, "57P01") || !strings.Contains(script, "fatal()") {
			t.Errorf("want the server's last words, and a script:\n%s\n%s", draft, script)
		}
		checkNoPassword(t, r)
	})

	t.Run("no finding, and so the same command again", func(t *testing.T) {
		checkNoPassword(t, campaign(t, "--planner", postgresOracle("--dsn", guest), "--cases", "1", "--relations", "repeatable"))
	})

	for advice, args := range map[string][]string{
		"the password (there, in PGPASSWORD": {"--dsn", server.DSN("guest") + " password=hunter2"},
		"start it, or correct the host":      {"--dsn", "postgres://guest:hunter2@/shop?host=" + t.TempDir()},
		"connection string as one word":      {"--dsn", "host=" + t.TempDir(), "password=hunter2"},
		"give --bin-dir a folder with":       {"--bin-dir", t.TempDir()},
	} {
		output, err := fuzzer(filepath.Join(t.TempDir(), "out"), "--planner", postgresOracle(args...)).CombinedOutput()
		if said := string(output); exitCode(err) != 3 || strings.Count(said, "\n") != 1 || !strings.Contains(said, advice) || strings.Contains(said, "hunter2") {
			t.Errorf("%q: %v, want exit 3 and one line with %q:\n%s", args, err, advice, said)
		}
	}
	if after := dump(); after != before || !strings.Contains(after, "O'Hare") {
		t.Error("the database changed")
	}
}

func checkNoPassword(t *testing.T, r run) {
	t.Helper()
	if strings.Contains(r.stdout, "hunter2") {
		t.Errorf("the password is on standard output:\n%s", r.stdout)
	}
	_ = fs.WalkDir(os.DirFS(r.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() && strings.Contains(r.file(t, name), "hunter2") {
			t.Errorf("the password may be in %s (%v)", name, err)
		}
		return nil
	})
}

func TestPostgresPrivateCluster(t *testing.T) {
	t.Parallel()
	r := campaign(t, "--planner", postgresOracle("--bin-dir", testenv.PostgresBin(t)), "--cases", "100", "--max-shrink-attempts", "0")
	if _, inconclusive, crashed := r.totals(); len(r.Findings) == 0 || crashed > 0 || inconclusive > r.Checks/20 {
		t.Errorf("the campaign is of little use:\n%s%v", r.stdout, r.Reasons)
	}
	for _, rel := range r.Relations {
		if (rel.Name == "repeatable" || rel.Name == "respelled") && rel.Violated > 0 || rel.Name == "added-index" && rel.Holds == 0 {
			t.Errorf("%+v", rel)
		}
	}
}
