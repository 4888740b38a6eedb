//go:build !cgo

package parse

import (
	pg "github.com/pganalyze/pg_query_go/v6"
	wasm "github.com/wasilibs/go-pgquery"
)

func deparseSQL(tree *pg.ParseResult) (string, error) { return wasm.Deparse(tree) }
