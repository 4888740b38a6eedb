package proof

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/prometheus/prometheus/model/labels"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// postgres is one session, with temporary tables of its own.
type postgres struct {
	t    *testing.T
	conn *pgconn.PgConn
	// keys holds the name of each column that can be grouped by.
	keys map[string]bool
}

func newPostgres(t *testing.T) *postgres {
	conn, err := pgconn.Connect(t.Context(), sharedServer(t).address())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close(context.WithoutCancel(t.Context())) })
	p := &postgres{t: t, conn: conn}
	// This now() hides the built-in one, so that statements run unchanged at any time.
	// The lock keeps parallel tests from replacing it at once.
	p.exec(`SELECT pg_advisory_xact_lock(1);
		SET search_path = public, pg_catalog;
		CREATE OR REPLACE FUNCTION public.now() RETURNS timestamptz STABLE
		RETURN to_timestamp(current_setting('proof.now')::float8)`)
	return p
}

func (*postgres) language() pb.Language { return pb.Language_LANGUAGE_SQL }

// exec returns the result of the last statement.
func (p *postgres) exec(statements string) *pgconn.Result {
	results, err := p.conn.Exec(context.WithoutCancel(p.t.Context()), statements).ReadAll()
	if err != nil {
		p.t.Fatalf("running %s: %v", statements, err)
	}
	return results[len(results)-1]
}

func (p *postgres) load(r *rand.Rand, sources []*pb.Source) {
	p.exec("DISCARD TEMP")
	p.keys = map[string]bool{}
	for _, source := range sources {
		p.create(source)
		rows := strings.NewReader(randomRows(r, source))
		if _, err := p.conn.CopyFrom(p.t.Context(), rows, "COPY all_"+source.GetName()+" FROM STDIN"); err != nil {
			p.t.Fatalf("filling %s: %v", source.GetName(), err)
		}
	}
}

// create makes a source that holds only the rows that have arrived by now. Generated
// windows count on that: they have a start, and mostly no end.
func (p *postgres) create(source *pb.Source) {
	types := map[pb.ColumnType]string{
		pb.ColumnType_COLUMN_TYPE_TIMESTAMP: "timestamptz",
		pb.ColumnType_COLUMN_TYPE_STRING:    "varchar(8)",
		pb.ColumnType_COLUMN_TYPE_FLOAT:     "float8",
		pb.ColumnType_COLUMN_TYPE_INTEGER:   "integer",
	}
	var columns []string
	for _, c := range source.GetColumns() {
		columns = append(columns, c.GetName()+" "+types[c.GetType()])
		p.keys[c.GetName()] = c.GetType() == pb.ColumnType_COLUMN_TYPE_STRING || c.GetType() == pb.ColumnType_COLUMN_TYPE_INTEGER
	}
	p.exec(fmt.Sprintf(`CREATE TEMPORARY TABLE all_%[1]s (%[2]s);
		CREATE TEMPORARY VIEW %[1]s AS SELECT * FROM all_%[1]s WHERE ts <= now()`, source.GetName(), strings.Join(columns, ", ")))
}

func (p *postgres) run(query string, at time.Time) (a answer) {
	result := p.exec(fmt.Sprintf("SET proof.now = %d; %s", at.Unix(), query))
	for _, cells := range result.Rows {
		var keys []string
		var values []number
		for i, cell := range cells {
			switch name := result.FieldDescriptions[i].Name; {
			case p.keys[name]:
				keys = append(keys, name, cmp.Or(string(cell), nullKey))
			case cell == nil:
				values = append(values, null())
			default:
				values = append(values, some(p.number(string(cell))))
			}
		}
		a = append(a, row{labels.FromStrings(keys...), values})
	}
	return a
}

func (p *postgres) number(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		p.t.Fatal(err)
	}
	return value
}

