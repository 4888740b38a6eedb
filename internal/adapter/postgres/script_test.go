package postgres

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/adapter/postgres/cluster"
	"github.com/planfuzz/planfuzz/internal/testenv"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// runScript puts the replies' scripts together as a draft does, and runs their command.
func runScript(t *testing.T, dsn string, replies ...*pb.Reply) (string, error) {
	first, file := replies[0].GetScript(), filepath.Join(t.TempDir(), "script.sql")
	text := []byte(first.GetSetup())
	for _, reply := range replies {
		text = append(text, reply.GetScript().GetBody()...)
	}
	if err := os.WriteFile(file, append(text, first.GetTeardown()...), 0o600); err != nil {
		t.Fatal(err)
	}
	words := slices.Clone(first.GetCommand())
	words[slices.Index(words, "{script}")] = file
	output, err := exec.Command(filepath.Join(testenv.PostgresBin(t), words[0]), append(words[1:], "-At", "-d", dsn)...).CombinedOutput()
	return string(output), err
}

// checkScript checks that each reply's cost heads two plans: one estimated, one executed.
func checkScript(t *testing.T, dsn string, replies ...*pb.Reply) {
	t.Helper()
	output, err := runScript(t, dsn, replies...)
	tops := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool { return line == "" || line[0] == ' ' || !strings.Contains(line, "(cost=") })
	if err != nil || len(tops) != 2*len(replies) || strings.Contains(output, "ERROR") {
		t.Fatalf("%v\n%s", err, output)
	}
	for i, top := range tops {
		if want := fmt.Sprintf("..%.2f rows", replies[i/2].GetCost()); !strings.Contains(top, want) || strings.Contains(top, "actual") != (i%2 == 1) {
			t.Errorf("plan %d: got %s, want %s", i, top, want)
		}
	}
}

func TestScriptGivesTheSameCostsOnAnotherServer(t *testing.T) {
	var replies []*pb.Reply
	for _, task := range []*pb.PlanTask{
		indexed(task(viewsOfOne), "page_views", "product_id"), task(viewsOfOne), without(task(manyNodes), "enable_indexscan"), task(manyNodes),
		task("SELECT count(*) FROM page_views WHERE viewed_at > now() - interval '5 minutes'"),
		task(`SELECT (ARRAY[1])[1:"USER"], (ARRAY[1])[1:ENCODING], '` + "\n" + `\q :PORT' FROM (SELECT id AS "USER", id AS encoding FROM regions) r; -- \q`),
	} {
		replies = append(replies, plan(t, shop(t), explained(task)))
	}
	dsn := newDatabase(t, "CREATE TABLE orders AS SELECT 'theirs' AS name")(cluster.Superuser) +
		" options='-c random_page_cost=1.1 -c default_statistics_target=10 -c synchronous_commit=off -c timezone=Asia/Kolkata'"
	checkScript(t, dsn, replies...)

	// The schema is gone, so it can be made. The script must then leave it alone.
	execute(t, dsn, "CREATE SCHEMA planfuzz; ALTER TABLE orders SET SCHEMA planfuzz")
	if output, err := runScript(t, dsn, replies...); err == nil || execute(t, dsn, "TABLE planfuzz.orders") != "theirs" {
		t.Errorf("the script did not stop at a schema that is not its own:\n%s", output)
	}
}

func TestScriptForTheUsersDatabase(t *testing.T) {
	dsn := newDatabase(t, `CREATE SCHEMA "Odd's \ :PORT"; CREATE TABLE "Odd's \ :PORT".t AS SELECT generate_series(1, 1000) a; ANALYZE "Odd's \ :PORT".t`)(cluster.Superuser)
	p := open(t, dsn+" password=hunter2", "Cpu_Tuple_Cost = 0.5")
	reply := plan(t, p, explained(task("SELECT sum(a) FROM t")))
	if checkScript(t, dsn, reply); reply.GetCost() < 500 {
		t.Errorf("a cost of %v ignores the setting", reply.GetCost())
	}
	if text := reply.String(); strings.Contains(text, "hunter2") || strings.Contains(text, "CREATE") {
		t.Errorf("the reply holds the password, or writes: %s", text)
	}

	dry := task("SELECT sum(a) FROM t")
	dry.Options.DryRun = true
	if got := plan(t, p, dry); got.GetStatus() != pb.Status_STATUS_GAVE_UP || !proto.Equal(got.GetScript(), reply.GetScript()) {
		t.Errorf("a dry run gave %v", got)
	}
	if dry.Workload.Queries[0].Text = `SELECT 1 \q`; plan(t, p, dry).GetScript() != nil {
		t.Error("a script holds a command for psql")
	}
}
