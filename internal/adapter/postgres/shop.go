package postgres

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/adapter/postgres/cluster"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// The shop is the private cluster's data. Scripts build it from the same text.

//go:embed shop.sql
var shopTables string

const (
	shopSchema = "planfuzz"
	// shopPath has pg_catalog last, so that the shop's now() hides the real one.
	shopPath = shopSchema + ", pg_catalog"
	// shopReader runs the queries, which as the superuser could read and write files.
	shopReader = "reader"

	shopCreate  = "CREATE SCHEMA " + shopSchema + ";\nSET search_path = " + shopPath + ";\nSET TimeZone = 'UTC';\n"
	shopAnalyze = "VACUUM (FREEZE, ANALYZE) regions, customers, products, orders, order_items, page_views;\n"
)

// shopSettings pins what else costs depend on, and a server that runs a script may
// well have changed. All but work_mem are PostgreSQL's defaults.
var shopSettings = settings{
	"search_path": shopPath, "timezone": "UTC", "work_mem": "16MB",
	"random_page_cost": "4", "seq_page_cost": "1", "effective_cache_size": "4GB",
}

// spareIndexes are built at the start, and marked invalid, which hides them from the
// planner. A transaction that marks one valid, and later rolls back, has it to itself.
var spareIndexes = []*pb.Index{
	{Table: "customers", Columns: []string{"referrer_id"}},
	{Table: "customers", Columns: []string{"segment", "credit"}},
	{Table: "products", Columns: []string{"origin_id"}},
	{Table: "products", Columns: []string{"price"}},
	{Table: "orders", Columns: []string{"ship_region_id"}},
	{Table: "orders", Columns: []string{"status"}},
	{Table: "orders", Columns: []string{"customer_id", "placed_at"}},
	{Table: "order_items", Columns: []string{"quantity"}},
	{Table: "page_views", Columns: []string{"product_id"}},
	{Table: "page_views", Columns: []string{"duration_ms"}},
}

// shopAccess lets the reader, who may not change the catalog, reveal a spare index.
// A query cannot do the same: its transaction is read-only.
const shopAccess = `
CREATE FUNCTION reveal(spare regclass) RETURNS void LANGUAGE plpgsql SECURITY DEFINER
  AS 'BEGIN UPDATE pg_index SET indisvalid = true WHERE indexrelid = spare; END';
UPDATE pg_index SET indisvalid = false WHERE indexrelid::regclass::text LIKE 'spare\_%';
CREATE ROLE ` + shopReader + ` LOGIN;
GRANT USAGE ON SCHEMA ` + shopSchema + ` TO ` + shopReader + `;
GRANT SELECT ON ALL TABLES IN SCHEMA ` + shopSchema + ` TO ` + shopReader

func spareName(index *pb.Index) string {
	return "spare_" + index.GetTable() + "_" + strings.Join(index.GetColumns(), "_")
}

func createSpares(indexes []*pb.Index) string {
	var text strings.Builder
	for _, index := range indexes {
		fmt.Fprintf(&text, "CREATE INDEX %s ON %s (%s);\n", spareName(index), index.GetTable(), strings.Join(index.GetColumns(), ", "))
	}
	return text.String()
}

// sparesAmong returns the spare indexes that are wanted. They are always in one order,
// so that transactions that reveal several cannot deadlock.
func sparesAmong(wanted []*pb.Index) (spares []*pb.Index, allKnown bool) {
	has := func(list []*pb.Index, index *pb.Index) bool {
		return slices.ContainsFunc(list, func(other *pb.Index) bool { return proto.Equal(index, other) })
	}
	for _, spare := range spareIndexes {
		if has(wanted, spare) {
			spares = append(spares, spare)
		}
	}
	return spares, !slices.ContainsFunc(wanted, func(index *pb.Index) bool { return !has(spares, index) })
}

func loadShop(ctx context.Context, c *cluster.Cluster) error {
	conn, err := pgconn.Connect(ctx, c.DSN(cluster.Superuser))
	if err != nil {
		return err
	}
	defer conn.Close(ctx) //nolint:errcheck // all is committed by then
	for _, step := range []string{shopCreate + shopTables + createSpares(spareIndexes), shopAnalyze, shopAccess} {
		if err := conn.Exec(ctx, step).Close(); err != nil {
			return err
		}
	}
	return nil
}
