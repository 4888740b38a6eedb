package postgres

import (
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/adapter/postgres/cluster"
	"github.com/planfuzz/planfuzz/internal/parse"
	"github.com/planfuzz/planfuzz/internal/testenv"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

const (
	viewsOfOne = "SELECT count(*) FROM page_views WHERE product_id = 1500"
	// manyNodes has a CTE that is read twice, an InitPlan, a SubPlan and a Limit.
	manyNodes = `WITH spent AS (SELECT customer_id, sum(total) AS total FROM orders WHERE placed_at > now() - interval '60 days' GROUP BY 1)
SELECT c.email, (SELECT count(*) FROM page_views v WHERE v.customer_id = c.id AND v.duration_ms < 900)
FROM customers c LEFT JOIN spent s ON s.customer_id = c.id
WHERE s.total IS DISTINCT FROM (SELECT max(total) FROM spent) AND c.id IN (SELECT product_id FROM order_items WHERE amount > 700)
ORDER BY c.email LIMIT 10`
)

func TestBatchAgreesWithSinglePlans(t *testing.T) {
	p := shop(t)
	// Together they are more than a socket holds, in either direction.
	wide := "SELECT 1 FROM regions WHERE name = '" + strings.Repeat("x", 300_000) + "'"
	tasks := []*pb.PlanTask{
		task(wide), task(viewsOfOne), task("SELECT 'open"), indexed(task(viewsOfOne), "page_views", "product_id"),
		indexed(task("SELECT absent"), "page_views", "product_id"), without(task(manyNodes), "enable_hashjoin"), task(manyNodes),
		task("DROP TABLE regions"), task(wide), task(), explained(task(viewsOfOne, manyNodes)), task(wide), task(viewsOfOne),
		task("SELECT 'a"), task("SELECT b'"), task("SELECT 1 /*"), task("SELECT 1 -- */"), task("SELECT $$"), task("SELECT 1 AS a$$"),
		task(`SELECT E'\'`), task(`SELECT "'`), task(`SELECT '"'`), task("SELECT (1"), task("SELECT 1 +"), task("SELECT 1; -- a"),
		task("SELECT absent"), task("SELECT 1 / 0", viewsOfOne), without(task("SELECT absent"), "enable_hashjoin"), task(manyNodes),
	}
	tasks = slices.Concat(tasks, tasks[1:8], slices.Repeat(tasks[13:], 3))
	var got []*pb.Reply
	for reply, err := range p.PlanBatch(t.Context(), tasks) {
		got = append(got, must(reply, err)(t))
		p.messageSize.Store(mostTogether) // or refusals would keep the odd ones apart
	}
	for range p.PlanBatch(t.Context(), tasks) {
		break // what is left unread must not reach the next call
	}
	for i, task := range tasks {
		if want := plan(t, p, task); !proto.Equal(got[i], want) {
			t.Errorf("task %d: got %v in the batch, and %v alone", i, got[i], want)
		}
	}
	if sum, both := got[1].GetCost()+got[6].GetCost(), got[10].GetCost(); sum != both || sum == 0 {
		t.Errorf("two queries cost %v apart and %v together", sum, both)
	}
}

func TestDisabledNodes(t *testing.T) {
	p := shop(t)
	const huge = "SELECT count(*) FROM (SELECT FROM order_items, page_views, orders) product"
	for _, spell := range []func(*pb.PlanTask) *pb.PlanTask{proto.CloneOf[*pb.PlanTask], explained} {
		for _, query := range []string{viewsOfOne, "(SELECT 1 FROM regions WHERE id = 1 UNION ALL " + viewsOfOne + ") LIMIT 1"} {
			if reply := plan(t, p, spell(without(task(query), "enable_seqscan"))); reply.GetStatus() != pb.Status_STATUS_GAVE_UP {
				t.Errorf("%s needs a sequential scan, and got %v", query, reply.GetStatus())
			}
		}
		if cost(t, p, spell(without(task(manyNodes), "enable_indexscan"))) <= cost(t, p, task(manyNodes)) {
			t.Error("switching a rule off made no difference")
		}
		if cost(t, p, spell(task(huge))) < disableCost {
			t.Error("the query is not dear enough to be taken for a disabled one")
		}
	}
}

func TestOnlyOneSelectIsSent(t *testing.T) {
	p := shop(t)
	for _, refused := range []*pb.PlanTask{
		task("SELECT 1; SELECT 2"), task("SELECT 1; SET default_transaction_read_only = off"), task("SELECT 1\x00"), task(""),
		task("ANALYZE SELECT 1"), task("(ANALYZE) SELECT 1"), task("DELETE FROM regions"), task("SELECT 1 AS n Into made"),
		task("WITH gone AS (DELETE FROM regions RETURNING id) SELECT * FROM gone"), task("WITH one AS (SELECT) INSERT INTO regions SELECT"),
		task("SELECT * FROM (SELECT id FROM regions FOR KEY SHARE) locked"),
		without(task("SELECT 1"), "enable_sort = off; SELECT 1; SET enable_sort"), indexed(task("SELECT 1"), "regions", "zone"),
	} {
		if _, err := p.sideOf(refused); err == nil {
			t.Errorf("%v would be sent", refused)
		}
	}
	for _, query := range []string{"SELECT 1;", "/* a */ SELECT ';' AS update_into -- b", "VALUES (1)", "(SELECT 1) UNION (SELECT 2)"} {
		cost(t, p, task(query))
	}
}

func FuzzPlainSelectsNeedNoParser(f *testing.F) {
	f.Add("with a as (select 1) select * from a for key share")
	f.Add("(select 1) union (table b)")
	f.Add(`select '"', "'`)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parse.SQLTokens(text); plainlySelect(text) && err != nil && strings.Contains(err.Error(), "unterminated") {
			t.Errorf("%q passes, but %v", text, err)
		}
		// The server refuses what does not parse.
		if _, err := parse.SQL(text); !plainlySelect(text) || err != nil && !strings.Contains(err.Error(), "statement") {
			return
		}
		if err := onlySelect("/**/" + text); err != nil { // the comment sends it to the parser
			t.Errorf("%q passes, but %v", text, err)
		}
	})
}

