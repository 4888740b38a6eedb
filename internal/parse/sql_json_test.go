//go:build cgo

package parse

import (
	"strings"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
)

func FuzzTreeIsTheParsersOwn(f *testing.F) {
	for _, text := range []string{
		"",
		`SELECT DISTINCT -1, 0, 1.5e300, -2147483648, 99999999999, true, false, NULL, '', E'\n\t\\"é😀\u0001', B'01', $1, "a ""b".* FROM t`,
		"SELECT a[1:], CASE WHEN a THEN b END, x::numeric(3, -1)[], INTERVAL '5' MINUTE, sum(a) OVER (ROWS 1 PRECEDING) FROM f() WITH ORDINALITY, ROWS FROM (g()) h",
		"WITH RECURSIVE w AS (VALUES (1), (2)) SELECT FROM w GROUP BY CUBE (a), () UNION ALL TABLE u ORDER BY 1 DESC NULLS LAST FETCH FIRST ROW WITH TIES",
		"CREATE TABLE t (a int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, b text REFERENCES u ON DELETE CASCADE) PARTITION BY RANGE (a); ALTER TABLE t ADD UNIQUE (b); CREATE INDEX ON t (a)",
		"SELECT " + strings.Repeat("a + ", 500) + "'" + strings.Repeat("x", 20_000) + "'",
		"SELECT FROM WHERE",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, wantErr := pg.Parse(text)
		if got, err := parseSQL(text); (err == nil) != (wantErr == nil) || err == nil && !proto.Equal(got, want) {
			t.Errorf("got %v, %v\nwant %v, %v", got, err, want, wantErr)
		}
	})
}
