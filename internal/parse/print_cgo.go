//go:build cgo

package parse

import pg "github.com/pganalyze/pg_query_go/v6"

func deparseSQL(tree *pg.ParseResult) (string, error) { return pg.Deparse(tree) }