func TestErrorsOfOneKindHaveOneReason(t *testing.T) {
	p, reasons := shop(t), map[string]bool{}
	for _, kind := range [][2]string{
		{"SELECT a FROM regions", "SELECT r.b FROM regions r"},
		{"SELECT f(1, 2)", "SELECT g('a'::text)"},
		{"SELECT id = name FROM regions", "SELECT now() + now()"},
		{"SELECT zone, count(*) FROM regions", "SELECT o.id, count(*) FROM orders o"},
	} {
		a, b := plan(t, p, task(kind[0])), plan(t, p, task(kind[1]))
		if a.GetStatus() != pb.Status_STATUS_UNSUPPORTED || !proto.Equal(a, b) || reasons[a.GetReason()] {
			t.Errorf("%q: got %v and %v", kind, a, b)
		}
		reasons[a.GetReason()] = true
	}
}

func TestAddedIndexesArePrivateToTheirCall(t *testing.T) {
	p := shop(t)
	one, two := indexed(task(viewsOfOne), "page_views", "product_id"), indexed(task(viewsOfOne), "orders", "status")
	plain, helped := cost(t, p, task(viewsOfOne)), cost(t, p, one)
	if helped > plain/10 {
		t.Fatalf("the index took the cost from %v only to %v", plain, helped)
	}
	var calls sync.WaitGroup
	for request, want := range map[*pb.PlanTask]float64{
		task(viewsOfOne): plain, indexed(one, "orders", "status"): helped, indexed(two, "page_views", "product_id"): helped,
	} {
		calls.Go(func() {
			for reply, err := range p.PlanBatch(t.Context(), slices.Repeat([]*pb.PlanTask{request}, 100)) {
				if reply.GetCost() != want {
					t.Errorf("got %v, %v; want a cost of %v", reply, err, want)
				}
			}
		})
	}
	calls.Wait()
}

