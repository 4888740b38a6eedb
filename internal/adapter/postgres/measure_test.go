package postgres

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/adapter/postgres/cluster"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

func measure(t *testing.T, p *Planner, timed bool, sides ...*pb.PlanTask) []*pb.Measurement {
	t.Helper()
	reply := must(p.Measure(t.Context(), &pb.MeasureTask{Sides: sides, Timed: timed}))(t)
	if len(reply.GetMeasurements()) != len(sides) {
		t.Fatalf("%v: %v", sides, reply)
	}
	return reply.GetMeasurements()
}

func TestEachSideIsMeasuredWithItsOwnIndexesAndRules(t *testing.T) {
	helped := func() *pb.PlanTask { return indexed(task(viewsOfOne), "page_views", "product_id") }
	m := measure(t, shop(t), true, helped(), task(viewsOfOne), without(helped(), "enable_indexscan", "enable_indexonlyscan", "enable_bitmapscan"))
	if m[0].GetWork() < 1 || m[0].GetWork() > m[1].GetWork()/50 || m[2].GetWork() != m[1].GetWork() || m[1].GetSeconds() <= 0 {
		t.Errorf("want little work with the index, and the same without it as with its scans off: %v", m)
	}
	for _, other := range m[1:] {
		if answer := m[0].GetAnswers()[0]; len(answer.GetRows()) != 1 || !proto.Equal(answer, other.GetAnswers()[0]) {
			t.Errorf("the answers differ: %v", m)
		}
	}
}

func TestAnswers(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"5::bigint", "5.000::numeric", true},
		{"500::bigint", "500::float8", true},
		{"1.50", "1.5::float8", true},
		{"0::float8", "'-0'::float8", true},
		{"'NaN'::numeric", "'NaN'::float8", true},
		{"'a'::char(3)", "'a'::bpchar", true},
		{"1.0001::real", "1.0002::real", true},
		{"interval '1 day'", "interval '24 hours'", true},
		{"date '2020-01-01'", "date '2020-01-02'", false},
		{"'a'::varchar", "'A'::text", false},
		{"now(), random() < 2", "now(), true", true},
		{"9007199254740993::bigint", "9007199254740992::numeric", false},
		{"10", "1.0", false},
		{"NULL::text", "'NULL'", false},
		{"NULL::text", "''", false},
		{"NULL::real", "0::real", false},
		{"NULL::float8, 1.5", "1.5::float8, NULL::numeric", false},
		{`'a", "b', 'c'`, `'a', 'b", "c'`, false},
	} {
		m := measure(t, shop(t), false, task("SELECT "+c.a), task("SELECT "+c.b))
		a, b := m[0].GetAnswers()[0].GetRows()[0], m[1].GetAnswers()[0].GetRows()[0]
		if same := a.GetKey() == b.GetKey() && slices.Equal(a.GetNumbers(), b.GetNumbers()); same != c.same {
			t.Errorf("%s gave %v, and %s gave %v", c.a, a, c.b, b)
		}
	}
	if row := measure(t, shop(t), false, task("SELECT 1 / 3.0, 0.25::float8"))[0].GetAnswers()[0].GetRows()[0]; !slices.Equal(row.GetNumbers(), []float64{1 / 3.0, 0.25}) {
		t.Errorf("got %v, want both cells among the numbers", row)
	}
}

func TestTextIsNotComparedWhereEqualStringsMayDiffer(t *testing.T) {
	dsn := newDatabase(t, `CREATE TABLE t (a int); CREATE TYPE mood AS ENUM ('sad', 'glad');
		CREATE COLLATION loose FROM "C"; UPDATE pg_collation SET collisdeterministic = false WHERE collname = 'loose'`)(cluster.Superuser)
	row := measure(t, open(t, dsn), false, task("SELECT 'a', NULL, 'sad'::mood"))[0].GetAnswers()[0].GetRows()[0]
	if want := `not NULL, NULL, "sad"`; row.GetKey() != want {
		t.Errorf("got %s, want %s", row.GetKey(), want)
	}
}

func TestLargeAnswersAreOnlyCounted(t *testing.T) {
	for _, timed := range []bool{false, true} {
		answers := measure(t, shop(t), timed, task("SELECT id FROM regions", "SELECT id FROM orders"))[0].GetAnswers()
		if len(answers[0].GetRows()) != 40 || len(answers[1].GetRows()) != 0 || answers[1].GetRowCount() != 40_000 {
			t.Errorf("timed %v: got %v", timed, answers)
		}
	}
}

func TestMeasureOnlyReadsAndIsBounded(t *testing.T) {
	dsn := newDatabase(t, `CREATE TABLE t (a int); CREATE SEQUENCE s;
		CREATE FUNCTION grow() RETURNS int LANGUAGE sql AS 'INSERT INTO t VALUES (1) RETURNING a'`)(cluster.Superuser)
	p := open(t, dsn+" Default_Transaction_Read_Only=off", "statement_timeout=600ms")
	for _, timed := range []bool{false, true} {
		measure(t, p, timed, task("SELECT set_config('default_transaction_read_only', 'off', false), set_config('statement_timeout', '0', false)"))
		for _, write := range []string{"SELECT grow()", "SELECT nextval('s')"} {
			reply := must(p.Measure(t.Context(), &pb.MeasureTask{Sides: []*pb.PlanTask{task(write)}, Timed: timed}))(t)
			if !strings.Contains(reply.GetReason(), "read-only transaction") {
				t.Errorf("%s: got %v", write, reply)
			}
		}
		m := measure(t, p, timed, task("SELECT now()"), task("SELECT pg_sleep(60)"), task("SELECT now()"))
		if !m[1].GetTimedOut() || m[1].GetSeconds() <= 0 || m[2].GetTimedOut() || !proto.Equal(m[0].GetAnswers()[0], m[2].GetAnswers()[0]) {
			t.Errorf("want one side timed out, and the others at one instant: %v", m)
		}
	}
}

func TestTheShopStopsASlowSideEarly(t *testing.T) {
	p := shop(t)
	if m := measure(t, p, true, task("SELECT pg_sleep(60)"))[0]; !m.GetTimedOut() || m.GetSeconds() != (p.session.timeout/shortShare).Seconds() {
		t.Errorf("got %v", m)
	}
}
