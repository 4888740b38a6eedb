//go:build !cgo

package parse

import (
	pg "github.com/pganalyze/pg_query_go/v6"
	wasm "github.com/wasilibs/go-pgquery"
)

// Without a C compiler the same parser runs as WebAssembly, which is slower.

func parseToJSON(text string) (string, error) { return wasm.ParseToJSON(text) }

func scanSQL(text string) (*pg.ScanResult, error) { return wasm.Scan(text) }

func deparseSQL(tree *pg.ParseResult) (string, error) { return wasm.Deparse(tree) }