func TestPlanAddsUp(t *testing.T) {
	reply := plan(t, shop(t), explained(task(manyNodes)))
	sum, details, readers := 0.0, "", map[uint32]int{}
	nodes := reply.GetPlan().GetNodes()
	for _, node := range nodes {
		sum, details = sum+node.GetCost(), details+node.GetOperator()+" "+node.GetDetail()+"\n"
		if node.GetOperator() == "CTE Scan" {
			readers[node.GetInputs()[0]]++
		}
	}
	if math.Abs(sum-reply.GetCost()) > 1e-6 || nodes[reply.GetPlan().GetRoots()[0]].GetOperator() != "Limit" {
		t.Errorf("the nodes cost %v, and the plan %v:\n%s", sum, reply.GetCost(), details)
	}
	for node, count := range readers {
		if count != 2 || !strings.HasPrefix(nodes[node].GetDetail(), "CTE spent") {
			t.Errorf("%d scans read %v", count, nodes[node])
		}
	}
	for _, want := range []string{"CTE Scan on spent s", "InitPlan", "SubPlan", "using customers_email_key", "duration_ms < 900", "Left Join"} {
		if !strings.Contains(details, want) {
			t.Errorf("no %q in\n%s", want, details)
		}
	}
}

func TestAnotherClusterHasTheSameCostsAndReportsItsDeath(t *testing.T) {
	var log strings.Builder
	p := must(Open(t.Context(), Config{BinDir: testenv.PostgresBin(t), Log: &log}))(t)
	defer p.Close() //nolint:errcheck // the cluster's own tests see to that
	if !slices.EqualFunc(p.sources, shop(t).sources, func(a, b *pb.Source) bool { return proto.Equal(a, b) }) {
		t.Error("two clusters have different statistics")
	}
	if a, b := cost(t, p, task(manyNodes)), cost(t, shop(t), task(manyNodes)); a != b {
		t.Errorf("two clusters have the costs %v and %v", a, b)
	}

	pid := must(strconv.Atoi(execute(t, p.private.DSN(cluster.Superuser),
		"SELECT pid FROM pg_stat_activity WHERE usename = 'reader' AND query LIKE '%EXPLAIN%'")))(t)
	if err := must(os.FindProcess(pid))(t).Signal(syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	reply, err := p.Plan(t.Context(), task(viewsOfOne))
	if want := fmt.Sprintf("(PID %d) was terminated by signal 9", pid); err == nil || !strings.Contains(log.String(), want) {
		t.Errorf("got %v, %v; want an error, and %q in the log:\n%s", reply, err, want, &log)
	}
}

func TestCallsShareTheConnectionsThatTheServerAllows(t *testing.T) {
	p := open(t, newDatabase(t, `CREATE TABLE t (a int); GRANT SELECT ON t TO reader;
		DO $$ BEGIN EXECUTE format('ALTER DATABASE %I CONNECTION LIMIT 1', current_database()); END $$`)(shopReader))
	var calls sync.WaitGroup
	for range 3 {
		calls.Go(func() {
			if reply, err := p.Measure(t.Context(), &pb.MeasureTask{Sides: []*pb.PlanTask{task("SELECT pg_sleep(0.05)")}}); len(reply.GetMeasurements()) != 1 {
				t.Errorf("got %v, %v", reply, err)
			}
		})
	}
	calls.Wait()
}

func TestSlowPlanning(t *testing.T) {
	dsn := newDatabase(t, `CREATE TABLE t (a int);
		CREATE FUNCTION slow(s float8) RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(s); RETURN 1; END'`)(cluster.Superuser)
	if reply := plan(t, open(t, dsn, "statement_timeout=300ms"), task("SELECT slow(60)")); reply.GetStatus() != pb.Status_STATUS_GAVE_UP {
		t.Errorf("got %v, want it to give up", reply)
	}

	// A slow reply does not wait for the rest of its batch, and the caller need not either.
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var errs []error
	tasks := []*pb.PlanTask{task("SELECT slow(0.15)"), task("SELECT slow(0.15)"), task("SELECT slow(60)")}
	for _, err := range open(t, dsn, "statement_timeout=1h").PlanBatch(ctx, tasks) {
		if errs = append(errs, err); len(errs) == 2 {
			cancel()
		}
	}
	if !slices.Equal(errs, []error{nil, nil, context.Canceled}) {
		t.Errorf("got %v, want two replies and then the cancellation", errs)
	}
}
