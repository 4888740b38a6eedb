package identity

import (
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/planfuzz/planfuzz/internal/lang/sql/tree"
	"github.com/planfuzz/planfuzz/internal/parse"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// tables is p (id key, code nullable key, x) and c (id key, p_id → p, opt nullable → p, x nullable, r float, s text).
func tables() []*pb.Source {
	integer := func(name string, notNull bool) *pb.Column {
		return &pb.Column{Name: name, Type: pb.ColumnType_COLUMN_TYPE_INTEGER, NotNull: notNull}
	}
	id := []string{"id"}
	return []*pb.Source{{
		Name:    "p",
		Columns: []*pb.Column{integer("id", true), integer("code", false), integer("x", true)},
		Keys:    []*pb.Key{{Columns: id}, {Columns: []string{"code"}}},
	}, {
		Name: "c",
		Columns: []*pb.Column{
			integer("id", true), integer("p_id", true), integer("opt", false), integer("x", false),
			{Name: "r", Type: pb.ColumnType_COLUMN_TYPE_FLOAT}, {Name: "s", Type: pb.ColumnType_COLUMN_TYPE_STRING},
		},
		Keys:        []*pb.Key{{Columns: id}},
		ForeignKeys: []*pb.ForeignKey{{Columns: []string{"p_id"}, Table: "p", ReferencedColumns: id}, {Columns: []string{"opt"}, Table: "p", ReferencedColumns: id}},
	}}
}

// TestApply shows what an identity makes of each statement. All but the first few
// under each name are near misses, to which it must not apply. Run it with -rewrite
// to update testdata.
func TestApply(t *testing.T) {
	datadriven.RunTest(t, "testdata/pairs", func(t *testing.T, d *datadriven.TestData) string {
		if !slices.ContainsFunc(all, func(id identity) bool { return id.name == d.Cmd }) {
			t.Fatalf("no identity is called %s", d.Cmd)
		}
		var out strings.Builder
		for text := range strings.Lines(d.Input) {
			stmt, err := parse.SQL(text)
			if err != nil {
				t.Fatal(err)
			}
			switch base, found := Apply(tree.Read(stmt), tables(), d.Cmd, 0); {
			case base == "":
				t.Errorf("%s was not bound", text)
			case found == nil:
				out.WriteString("does not apply\n")
			default:
				out.WriteString(strings.ReplaceAll(strings.Join(strings.Fields(found[0].Text), " "), "( ", "(") + "\n")
			}
		}
		return out.String()
	})
}

func FuzzApply(f *testing.F) {
	f.Add("SELECT DISTINCT c.x FROM c LEFT JOIN p ON p.id = c.opt WHERE c.id NOT IN (SELECT id FROM p) OR (SELECT count(*) FROM p) > 0 ORDER BY 1 LIMIT 1")
	f.Add("WITH w AS (SELECT x, sum(id) FROM c GROUP BY ROLLUP (x)) SELECT * FROM w a JOIN w b ON a.x = b.x EXCEPT SELECT 1, 2, 3, 4")
	f.Fuzz(func(t *testing.T, text string) {
		stmt, err := parse.SQL(text)
		if err != nil || tree.Read(stmt) == nil {
			return
		}
		base, found := Apply(tree.Read(stmt), tables(), "", 0)
		if _, err := parse.SQL(base); err != nil {
			return
		}
		for _, e := range found {
			if _, err := parse.SQL(e.Text); err != nil {
				t.Errorf("%s makes %s: %v", e.Name, e.Text, err)
			}
		}
	})
}