// These match only the shapes that are generated, and anything else ends the test.
var (
	sitePattern = regexp.MustCompile(`^SELECT (?P<keys>(?:\w+, )*)(?P<function>\w+)\((?P<distinct>DISTINCT )?(?P<argument>[\w.*]+)\)` +
		`(?: WITHIN GROUP \(ORDER BY (?P<sorted>\w+)\))? (?P<rows>FROM \w+(?: WHERE .*?)?)(?: GROUP BY (?P<groups>\w+(?:, \w+)*))?$`)
	windowPattern     = regexp.MustCompile(`ts > now\(\) - INTERVAL '(\d+)' (HOUR|MINUTE|SECOND)`)
	limitPattern      = regexp.MustCompile(`^SELECT (.*?) FROM .* ORDER BY (\d+) DESC LIMIT (\d+)$`)
	comparisonPattern = regexp.MustCompile(` HAVING .*\) (\S+) (\d+)$`)
	arithmeticPattern = regexp.MustCompile(`\) (\S+) (\d+) FROM `)
)

// parts returns the parts of a site by their names in sitePattern.
func (p *postgres) parts(site string) map[string]string {
	parts := map[string]string{}
	for i, part := range sitePattern.FindStringSubmatch(site) {
		parts[sitePattern.SubexpNames()[i]] = part
	}
	if len(parts) == 0 || strings.TrimSuffix(parts["keys"], ", ") != parts["groups"] {
		p.t.Fatalf("%s is not one aggregate after its keys", site)
	}
	return parts
}

func (p *postgres) aggregation(site string) aggregation {
	parts := p.parts(site)
	a := aggregation{outer: statistic{name: parts["function"]}, sql: true, keys: strings.Count(parts["keys"], ",")}
	switch {
	case parts["distinct"] != "":
		a.outer.name += " distinct"
	case a.outer.name == "percentile_cont":
		a.outer = statistic{"quantile", p.number(parts["argument"])}
	case a.outer.name == "stddev":
		a.outer.name = "stddev_samp"
	}
	if m := windowPattern.FindStringSubmatch(site); m != nil {
		units := map[string]time.Duration{"HOUR": time.Hour, "MINUTE": time.Minute, "SECOND": time.Second}
		a.window = time.Duration(p.number(m[1])) * units[m[2]]
	}
	return a
}

func (p *postgres) values(site string, at time.Time) []observation { return p.samples(site, at) }

func (p *postgres) samples(site string, at time.Time) (all []observation) {
	parts := p.parts(site)
	measured := strings.Replace(cmp.Or(parts["sorted"], parts["argument"]), "*", "1", 1)
	query := fmt.Sprintf("SELECT %sextract(epoch FROM now() - ts), %s AS measured %s", parts["keys"], measured, parts["rows"])
	for _, r := range p.run(query, at) {
		all = append(all, observation{group: r.keys, age: time.Duration(r.values[0].value) * time.Second, number: r.values[1]})
	}
	return all
}

func (p *postgres) ranking(query string) (ranking, bool) {
	m := limitPattern.FindStringSubmatch(query)
	if m == nil {
		return ranking{}, false
	}
	targets := strings.Split(m[1], ", ")[:int(p.number(m[2]))]
	if last := targets[len(targets)-1]; p.keys[last] {
		return ranking{key: last}, true
	}
	aggregates := slices.DeleteFunc(targets, func(target string) bool { return p.keys[target] })
	return ranking{column: len(aggregates) - 1}, true
}

func (p *postgres) outermost(query string) operator {
	if m := limitPattern.FindStringSubmatch(query); m != nil {
		return operator{kind: pb.Operator_OPERATOR_TOP_K, constant: p.number(m[3])}
	}
	if m := comparisonPattern.FindStringSubmatch(query); m != nil {
		return operator{pb.Operator_OPERATOR_COMPARISON, m[1], p.number(m[2])}
	}
	if m := arithmeticPattern.FindStringSubmatch(query); m != nil {
		return operator{pb.Operator_OPERATOR_ARITHMETIC, m[1], p.number(m[2])}
	}
	return operator{}
}
