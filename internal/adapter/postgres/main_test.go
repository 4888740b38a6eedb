package postgres

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/planfuzz/planfuzz/internal/adapter/postgres/cluster"
	"github.com/planfuzz/planfuzz/internal/testenv"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
	"github.com/planfuzz/planfuzz/sdk"
)

// shared is started by the first test that needs it.
var shared struct {
	once      sync.Once
	planner   *Planner
	err       error
	databases int
}

func TestMain(m *testing.M) {
	if os.Getenv(sdk.Handshake().MagicCookieKey) != "" {
		serveRecorder(os.Args[1], os.Args[2])
		return
	}
	m.Run()
	if shared.planner != nil {
		if err := shared.planner.Close(); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
	}
}

func shop(t testing.TB) *Planner {
	config := Config{BinDir: testenv.PostgresBin(t), Log: os.Stderr}
	shared.once.Do(func() { shared.planner, shared.err = Open(context.WithoutCancel(t.Context()), config) })
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return shared.planner
}

// newDatabase makes a database beside the shop, and returns how a role logs in to it.
func newDatabase(t *testing.T, schema string) func(role string) string {
	server := shop(t).private
	shared.databases++
	name := fmt.Sprint("db", shared.databases)
	dsn := func(role string) string { return server.DSN(role) + " dbname=" + name }
	execute(t, server.DSN(cluster.Superuser), "CREATE DATABASE "+name)
	execute(t, dsn(cluster.Superuser), schema)
	return dsn
}

// execute returns the first value of the last statement's result, if it has one.
func execute(t *testing.T, dsn, sql string) string {
	t.Helper()
	conn := must(pgconn.Connect(t.Context(), dsn))(t)
	defer conn.Close(t.Context()) //nolint:errcheck // all is committed by then
	results := must(conn.Exec(t.Context(), sql).ReadAll())(t)
	if n := len(results); n > 0 && len(results[n-1].Rows) > 0 {
		return string(results[n-1].Rows[0][0])
	}
	return ""
}

func open(t *testing.T, dsn string, settings ...string) *Planner {
	t.Helper()
	p := must(Open(t.Context(), Config{DSN: dsn, Settings: settings, Log: io.Discard}))(t)
	t.Cleanup(func() { _ = p.Close() })
	return p
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func task(queries ...string) *pb.PlanTask {
	task := &pb.PlanTask{Workload: &pb.Workload{}, Options: &pb.Options{}}
	for _, text := range queries {
		task.Workload.Queries = append(task.Workload.Queries, &pb.Query{Text: text, Language: pb.Language_LANGUAGE_SQL})
	}
	return task
}

func without(task *pb.PlanTask, rules ...string) *pb.PlanTask {
	task.Options.DisabledRules = rules
	return task
}

func indexed(task *pb.PlanTask, table string, columns ...string) *pb.PlanTask {
	task.Workload.AddedIndexes = append(task.Workload.AddedIndexes, &pb.Index{Table: table, Columns: columns})
	return task
}

func explained(task *pb.PlanTask) *pb.PlanTask {
	task.Options.Explain = true
	return task
}

func plan(t *testing.T, p *Planner, task *pb.PlanTask) *pb.Reply {
	t.Helper()
	return must(p.Plan(t.Context(), task))(t)
}

func cost(t *testing.T, p *Planner, task *pb.PlanTask) float64 {
	t.Helper()
	reply := plan(t, p, task)
	if reply.GetStatus() != pb.Status_STATUS_PLANNED {
		t.Fatalf("%v: %v", task, reply)
	}
	return reply.GetCost()
}
