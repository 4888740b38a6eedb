package postgres

import (
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/planfuzz/planfuzz/internal/adapter/postgres/cluster"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// outline is a line for the source, and one for each column that has a few values.
func outline(source *pb.Source) string {
	var columns, values []string
	for _, c := range source.GetColumns() {
		columns = append(columns, c.GetName()+map[bool]string{true: "!"}[c.GetNotNull()])
		if n := len(c.GetValues()); n > 0 && n < 5 {
			values = append(values, fmt.Sprintf("\n  %s %s: %s", c.GetName(), strings.TrimPrefix(c.GetType().String(), "COLUMN_TYPE_"), strings.Join(c.GetValues(), " | ")))
		}
	}
	facts := []string{fmt.Sprintf("%s, %d rows: %s", source.GetName(), source.GetRowsHeld(), strings.Join(columns, " "))}
	for _, key := range source.GetKeys() {
		facts = append(facts, fmt.Sprint("key ", key.GetColumns()))
	}
	for _, key := range source.GetForeignKeys() {
		facts = append(facts, fmt.Sprint(key.GetColumns(), " to ", key.GetTable(), key.GetReferencedColumns()))
	}
	if source.GetTimeColumn() != "" {
		facts = append(facts, fmt.Sprintf("%.1f a second by %s", source.GetRowsPerSecond(), source.GetTimeColumn()))
	}
	return strings.Join(facts, "; ") + strings.Join(values, "") + "\n"
}

func TestCatalogHoldsOnlyWhatIsTrueForQueries(t *testing.T) {
	dsn := newDatabase(t, string(must(os.ReadFile("testdata/awkward.sql"))(t)))
	defer execute(t, dsn(cluster.Superuser), "DROP OWNED BY guest; DROP ROLE guest")
	p, got := open(t, dsn("guest")), "\n"
	for _, source := range p.sources {
		got += outline(source)
		cost(t, p, task(`TABLE "`+source.GetName()+`"`))
	}
	const want = `
Mixed Case, 4 rows: Id! n f s d m b a; key [Id]
  Id INTEGER: -1 | 9 | 10 | 100
  n INTEGER: -2 | 9 | 10
  f FLOAT: 0.5 | 1e+20
  s STRING: NaN | a, "b"
  d TIMESTAMP: 2019-12-31 | 2020-02-01
  m OTHER: sad | fine | glad
  b OTHER: t
  a OTHER: {9,1} | {10}
ancestor, 0 rows: id up
events, 1001 rows: old recent future; 0.5 a second by recent
guarded, 0 rows: id!; key [id]
heir, 0 rows: id! up
keys, 0 rows: a! b deferred partial computed invalid covering; key [b a]; key [covering]
links, 0 rows: a b parted deferred; [a b] to keys[a b]; [parted] to parted[id]
parted, 4 rows: id!; key [id]
  id INTEGER: 11 | 12 | 13
unchecked, 0 rows: id
`
	if got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
	if d := must(p.Describe(t.Context()))(t); len(d.GetModels()) > 0 || plan(t, p, indexed(task("SELECT 1"), "orders", "status")).GetStatus() != pb.Status_STATUS_UNSUPPORTED {
		t.Error("it offers to add indexes to the user's database")
	}
	if only := open(t, dsn("guest"), "search_path=other").sources; len(only) != 2 {
		t.Errorf("the search path did not choose the tables: %v", only)
	}
}

func TestShopIsAsDescribed(t *testing.T) {
	p, spares, timed := shop(t), 0, 0
	reader := p.private.DSN(shopReader) + " search_path=planfuzz,pg_catalog"
	for _, source := range p.sources {
		ask := func(sql string) string {
			return execute(t, reader, strings.ReplaceAll(sql, "$table", source.GetName()))
		}
		if got := ask("SELECT count(*) FROM $table"); got != fmt.Sprint(source.GetRowsHeld()) {
			t.Errorf("%s has %s rows, not %d", source.GetName(), got, source.GetRowsHeld())
		}
		for _, c := range source.GetColumns() {
			if got := ask("SELECT EXISTS (SELECT FROM $table WHERE " + c.GetName() + " IS NULL)"); (got == "f") != c.GetNotNull() {
				t.Errorf("%s.%s should hold a NULL if and only if it may", source.GetName(), c.GetName())
			}
			if n := len(c.GetValues()); n < min(10, int(c.GetDistinctValues())) || n > 30 {
				t.Errorf("%s.%s has %d values", source.GetName(), c.GetName(), n)
			}
		}
		if source.GetTimeColumn() != "" {
			timed++
			if got := ask("SELECT count(*) FROM $table WHERE " + source.GetTimeColumn() + " > now() - interval '1 hour'"); got != fmt.Sprint(math.Round(3600*source.GetRowsPerSecond())) {
				t.Errorf("%s has %s rows in its last hour, at %v a second", source.GetName(), got, source.GetRowsPerSecond())
			}
		}
		for _, spare := range source.GetSpareIndexes() {
			spares++
			if slices.ContainsFunc(source.GetIndexes(), func(i *pb.Index) bool { return slices.Equal(i.GetColumns(), spare.GetColumns()) }) {
				t.Errorf("%v is not spare", spare)
			}
		}
	}
	if spares != len(spareIndexes) || timed != 1 {
		t.Errorf("%d spare indexes and %d time columns", spares, timed)
	}
}

func TestFailuresToOpenSayWhatToDo(t *testing.T) {
	dsn := newDatabase(t, "")
	own := dsn(cluster.Superuser) + " password=hunter2"
	for want, config := range map[string]Config{
		"does not hold the program initdb; give --bin-dir": {BinDir: t.TempDir()},
		"; start it":                   {DSN: "host=" + t.TempDir() + " password=hunter2"},
		"--dsn cannot be read":         {DSN: "host=" + t.TempDir() + " password = 'hunter2"},
		"write it as postgres://":      {DSN: own + " user= password=hunter2"},
		"; check the user":             {DSN: own + " user=absent"},
		"; name an existing database":  {DSN: own + " dbname=absent"},
		"can read no table":            {DSN: own},
		`"absent"; check --set`:        {DSN: own, Settings: []string{"absent=1"}},
		"write it as NAME=VALUE":       {DSN: own, Settings: []string{"work_mem"}},
		"depends on this setting":      {DSN: own, Settings: []string{"Default_Transaction_Read_Only=off"}},
		"only run under a statement t": {DSN: own, Settings: []string{"statement_timeout=0"}},
	} {
		config.Log = io.Discard
		_, err := Open(t.Context(), config)
		if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, "hunter2") || strings.Contains(text, "\n") {
			t.Errorf("got %q, want one line with %q", text, want)
		}
	}
}
